"""Small made-up pictures, and plain runs on them, for questions that only trying can answer."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from cnn_model.arithmetic.system import State, System
from cnn_model.arithmetic.unquantised import Values
from cnn_model.board import Board
from cnn_model.running.engine import ReferenceEngine
from cnn_model.running.history import run_to_rest

SIDE = 16


class Ending(NamedTuple):
    """A period of 1 means settled, and None that the run was cut short."""

    state: State
    steps: int
    period: int | None


def small_pictures(system: System) -> dict[str, Values]:
    """For each input, waves with noise that grows from left to right.

    Its greys are whole codes at the default F, so that rounding the picture decides no tie. None
    is black or white, which even the fewest bits would get right.
    """
    rows, cols = np.mgrid[:SIDE, :SIDE]
    pictures = {}
    for seed, each in enumerate(system.inputs, 1):
        noise = np.random.default_rng(seed).uniform(-1, 1, rows.shape) * cols / SIDE
        grey = 0.8 * np.sin(rows / 2 + seed) * np.cos(cols / 3) + noise
        grey *= 0.9 / np.abs(grey).max()
        if each.name == "bias_map":  # one that is strong or one-sided would saturate every cell
            grey = (grey - grey[::-1, ::-1]) / 16
        pictures[each.name] = np.where(grey > 0, 1.0, -1.0) if each.binary else _in_codes(grey)
    if system.is_binary and "second" in pictures:  # most often it holds marks within the objects
        pictures["second"] = np.minimum(pictures["second"], pictures["input"])
    return pictures


def first_state(system: System, pictures: Mapping[str, Values]) -> State:
    """A picture may be a stack of boards."""
    frac = system.format.signal_frac
    return system.start({name: Board(values).codes(frac) for name, values in pictures.items()})


def run_to_end(system: System, state: State, most_steps: int) -> Ending:
    """Stops where a run with no length does, or else at the last whole generation allowed."""
    engine, per_generation = ReferenceEngine(system, state), system.steps_per_generation
    history = run_to_rest(engine, 0, most_steps // per_generation, lambda _: None)
    return Ending(engine.state(), (len(history.population) - 1) * per_generation, history.period)


def _in_codes(grey: Values) -> Values:
    return np.round(grey * 128) / 128
