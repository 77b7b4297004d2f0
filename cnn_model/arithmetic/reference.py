"""The plain reference: the formula and nothing more.

It uses no result of the analysis, so a wrong optimisation cannot hide on both sides of a
comparison.
"""

import numpy as np

from cnn_model.arithmetic.quantised import Quantised
from cnn_model.fixed import Codes, drop_bits


def step(q: Quantised, y: Codes, u: Codes) -> Codes:
    """y' = f(y + h * (s - y)), on the last two axes."""
    centre = y.astype(np.int64) << q.format.weight_frac
    s = correlate(q, "y", y) + correlate(q, "u", u) + q.bias
    x = (centre << q.time_shift) + s - centre
    return output(q, x).astype(np.int16)


def correlate(q: Quantised, plane: str, cells: Codes) -> Codes:
    """The sum over A (plane "y") or over B (plane "u")."""
    height, width = cells.shape[-2:]
    padded = pad(cells, q.radius, q.boundary)
    total = np.zeros(cells.shape, np.int64)
    for tap in q.taps:
        if tap.plane == plane:
            row, col = q.radius + tap.down, q.radius + tap.right
            neighbour = padded[..., row : row + height, col : col + width]
            argument = cells.astype(np.int32) - neighbour if tap.of_difference else neighbour
            total += q.contribution(tap, argument)
    return total


def output(q: Quantised, x: Codes) -> Codes:
    """f, from the exact x to a code with F fraction bits."""
    one, frac = q.format.one, q.format.signal_frac
    if q.template.output == "sign":
        return np.where(x >= 0, one, -one)
    y = drop_bits(x, q.surplus_bits, q.format.rounding)
    if q.template.output != "saturate":
        y = q.template.functions[q.template.output].codes(y, frac, frac)
    return np.clip(y, -one, one)


def pad(cells: Codes, radius: int, boundary: int | str) -> Codes:
    margins = [(0, 0)] * (cells.ndim - 2) + [(radius, radius)] * 2
    if boundary == "wrap":
        return np.pad(cells, margins, "wrap")
    if boundary == "zero-flux":
        return np.pad(cells, margins, "edge")
    return np.pad(cells, margins, "constant", constant_values=int(boundary))
