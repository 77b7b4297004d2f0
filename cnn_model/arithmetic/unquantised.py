"""The step with no quantisation: exactly for single values, and in float64 for pictures."""

from fractions import Fraction
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from cnn_model.language.functions import Function, Pieces
from cnn_model.language.template import Template

Values = NDArray[np.float64]

_SLACK = 1e-9  # nearer than this to a breakpoint, a float is taken to be on it


def exact_value(function: Function, x: Fraction) -> Fraction:
    if isinstance(function, Pieces):
        for piece in function.pieces:
            if (piece.low is None or piece.low <= x) and (piece.high is None or x <= piece.high):
                return piece.value
        return function.otherwise
    for (x0, y0), (x1, y1) in pairwise(function.points):
        if x <= x1:
            return y0 + (y1 - y0) * max(x - x0, Fraction()) / (x1 - x0)
    return function.points[-1][1]


def exact_term(
    template: Template, entry: Fraction | str, centre: Fraction, other: Fraction
) -> Fraction:
    if not isinstance(entry, str):
        return entry * other
    function = template.functions[entry]
    return exact_value(function, centre - other if function.of_difference else other)


def exact_output(template: Template, x: Fraction) -> Fraction:
    if template.output == "sign":
        return Fraction(1 if x >= 0 else -1)
    if template.output != "saturate":
        x = exact_value(template.functions[template.output], x)
    return max(Fraction(-1), min(x, Fraction(1)))


def float_run(template: Template, y: Values, u: Values, steps: int) -> Values:
    drive = _float_sum(template, "u", u) + float(template.z)
    for _ in range(steps):
        x = y + float(template.time_step) * (_float_sum(template, "y", y) + drive - y)
        x[np.abs(x) < _SLACK] = 0  # else an unstable tie would grow from float64's own error
        if template.output == "sign":
            x = np.where(x >= 0, 1.0, -1.0)
        elif template.output != "saturate":
            x = _float_value(template.functions[template.output], x)
        y = np.clip(x, -1, 1)
    return y


def _float_sum(template: Template, plane: str, cells: Values) -> Values:
    radius, (height, width) = max(len(template.A), len(template.B)) // 2, cells.shape
    if isinstance(template.boundary, str):
        padded = np.pad(cells, radius, "wrap" if template.boundary == "wrap" else "edge")
    else:
        padded = np.pad(cells, radius, constant_values=float(template.boundary))
    total = np.zeros_like(cells)
    for where, down, right, entry in template.entries():
        if where == plane:
            other = padded[radius + down :, radius + right :][:height, :width]
            if isinstance(entry, str):
                function = template.functions[entry]
                total += _float_value(function, cells - other if function.of_difference else other)
            else:
                total += float(entry) * other
    return total


def _float_value(function: Function, x: Values) -> Values:
    if not isinstance(function, Pieces):
        xs, ys = zip(*((_float(px), float(py)) for px, py in function.points), strict=True)
        return np.interp(x, xs, ys)
    result = np.full_like(x, float(function.otherwise))
    for piece in reversed(function.pieces):
        low = -np.inf if piece.low is None else _float(piece.low) - _SLACK
        high = np.inf if piece.high is None else _float(piece.high) + _SLACK
        result[(low <= x) & (x <= high)] = float(piece.value)
    return result


def _float(breakpoint_: Fraction) -> float:
    far = Fraction(10**300)
    return float(max(-far, min(breakpoint_, far)))
