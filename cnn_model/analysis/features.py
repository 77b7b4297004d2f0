"""The sum, rewritten so that nothing is computed twice.

    x = offset + the sum over groups of scale * (the sum of one feature over some neighbours)

A feature is a small non-negative whole number that depends on one cell, so that cell can compute
it once for all its neighbours. Life's `a` becomes one bit, and its eight taps one count.
"""

import math
from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from cnn_model.analysis.reach import Position, Reach, taps_of_x, with_border
from cnn_model.arithmetic.quantised import Quantised, Tap
from cnn_model.fixed import Codes


@dataclass(frozen=True, eq=False)
class Feature:
    """A table from a cell's code to a whole number.

    With `difference_of`, the arguments are that feature at the centre less that at a neighbour.
    """

    plane: str
    function: str | None  # None for the value itself
    arguments: Codes
    values: Codes
    difference_of: "Feature | None" = None

    @property
    def top(self) -> int:
        return int(self.values.max())

    def __call__(self, codes: Codes | int) -> Codes:
        return np.asarray(self.values[np.searchsorted(self.arguments, codes)])


@dataclass(frozen=True)
class Group:
    feature: Feature
    scale: int
    positions: tuple[Position, ...]

    @property
    def top(self) -> int:
        return self.feature.top * len(self.positions)


@dataclass(frozen=True)
class Terms:
    offset: int
    groups: tuple[Group, ...]

    @property
    def low(self) -> int:
        return self.offset + sum(min(group.scale, 0) * group.top for group in self.groups)

    @property
    def high(self) -> int:
        return self.offset + sum(max(group.scale, 0) * group.top for group in self.groups)

    def reads(self, plane: str) -> bool:
        return any(group.feature.plane == plane for group in self.groups)


def terms(q: Quantised, reach: Reach) -> Terms:
    offset = q.bias
    features: dict[tuple[str, bool, bytes], Feature] = {}
    scales: dict[tuple[Feature, Position], int] = defaultdict(int)
    for plane, own in (("y", reach.y), ("u", reach.u)):
        taps = [tap for tap in taps_of_x(q) if tap.plane == plane]
        codes = own if all(tap.at_centre for tap in taps) else with_border(q, own)
        level = Feature(plane, None, codes, (codes + q.format.one) // stride(q, codes))
        features[plane, False, level.values.tobytes()] = level
        for tap in taps:
            feature, scale, constant = _factor(q, tap, level)
            offset += constant
            if scale and np.ptp(feature.values):
                key = plane, tap.of_difference, feature.values.tobytes()
                scales[features.setdefault(key, feature), (tap.down, tap.right)] += scale
            else:
                offset += scale * feature.top
    positions: dict[tuple[Feature, int], list[Position]] = defaultdict(list)
    for (feature, position), scale in scales.items():
        if scale:
            positions[feature, scale].append(position)
    return Terms(offset, tuple(Group(*key, tuple(at)) for key, at in positions.items()))


def stride(q: Quantised, codes: Codes) -> int:
    """The largest power of two, up to the whole range, that divides each code's height above -1."""
    return math.gcd(2 * q.format.one, int(np.gcd.reduce(codes + q.format.one)))


def _factor(q: Quantised, tap: Tap, level: Feature) -> tuple[Feature, int, int]:
    """Split a tap's contribution into feature * scale + constant."""
    step = stride(q, level.arguments)
    if tap.function is None:
        return level, tap.weight * step, -tap.weight * q.format.one
    if tap.of_difference:
        reach = 0 if tap.at_centre else level.top
        arguments = np.arange(-reach, reach + 1)
        values = q.contribution(tap, arguments * step)
    else:
        arguments = level.arguments
        values = q.contribution(tap, arguments)
    least = int(values.min())
    scale = int(np.gcd.reduce(values - least))
    table = (values - least) // max(scale, 1)
    source = level if tap.of_difference else None
    return Feature(tap.plane, tap.function, arguments, table, source), scale, least
