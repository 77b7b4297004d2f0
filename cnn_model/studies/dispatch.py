"""Gets each trial's result from the store or from a worker."""

from collections.abc import Generator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, wait
from contextlib import closing
from itertools import islice

from cnn_model.errors import DtcnnError
from cnn_model.studies.store import Store
from cnn_model.studies.trial import Counts, Trial

Results = Generator[tuple[Trial, Counts], None, None]

_MOST_PENDING = 512  # enough to keep a cluster busy, and few enough to submit quickly


def results_of(trials: Sequence[Trial], executor: Executor | None, store: Store | None) -> Results:
    missing = []
    for trial in trials:
        if store and (population := store.load(trial)) is not None:
            yield trial, population
        else:
            missing.append(trial)
    fresh = _run_on(executor, missing) if executor else ((each, _run(each)) for each in missing)
    with closing(fresh):
        for trial, population in fresh:
            if store:
                store.save(trial, population)
            yield trial, population


def _run_on(executor: Executor, trials: Sequence[Trial]) -> Results:
    """Results in the order that they finish. Closing the generator cancels the rest."""
    pending: dict[Future[Counts], Trial] = {}
    waiting = iter(trials)
    try:
        while True:
            for trial in islice(waiting, _MOST_PENDING - len(pending)):
                pending[executor.submit(_run, trial)] = trial
            if not pending:
                return
            for future in wait(pending, return_when=FIRST_COMPLETED).done:
                yield pending.pop(future), future.result()
    except BrokenExecutor:
        pending.clear()  # the executor fails these futures, and raises if one is cancelled
        raise
    finally:
        for future in pending:
            future.cancel()


def _run(trial: Trial) -> Counts:
    try:
        return trial.run()
    except DtcnnError as error:
        error.add_note(f"The run was {trial}.")
        raise
