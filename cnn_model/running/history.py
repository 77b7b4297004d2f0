"""Running an engine for a given length, or until it repeats itself."""

import time
from collections.abc import Callable
from dataclasses import dataclass

from cnn_model.errors import InputError
from cnn_model.running.engine import Engine

Progress = Callable[[int, int | None], None]  # (steps done, steps in all if that is known)

LONGEST_PERIOD = 64
MAX_GENERATIONS = 10**8  # their populations take 800 MB
_MAX_GIF_GENERATIONS = 100_000  # nearly three hours of animation
_REPORT_SECONDS = 0.1


@dataclass(frozen=True)
class History:
    """The population at each generation from 0. A period of 1 means settled."""

    population: list[int]
    period: int | None


def check_animation(generations: int) -> None:
    if generations > _MAX_GIF_GENERATIONS:
        raise InputError(
            f"{generations:,} generations are past the limit of {_MAX_GIF_GENERATIONS:,} in a GIF; "
            "run fewer, or write the last board as .png"
        )


def check_generations(generations: int) -> None:
    if generations > MAX_GENERATIONS:
        raise InputError(
            f"{generations:,} generations are past the limit of 10^8 in a run, which keeps the "
            "population of each; run fewer, and go on from the result"
        )


def run_for(engine: Engine, start: int, generations: int, report: Callable[[int], None]) -> History:
    check_generations(generations)
    population, batch = [start], 1
    shared: dict[int, int] = {}  # equal counts share one object, in a fifth of the memory
    while (left := generations - len(population)) > 0:  # all but the last generation
        began = time.monotonic()
        counts = engine.advance(min(batch, left))
        population += map(shared.setdefault, counts, counts)
        report(len(population) - 1)
        if time.monotonic() - began < _REPORT_SECONDS:
            batch *= 4
    if generations == 0:
        return History(population, None)
    before = engine.fingerprint()
    ((alive, after),) = engine.watch(1)
    population.append(alive)
    return History(population, 1 if after == before else None)


def run_to_rest(engine: Engine, start: int, most: int, report: Callable[[int], None]) -> History:
    """Fingerprints stand in for boards, so that memory does not grow with the period."""
    population, recent = [start], {engine.fingerprint(): 0}
    while (done := len(population) - 1) < most:
        seen = engine.watch(most - done)
        for generation, (alive, now) in enumerate(seen, done + 1):
            population.append(alive)
            if now in recent:
                period, too_far = generation - recent[now], done + len(seen) - generation
                engine.advance(-too_far % period)  # round the cycle, to this generation's state
                report(generation)
                return History(population, period)
            recent[now] = generation
            if len(recent) > LONGEST_PERIOD:
                del recent[next(iter(recent))]
        report(len(population) - 1)
    return History(population, None)
