"""The whole course of a run: x and y of every layer at every step."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from cnn_model.arithmetic import reference
from cnn_model.arithmetic.system import State, System
from cnn_model.arithmetic.unquantised import FloatModel, Layers, Values
from cnn_model.errors import InputError

MAX_VALUES = 1 << 28  # x and y then take 4 GiB


@dataclass(frozen=True, eq=False)
class Trace:
    """`x[layer]` and `y[layer]` hold floats by (step, row, column), from step 0.

    x is as it stands before rounding and clipping. At step 0, and in a masked cell, it equals y.
    A template without `layers` has the one layer "y".
    """

    x: dict[str, Values]
    y: dict[str, Values]


def fixed_trace(system: System, state: State, layers: list[str], steps: int) -> Trace:
    """Each value is exactly the one that the hardware has."""
    one, updates = system.format.one, dict(zip(layers, system.updates, strict=True))

    def outputs() -> Layers:
        return {name: state[update.plane] / one for name, update in updates.items()}

    def step(y: Layers) -> tuple[Layers, Layers]:
        nonlocal state
        x = {}
        for name, update in updates.items():
            x[name] = reference.total(system, update, state) / (one << update.surplus_bits)
            if update.where is not None:
                x[name] = np.where(state[update.where] > 0, x[name], y[name])
        state = reference.step(system, state)
        return x, outputs()

    return _record(outputs(), step, steps)


def float_trace(model: FloatModel, steps: int) -> Trace:
    return _record(model.start(), model.step, steps)


def _record(y: Layers, step: Callable[[Layers], tuple[Layers, Layers]], steps: int) -> Trace:
    if (values := (steps + 1) * sum(cells.size for cells in y.values())) > MAX_VALUES:
        raise InputError(
            f"{values:,} values of y are past the limit of 2^28 in a trace; "
            "take fewer steps or a smaller picture"
        )
    trace = Trace(*({name: np.empty((steps + 1, *y[name].shape)) for name in y} for _ in "xy"))
    x = y
    for number in range(steps + 1):
        if number:
            x, y = step(y)
        for name in y:
            trace.x[name][number], trace.y[name][number] = x[name], y[name]
    return trace
