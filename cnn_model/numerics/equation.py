"""The Chua-Yang equation, dx/dt = s - x with y = f(x), integrated in floats. x is never clipped.

Time is counted in time constants of the layer with the longest time step. A layer with a shorter
one is slower in proportion, just as it is in a run.
"""

import math
from collections.abc import Iterator, Mapping
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from cnn_model.arithmetic.unquantised import FloatModel, Values
from cnn_model.language.functions import Function, Pieces
from cnn_model.language.layers import Layer
from cnn_model.language.template import Template, layers_of, result_layer
from cnn_model.language.values import parts_of

_ERROR = 1e-4  # allowed in x, at each step
_AT_REST = 1e-5  # x's move in a time constant
_NOISE = 1e-12  # a smaller slope is float's error, from which an unstable tie would grow
_STEEPEST = 256  # a steeper function counts as a jump
_SHORTEST_STEP = 2.0**-16


class Solution(NamedTuple):
    """The result layer's y at `time`. It is not `complete` if the steps allowed ran out."""

    y: Values
    time: float
    complete: bool


def longest_time_step(template: Template) -> Fraction:
    return max(layer.time_step for layer in layers_of(template).values())


class Equation:
    """Where a function jumps, no step is short enough, so `step_at_jumps` is taken as it is."""

    def __init__(
        self, template: Template, pictures: Mapping[str, Values], step_at_jumps: float = 1 / 256
    ) -> None:
        self._model = FloatModel(template, pictures)
        layers, longest = self._model.layers.values(), longest_time_step(template)
        self._result = result_layer(template).name
        self._start = self._model.start()
        speeds = [float(layer.time_step / longest) for layer in layers]
        self._speeds = np.array([np.where(self._model.free, speed, 0.0) for speed in speeds])
        self._speeds = self._speeds.reshape(len(speeds), *(np.shape(self._model.free) or (1, 1)))
        self._slowest = min(speeds)
        slopes = [list(_slopes(template, layer)) for layer in layers]
        outputs = [_output_slope(template, layer) for layer in layers]
        jumps = any(math.inf in each for each in (*slopes, outputs))
        # Beyond this step the method is unstable, and x would never quite come to rest.
        stiffness = 1 + max(map(_finite_sum, slopes)) * max(1, *(_finite_sum([s]) for s in outputs))
        self._longest = 2 / stiffness
        self._shortest = min(step_at_jumps if jumps else _SHORTEST_STEP, self._longest)
        self._at_rest = step_at_jumps / 4 if jumps else _AT_REST

    def until(self, end: float) -> Solution:
        x = np.array(list(self._start.values()))
        for _, _, x in self._steps(end):  # noqa: B007
            pass
        return Solution(self._outputs(x)[self._result], end, complete=True)

    def until_rest(self, most_steps: int) -> Solution:
        """x is averaged over each time constant, since at a jump it chatters about its rest."""
        total: Values | float = 0.0
        since, before = 0.0, None
        for count, (time, step, x) in enumerate(self._steps(math.inf), 1):
            total, since = total + step * x, since + step
            if since * self._slowest >= 1:
                mean = np.asarray(total / since)
                if before is not None and np.abs(mean - before).max() < self._at_rest:
                    return Solution(self._outputs(mean)[self._result], time, complete=True)
                total, since, before = 0.0, 0.0, mean
            if count >= most_steps:
                break
        return Solution(self._outputs(x)[self._result], time, complete=False)

    def _steps(self, end: float) -> Iterator[tuple[float, float, Values]]:
        """The time, the step and x, by Bogacki and Shampine's pair of orders 3 and 2."""
        x = np.array(list(self._start.values()))
        time, wanted, k1 = 0.0, max(self._longest / 16, self._shortest), self._slope(x)
        while time < end:
            step = min(wanted, end - time)
            k2 = self._slope(x + step / 2 * k1)
            k3 = self._slope(x + step * 3 / 4 * k2)
            new = x + step / 9 * (2 * k1 + 3 * k2 + 4 * k3)
            k4 = self._slope(new)
            error = step / 72 * float(np.abs(-5 * k1 + 6 * k2 + 8 * k3 - 9 * k4).max())
            if error <= _ERROR or step <= self._shortest:
                time, x, k1 = time + step, new, k4
                yield time, step, x
            growth = min(max(0.8 * (_ERROR / (error + _NOISE)) ** (1 / 3), 0.2), 2)
            wanted = min(max(step * growth, self._shortest), self._longest)

    def _slope(self, x: Values) -> Values:
        sums = self._model.sums(self._outputs(x))
        slope: Values = (np.array(list(sums.values())) - x) * self._speeds
        slope[np.abs(slope) < _NOISE] = 0
        return slope

    def _outputs(self, x: Values) -> dict[str, Values]:
        y = self._model.outputs(dict(zip(self._start, x, strict=True)))
        return {name: np.where(self._model.free, y[name], self._start[name]) for name in y}


def _slopes(template: Template, layer: Layer) -> Iterator[float]:
    """For each term that depends on some y, a bound on how steeply."""
    for _, source, matrix in layer.couplings:
        for *_, part in parts_of(matrix):
            if isinstance(part, str):
                function = template.functions[part]
                moving_ends = (source is not None) + (
                    function.from_output or (function.of_difference and source is not None)
                )
                if moving_ends:
                    yield moving_ends * _slope_of(function)
            elif source is not None:
                yield abs(float(part))


def _output_slope(template: Template, layer: Layer) -> float:
    if layer.output in ("saturate", "sign"):
        return 1 if layer.output == "saturate" else math.inf
    return _slope_of(template.functions[layer.output])


def _slope_of(function: Function) -> float:
    if isinstance(function, Pieces):
        return math.inf
    slopes = [Fraction(0)]
    for (x0, y0), (x1, y1) in pairwise(function.points):
        slope = (y1 - y0) / (x1 - x0)
        if function.times_argument:  # (g v)' = g' v + g, which is greatest at an end
            slopes += [slope * x0 + y0, slope * x1 + y1]
        else:
            slopes.append(slope)
    if function.times_argument:
        slopes += [function.points[0][1], function.points[-1][1]]
    steepest = max(map(abs, slopes))
    return float(steepest) if steepest <= _STEEPEST else math.inf


def _finite_sum(slopes: list[float]) -> float:
    return sum(slope for slope in slopes if slope < math.inf)
