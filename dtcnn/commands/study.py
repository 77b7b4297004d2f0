import threading
from concurrent.futures import Executor
from contextlib import AbstractContextManager
from dataclasses import asdict, dataclass, replace
from itertools import product
from pathlib import Path

import click

import cnn_model
from cnn_model import Board, DtcnnError, InputError, Network, Study
from cnn_model.network import run_length
from cnn_model.running.engine import ENGINES
from cnn_model.studies.planning import BOUNDARIES
from cnn_model.studies.statistics import settling_times
from cnn_model.studies.summary import summarise, summary_text, whole_time
from cnn_model.studies.trial import size_text
from dtcnn import hardware, options
from dtcnn.console import print_json, progress_bar, verdict_word

_GENERATIONS = 1000
_GENERATING = threading.Lock()  # MyHDL has global state, and Dask's workers have threads


@click.command(short_help="Compare boundaries on the same random boards.")
@options.template_flags
@click.option(
    "--size", "sizes", type=options.SIZE, multiple=True, required=True, help="May be repeated."
)
@click.option(
    "--boundary",
    "boundaries",
    metavar="dead|wrap|zero-flux|NUMBER",
    multiple=True,
    default=BOUNDARIES,
    help="May be repeated. The others are compared with the first.  [default: dead and wrap]",
)
@click.option(
    "--random",
    "density",
    metavar="DENSITY",
    type=float,
    required=True,
    help="The share of cells alive at the start.",
)
@click.option("--seed", metavar="N", default=0, show_default=True, help="The first board's seed.")
@click.option(
    "--runs", metavar="N", default=1, show_default=True, help="Boards, with seeds counting up."
)
@options.rng_flag
@click.option("--steps", metavar="N", type=int, help="Run for the generations in N steps.")
@click.option(
    "--generations",
    metavar="N",
    type=int,
    help=f"Run for N generations.  [default: the template's length, else {_GENERATIONS}]",
)
@click.option(
    "--engine",
    type=click.Choice([*ENGINES, "rtl"]),
    default="auto",
    show_default=True,
    help="As for `run`, or rtl: the simulated Verilog, compared with the model.",
)
@hardware.flags
@click.option("--workers", metavar="N", type=int, help="Local processes.  [default: every core]")
@click.option("--scheduler", metavar="ADDRESS", help="Send the work to this Dask cluster.")
@options.force_flag
@click.option(
    "-o",
    "--output",
    metavar="DIR",
    help="Write the CSV and the plot here, and keep each run so that the study can resume.",
)
@options.json_flag
def study(
    network_flags: options.NetworkFlags,
    sizes: tuple[options.Size, ...],
    boundaries: tuple[str, ...],
    density: float,
    seed: int,
    runs: int,
    rng: str,
    steps: int | None,
    generations: int | None,
    engine: str,
    hardware_flags: hardware.Flags,
    workers: int | None,
    scheduler: str | None,
    force: bool,
    output: str | None,
    as_json: bool,
) -> int:
    """Run TEMPLATE on the same random boards under several boundaries, and compare them.

    \b
    dtcnn study life --size 100x100 --random 0.2 --generations 4000 --runs 100 -o out
    """
    networks = [replace(network_flags, boundary=each).network(force=force) for each in boundaries]
    if engine == "rtl":
        for network, size in product(networks, sizes):
            hardware_flags.design(network, size)  # refuses what cannot be built, before any work
    try:
        with _executor(workers, scheduler) as executor, progress_bar("Runs") as progress:
            result = cnn_model.study(
                networks[0],
                sizes=sizes,
                density=density,
                generations=_generations(networks[0], steps, generations),
                boundaries=boundaries,
                seed=seed,
                runs=runs,
                rng=rng,
                engine=RtlCounter(hardware_flags) if engine == "rtl" else engine,
                executor=executor,
                store=None if output is None else Path(output, "runs"),
                progress=progress,
            )
    except RtlMismatchError as error:
        message = "\n".join([str(error), *error.__notes__])
        if as_json:
            print_json(match=False, mismatch=message, runs=[])
        else:
            click.echo(f"{verdict_word(False)} {message}")
        return 1
    files = [] if output is None else [str(path) for path in result.write(output)]
    if as_json:
        summary = [asdict(each) for each in summarise(result)]
        print_json(runs=_runs(result), summary=summary, files=files)
    else:
        click.echo(summary_text(result))
        click.echo(f"Wrote {' and '.join(files)}." if files else "Add -o DIR for a CSV and a plot.")
    return 0


class RtlMismatchError(DtcnnError):
    """Replaces cnn_sim.MismatchError, so that only the workers have to import cnn_sim."""


@dataclass(frozen=True)
class RtlCounter:
    flags: hardware.Flags

    @property
    def name(self) -> str:
        return f"rtl {asdict(self.flags)}"

    def __call__(self, network: Network, board: Board, generations: int) -> list[int]:
        import cnn_sim

        with _GENERATING:
            design = self.flags.design(
                network, board.size, run_length(network.template, None, generations)
            )
            _ = design.verilog  # generate and cache it while the lock is held
        try:
            return cnn_sim.verify(design, board, generations=generations).population
        except cnn_sim.MismatchError as error:
            raise RtlMismatchError(str(error)) from None


def _executor(workers: int | None, scheduler: str | None) -> AbstractContextManager[Executor]:
    from cnn_model.studies.cluster import cluster_workers
    from cnn_model.studies.local_workers import local_workers

    if scheduler is None:
        return local_workers(workers)
    if workers is not None:
        raise InputError("a cluster has its own workers: give --workers or --scheduler, not both")
    return cluster_workers(scheduler)


def _generations(network: Network, steps: int | None, generations: int | None) -> int:
    length = run_length(network.template, steps, generations)
    return _GENERATIONS if length is None else length // network.template.steps_per_generation


def _runs(result: Study) -> list[dict[str, object]]:
    return [
        {
            "size": size_text(size),
            "width": size[0],
            "height": size[1],
            "boundary": boundary,
            "seed": seed,
            "settling_time": whole_time(time),
            "population": population.tolist(),
        }
        for (size, boundary), runs in result.populations.items()
        for seed, time, population in zip(result.seeds, settling_times(runs), runs, strict=True)
    ]
