"""The step with no quantisation: exactly for single values, and in float64 for pictures."""

from collections.abc import Mapping
from fractions import Fraction
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from cnn_model.language.functions import Function, Pieces
from cnn_model.language.layers import Layer
from cnn_model.language.template import Template, layers_of
from cnn_model.language.values import parts_of

Values = NDArray[np.float64]
Layers = dict[str, Values]  # x or y, by the layer's name

_SLACK = 1e-9  # nearer than this to a breakpoint, a float is taken to be on it


def exact_value(function: Function, x: Fraction) -> Fraction:
    return _exact_curve(function, x) * (x if function.times_argument else 1)


def _exact_curve(function: Function, x: Fraction) -> Fraction:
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


def exact_output(template: Template, layer: Layer, x: Fraction) -> Fraction:
    if layer.output == "sign":
        return Fraction(1 if x >= 0 else -1)
    if layer.output != "saturate":
        x = exact_value(template.functions[layer.output], x)
    return max(Fraction(-1), min(x, Fraction(1)))


class FloatModel:
    """A template on given pictures, in float64. `pictures` has the values of each input by name.

    Rows and columns are the last two axes, so a picture may be a stack of boards.
    """

    def __init__(self, template: Template, pictures: Mapping[str, Values]) -> None:
        self._template, self._pictures = template, pictures
        self.layers = layers_of(template)
        self.free = pictures["mask"] > 0 if template.mask else np.True_  # the cells that may change

    def start(self) -> Layers:
        like = self._pictures["input"]
        return {
            name: self._pictures[layer.initial]
            if isinstance(layer.initial, str)
            else np.full_like(like, float(layer.initial))
            for name, layer in self.layers.items()
        }

    def run(self, steps: int) -> Layers:
        y = self.start()
        for _ in range(steps):
            _, y = self.step(y)
        return y

    def step(self, y: Layers) -> tuple[Layers, Layers]:
        """The next x and y."""
        x = {}
        for name, s in self.sums(y).items():
            moved = y[name] + float(self.layers[name].time_step) * (s - y[name])
            moved[np.abs(moved) < _SLACK] = 0  # else an unstable tie would grow from float's error
            x[name] = np.where(self.free, moved, y[name])
        return x, {name: np.where(self.free, new, y[name]) for name, new in self.outputs(x).items()}

    def sums(self, y: Layers) -> Layers:
        """Each layer's s."""
        return {name: self._sum(layer, y) for name, layer in self.layers.items()}

    def outputs(self, x: Layers) -> Layers:
        """f of each layer's x."""
        return {name: self._output(layer, x[name]) for name, layer in self.layers.items()}

    def _sum(self, layer: Layer, y: Layers) -> Values:
        own = y[layer.name]
        total, (height, width) = np.full_like(own, float(layer.z)), own.shape[-2:]
        if layer.bias_map:
            total += float(layer.bias_map) * self._pictures["bias_map"]
        for _, source, matrix in layer.couplings:
            cells, radius = (
                self._pictures["input"] if source is None else y[source],
                len(matrix) // 2,
            )
            padded = self._padded(cells, radius)
            for down, right, part in parts_of(matrix):
                other = padded[..., radius + down :, radius + right :][..., :height, :width]
                if not isinstance(part, str):
                    total += float(part) * other
                    continue
                function = self._template.functions[part]
                centre = own if function.from_output else cells
                total += _float_value(function, centre - other if function.of_difference else other)
        return total

    def _padded(self, cells: Values, radius: int) -> Values:
        boundary = self._template.boundary
        margins = [(0, 0)] * (cells.ndim - 2) + [(radius, radius)] * 2
        if isinstance(boundary, str):
            return np.pad(cells, margins, "wrap" if boundary == "wrap" else "edge")
        return np.pad(cells, margins, constant_values=float(boundary))

    def _output(self, layer: Layer, x: Values) -> Values:
        if layer.output == "sign":
            return np.where(x >= 0, 1.0, -1.0)
        if layer.output != "saturate":
            x = _float_value(self._template.functions[layer.output], x)
        return np.clip(x, -1, 1)


def _float_value(function: Function, x: Values) -> Values:
    curve = _float_curve(function, x)
    return curve * x if function.times_argument else curve


def _float_curve(function: Function, x: Values) -> Values:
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
