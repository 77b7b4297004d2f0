"""`study`: checks the settings, plans the trials and gathers their results."""

from collections.abc import Iterable, Sequence
from concurrent.futures import Executor
from contextlib import closing
from dataclasses import asdict
from itertools import product

import numpy as np

from cnn_model.arguments import (
    as_list,
    as_size,
    check_callback,
    check_choice,
    check_instance,
    wrong,
)
from cnn_model.board import check_size
from cnn_model.errors import InputError
from cnn_model.fixed import Number, whole
from cnn_model.language.values import boundary_text, parse_boundary
from cnn_model.network import Network, system_of
from cnn_model.random_boards import check_draw
from cnn_model.running.engine import ENGINES
from cnn_model.running.history import Progress
from cnn_model.studies.dispatch import results_of
from cnn_model.studies.outputs import Study
from cnn_model.studies.store import Store
from cnn_model.studies.trial import Counter, ModelCounter, Size, Trial
from cnn_model.support.atomic import PathLike

BOUNDARIES = ("dead", "wrap")

_MOST_RUNS = 10**6
_MOST_COUNTS = 10**8  # they are all held in memory
_PLAIN_CELL_STEPS = 4 * 10**6  # the reference does this many while a kernel is compiled
_CELLS_FOR_A_CALL = 4000  # NumPy's overhead for each step, in cells that take as long


def study(
    network: Network,
    *,
    sizes: Iterable[Size],
    density: float,
    generations: int,
    boundaries: Iterable[Number] = BOUNDARIES,
    seed: int = 0,
    runs: int = 1,
    rng: str = "numpy",
    engine: str | Counter = "auto",
    executor: Executor | None = None,
    store: PathLike | None = None,
    progress: Progress | None = None,
) -> Study:
    """Run the random boards of `seed`, `seed + 1`, ... at each size, under each boundary.

    The work goes to `executor`, or else is done here. Each finished run is kept in the folder
    `store`, and is never done again. `engine` is one of `Network.run`'s, or a picklable
    `engine(network, board, generations)` that gives the populations and has a `name` to store
    them under. `progress` is told the runs done and the runs in all.
    """
    check_instance(network, Network)
    check_callback(progress, "progress")
    if executor is not None and not hasattr(executor, "submit"):
        raise wrong(executor, "the executor", "an Executor, such as ProcessPoolExecutor()")
    sizes = as_list(sizes, "sizes", "a list of (width, height)")
    sizes = list(dict.fromkeys(check_size(*as_size(size, "each size")) for size in sizes))
    networks = _under_each(as_list(boundaries, "boundaries", 'a list, such as ["wrap"]'), network)
    generations, runs = whole(generations, "generations", 0), whole(runs, "runs", 1)
    _check_extent(len(sizes) * len(networks) * runs, generations)
    check_draw(density, seed, rng)
    seeds = range(seed, seed + runs)
    check_draw(density, seeds[-1], rng)
    if not callable(engine):
        steps = len(networks) * runs * generations * network.template.steps_per_generation
        engine = _model_counter(engine, sizes, steps)
    trials = [
        Trial(
            network=bounded,
            size=size,
            density=float(density),
            seed=each,
            rng=rng,
            generations=generations,
            counter=engine,
        )
        for size, each, bounded in product(sizes, seeds, networks.values())
    ]
    populations = {
        pair: np.empty((runs, generations + 1), np.int32) for pair in product(sizes, networks)
    }
    with closing(results_of(trials, executor, None if store is None else Store(store))) as results:
        for done, (trial, population) in enumerate(results, 1):
            populations[trial.size, trial.boundary][trial.seed - seed] = population
            if progress:
                progress(done, len(trials))
    return Study(
        name=network.template.name,
        density=density,
        sizes=sizes,
        boundaries=list(networks),
        seeds=seeds,
        populations=populations,
    )


def _under_each(boundaries: Iterable[Number], network: Network) -> dict[str, Network]:
    template = network.template
    if (count := len(system_of(network).inputs)) > 1:
        pictures = "two pictures" if count == 2 else f"{count} pictures"
        raise InputError(f"{template.name!r} takes {pictures}, but a study has one random board")
    return {
        boundary_text(parse_boundary(each)): Network(
            template, boundary=each, **asdict(network.format)
        )
        for each in boundaries
    }


def _check_extent(runs: int, generations: int) -> None:
    if runs == 0:
        raise InputError("a study needs at least one size and one boundary")
    if runs > _MOST_RUNS or runs * (generations + 1) > _MOST_COUNTS:
        raise InputError(
            f"{runs:,} runs of {generations:,} generations are past a study's limit of "
            f"{_MOST_RUNS:,} runs and {_MOST_COUNTS:,} populations; split it by seed or size"
        )


def _model_counter(engine: str, sizes: Sequence[Size], steps_at_each_size: int) -> Counter:
    """Resolve "auto" by the whole study's work, since many short runs also repay compiling."""
    check_choice(engine, "the engine", ENGINES)
    cells = sum(width * height + _CELLS_FOR_A_CALL for width, height in sizes)
    long = cells * steps_at_each_size > _PLAIN_CELL_STEPS
    return ModelCounter("fast" if engine == "auto" and long else engine)
