"""The network's arithmetic in fractions, one cell at a time.

This is the tests' own opinion. It reads a template's plain fields and calls none of the product's
code, so that a fault there cannot appear on both sides of a comparison.
"""

import math
from fractions import Fraction
from itertools import islice, pairwise

HALF = Fraction(1, 2)
ROUND = {
    "nearest": round,  # Python sends a Fraction's ties to the even integer
    "half-up": lambda value: math.floor(value + HALF),
    "floor": math.floor,
}


def exact_run(case, steps):
    """The codes of the result at steps 0 to `steps`, each as a list of rows."""
    result = case.template.result or list(_layers(case))[-1]
    return [layers[result] for layers in exact_layers(case, steps)]


def exact_layers(case, steps):
    """The same for every layer, as a dict for each step."""
    return list(islice(exact_steps(case), steps + 1))


def exact_steps(case):
    """The same without end."""
    codes = {name: _start(case, layer.initial) for name, layer in _layers(case).items()}
    while True:
        yield codes
        codes = {name: _next(case, name, codes) for name in codes}


def exact_states(case, name, codes):
    """Each cell's x in one layer, before it is rounded, from the codes of every layer."""
    layer, y = _layers(case)[name], {each: _values(case, codes[each]) for each in codes}
    own, u = y[name], _values(case, _picture_codes(case, case.picture))
    matrices = [(layer.A, own), (layer.B, u)]
    matrices += [(matrix, y[source]) for source, matrix in getattr(layer, "sources", {}).items()]
    if layer.bias_map:
        bias_map = _values(case, _picture_codes(case, case.bias_map))
        matrices.append(([[[layer.bias_map]]], bias_map))

    def state(row, col):
        s = _quantised(layer.z, case.weight_frac)
        s += sum(_matrix_sum(case, *each, own[row][col], row, col) for each in matrices)
        return own[row][col] + layer.time_step * (s - own[row][col])

    return [[state(row, col) for col in range(len(own[0]))] for row in range(len(own))]


def _layers(case):
    return case.template.layers or {"y": case.template}


def _start(case, initial):
    if initial in ("input", "second"):
        return _picture_codes(case, case.picture if initial == "input" else case.second)
    return [[_code(initial, case.signal_frac) for _ in row] for row in case.picture]


def _next(case, name, codes):
    output = _layers(case)[name].output
    return [
        [
            codes[name][row][col]
            if case.template.mask and not case.mask[row, col] > 0
            else _output_code(case, output, x)
            for col, x in enumerate(states)
        ]
        for row, states in enumerate(exact_states(case, name, codes))
    ]


def _values(case, codes):
    return [[Fraction(code, 2**case.signal_frac) for code in row] for row in codes]


def _matrix_sum(case, matrix, plane, own, row, col):
    radius, centre = len(matrix) // 2, plane[row][col]
    return sum(
        _term(case, part, own, centre, _cell(case, plane, row + i - radius, col + j - radius))
        for i, entries in enumerate(matrix)
        for j, entry in enumerate(entries)
        for part in entry
    )


def _term(case, part, own, centre, neighbour):
    if not isinstance(part, str):
        return _quantised(part, case.weight_frac) * neighbour
    function, argument = case.template.functions[part], neighbour
    if function.of_difference:
        argument = (own if function.from_output else centre) - neighbour
    factor = argument if function.times_argument else 1
    return _quantised(_evaluate(function, argument) * factor, case.weight_frac)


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


def _output_code(case, output, x):
    one = 2**case.signal_frac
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
