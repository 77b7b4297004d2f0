"""The network's arithmetic in fractions, one cell at a time.

This is the tests' own opinion. It reads a template's plain fields and calls none of the product's
code, so that a fault there cannot appear on both sides of a comparison.
"""

import math
from fractions import Fraction
from itertools import pairwise

HALF = Fraction(1, 2)
ROUND = {
    "nearest": round,  # Python sends a Fraction's ties to the even integer
    "half-up": lambda value: math.floor(value + HALF),
    "floor": math.floor,
}


def exact_run(case, steps):
    """The codes of y at steps 0 to `steps`, each as a list of rows."""
    u = _picture_codes(case, case.picture)
    initial = case.template.initial
    if initial == "input":
        history = [u]
    elif initial == "second":
        history = [_picture_codes(case, case.second)]
    else:
        history = [[[_code(initial, case.signal_frac) for _ in row] for row in u]]
    for _ in range(steps):
        history.append(exact_step(case, history[-1], u))
    return history


def exact_step(case, y, u):
    """The codes of the next y, from the codes of y and u."""
    return [[_output_code(case, x) for x in row] for row in exact_states(case, y, u)]


def exact_states(case, y, u):
    """Each cell's x, before it is rounded."""
    template = case.template
    y, u = ([[Fraction(int(c), 2**case.signal_frac) for c in row] for row in p] for p in (y, u))

    def state(row, col):
        s = (
            _matrix_sum(case, template.A, y, row, col)
            + _matrix_sum(case, template.B, u, row, col)
            + _quantised(template.z, case.weight_frac)
        )
        return y[row][col] + template.time_step * (s - y[row][col])

    return [[state(row, col) for col in range(len(y[0]))] for row in range(len(y))]


def _matrix_sum(case, matrix, plane, row, col):
    radius = len(matrix) // 2
    return sum(
        _term(case, part, plane[row][col], _cell(case, plane, row + i - radius, col + j - radius))
        for i, entries in enumerate(matrix)
        for j, entry in enumerate(entries)
        for part in entry
    )


def _term(case, part, centre, neighbour):
    if not isinstance(part, str):
        return _quantised(part, case.weight_frac) * neighbour
    function = case.template.functions[part]
    argument = centre - neighbour if function.of_difference else neighbour
    return _quantised(_evaluate(function, argument), case.weight_frac)


def _cell(case, plane, row, col):
    height, width = len(plane), len(plane[0])
    boundary = case.template.boundary
    if boundary == "wrap":
        return plane[row % height][col % width]
    if boundary == "zero-flux":
        return plane[_clip(row, 0, height - 1)][_clip(col, 0, width - 1)]
    if 0 <= row < height and 0 <= col < width:
        return plane[row][col]
    return _quantised(boundary, case.signal_frac)


def _evaluate(function, argument):
    if hasattr(function, "pieces"):
        for piece in function.pieces:
            from_low = piece.low is None or piece.low <= argument
            to_high = piece.high is None or argument <= piece.high
            if from_low and to_high:
                return piece.value
        return function.otherwise
    for (x0, y0), (x1, y1) in pairwise(function.points):
        if x0 <= argument <= x1:
            return y0 + (y1 - y0) * (argument - x0) / (x1 - x0)
    first, last = function.points[0], function.points[-1]
    return first[1] if argument <= first[0] else last[1]


def _output_code(case, x):
    one, output = 2**case.signal_frac, case.template.output
    if output == "sign":
        return one if x >= 0 else -one
    code = ROUND[case.rounding](x * one)
    if output != "saturate":
        value = _evaluate(case.template.functions[output], Fraction(code, one))
        code = _code(value, case.signal_frac)
    return _clip(code, -one, one)


def _picture_codes(case, picture):
    return [[_code(Fraction(value), case.signal_frac) for value in row] for row in picture.tolist()]


def _code(value, bits):
    """The nearest code, ties away from zero."""
    scaled = value * 2**bits
    return math.floor(scaled + HALF) if scaled >= 0 else math.ceil(scaled - HALF)


def _quantised(value, bits):
    return Fraction(_code(value, bits), 2**bits)


def _clip(value, low, high):
    return max(low, min(value, high))
