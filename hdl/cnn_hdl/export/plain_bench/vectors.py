"""What a bench sends, and what the plain reference says must come back."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cnn_hdl.interface.manifest import Manifest
from cnn_model.arithmetic import reference
from cnn_model.arithmetic.system import Input, State, System
from cnn_model.fixed import Codes

PERIOD = 17  # of a seeded picture; a prime, so that it does not line up with the lanes
_CHECKED_SINGLY = 8


@dataclass(frozen=True)
class Vectors:
    """`expected` has the state at each step that is checked.

    Pictures may be smaller than the design. They then hold `margin` cells along each edge, and
    between those, a middle that repeats every PERIOD cells.
    """

    system: System
    start: State
    expected: dict[int, State]
    margin: int = 0
    is_run: bool = True  # or else no picture is checked


def vectors_for(system: System, manifest: Manifest, start: State, steps: int) -> Vectors:
    """Reading a picture out is slow, so checks grow further apart as the run goes on."""
    at_a_time, checked = manifest.steps_per_clock, [manifest.only_length or 0]
    while (last := checked[-1]) < steps:
        is_early = last < _CHECKED_SINGLY * at_a_time
        checked.append(min(last + at_a_time if is_early else 2 * last, steps))
    return Vectors(system, start, _follow(system, start, checked))


def seeded_vectors(system: System, manifest: Manifest) -> Vectors:
    """A short run on a random tile, repeated, so that the design's size costs nothing."""
    checked, random = manifest.sample_steps(), np.random.default_rng(0)
    margin = system.radius * checked[-1]  # as far as an edge's effect can travel
    height, width = (shortened(side, margin) for side in (manifest.height, manifest.width))
    tiled = np.ix_(np.arange(height) % PERIOD, np.arange(width) % PERIOD)
    tiles = {each.name: random_tile(each, system.format.one, random) for each in system.inputs}
    start = system.start({name: manifest.as_carried(tile)[tiled] for name, tile in tiles.items()})
    return Vectors(system, start, _follow(system, start, checked), margin)


def shortened(length: int, margin: int) -> int:
    """Less whole periods, down to the two margins and one period between them."""
    return length - max((length - 2 * margin) // PERIOD - 1, 0) * PERIOD


def random_tile(picture: Input, one: int, random: np.random.Generator) -> Codes:
    shape = PERIOD, PERIOD
    if picture.binary:
        return np.where(random.random(shape) < 0.4, one, -one)
    # Half the cells are black or white, since many templates pass over anything else.
    return np.clip(random.integers(-2 * one, 2 * one + 1, shape), -one, one)


def _follow(system: System, state: State, checked: Sequence[int]) -> dict[int, State]:
    expected, done = {}, 0
    for step in checked:
        expected[step] = state = reference.run(system, state, step - done)
        done = step
    return expected
