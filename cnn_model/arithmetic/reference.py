"""The plain reference: the formula and nothing more.

It uses no result of the analysis, so a wrong optimisation cannot hide on both sides of a
comparison. Rows and columns are the last two axes, so a plane may be a stack of boards.
"""

import numpy as np

from cnn_model.arithmetic.system import OutputFunction, State, System, Update
from cnn_model.fixed import Codes, drop_bits
from cnn_model.language.functions import function_codes


def step(system: System, state: State) -> State:
    new = dict(state)
    for update in system.updates:
        cells = output(update, total(system, update, state))
        if update.where is not None:
            cells = np.where(state[update.where] > 0, cells, state[update.plane])
        new[update.plane] = cells.astype(np.int16)
    return new


def run(system: System, state: State, steps: int) -> State:
    for _ in range(steps):
        state = step(system, state)
    return state


def total(system: System, update: Update, state: State) -> Codes:
    """The exact x, as a code with F + `surplus_bits` fraction bits."""
    radius, shape = system.radius, state[update.plane].shape
    padded = {plane: pad(state[plane], radius, system.boundary) for plane in update.planes_read}
    x = np.full(shape, update.bias, np.int64)
    for term in update.terms:
        plane, down, right = term.read
        argument = padded[plane][..., radius + down :, radius + right :]
        argument = argument[..., : shape[-2], : shape[-1]]
        if term.taken_from is not None:
            argument = state[term.taken_from].astype(np.int32) - argument
        x += term.contribution(argument)
    return x


def output(update: Update, x: Codes) -> Codes:
    """f, from the exact x to a code with F fraction bits."""
    one, frac = update.format.one, update.format.signal_frac
    if update.output == "sign":
        return np.where(x >= 0, one, -one)
    y = drop_bits(x, update.surplus_bits, update.format.rounding)
    if isinstance(update.output, OutputFunction):
        y = function_codes(update.output.function, y, frac, frac)
    return np.clip(y, -one, one)


def pad(cells: Codes, radius: int, boundary: int | str) -> Codes:
    margins = [(0, 0)] * (cells.ndim - 2) + [(radius, radius)] * 2
    if boundary == "wrap":
        return np.pad(cells, margins, "wrap")
    if boundary == "zero-flux":
        return np.pad(cells, margins, "edge")
    return np.pad(cells, margins, "constant", constant_values=int(boundary))
