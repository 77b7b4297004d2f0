"""Each update's sum, rewritten so that nothing is computed twice.

    x = offset + the sum over groups of scale * (the sum of one feature over some neighbours)

A feature is a small non-negative whole number that depends on one cell, so that cell can compute
it once for all its neighbours. Life's `a` becomes one bit, and its eight terms one count.
"""

import math
from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from cnn_model.analysis.reach import Reach, with_border
from cnn_model.arithmetic.system import Parameter, Position, System, Table, Term, Update
from cnn_model.fixed import Codes, Format


class Level(NamedTuple):
    """A plane's value as a count of steps up from -1, and the size of a step in some unit."""

    feature: "Feature"
    step: int


@dataclass(frozen=True, eq=False)
class Feature:
    """A table from a cell's code to a whole number.

    With `difference_of`, the argument is the first level in the cell less the second in a
    neighbour.
    """

    plane: str
    function: str | None  # None for the plane's level
    arguments: Codes
    values: Codes
    difference_of: tuple[Level, Level] | None = None

    @property
    def top(self) -> int:
        return int(self.values.max())

    @property
    def sources(self) -> list["Feature"]:
        """The features of single cells that this one is, or is made from."""
        return [level.feature for level in self.difference_of] if self.difference_of else [self]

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
class Sum:
    """A parameter counts as one more feature: its code's height above the least that it can be."""

    offset: int
    groups: tuple[Group, ...]
    parameter: Parameter | None = None

    @property
    def low(self) -> int:
        return self.offset + sum(min(span, 0) for span in self._spans)

    @property
    def high(self) -> int:
        return self.offset + sum(max(span, 0) for span in self._spans)

    @property
    def _spans(self) -> list[int]:
        spans = [group.scale * group.top for group in self.groups]
        if self.parameter is not None:
            spans.append(self.parameter.weight * ((1 << self.parameter.bits) - 1))
        return spans

    @property
    def sources(self) -> list[Feature]:
        return [source for group in self.groups for source in group.feature.sources]


def factored_sums(system: System, reach: Reach) -> dict[str, Sum]:
    """The sum for each updated plane. They share their features."""
    features = _Features(system, reach)
    return {update.plane: features.sum_of(update) for update in system.updates}


def spacing(format: Format, codes: Codes) -> int:
    """The largest power of two, up to the whole range, that divides each code's height above -1."""
    return math.gcd(2 * format.one, int(np.gcd.reduce(codes + format.one)))


class _Features:
    def __init__(self, system: System, reach: Reach) -> None:
        self._format = system.format
        self._known: dict[tuple[str, str | None, bytes], Feature] = {}
        self._levels: dict[str, Level] = {}
        for plane, codes in reach.values.items():
            if any(term.read.plane == plane and not term.read.at_centre for term in system.terms):
                codes = with_border(system, codes)
            step = spacing(system.format, codes)
            level = Feature(plane, None, codes, (codes + system.format.one) // step)
            self._levels[plane] = Level(self._shared(level, None), step)

    def sum_of(self, update: Update) -> Sum:
        offset = update.bias
        scales: dict[tuple[Feature, Position], int] = defaultdict(int)
        planes = list(self._levels)
        for term in sorted(update.terms, key=lambda term: planes.index(term.read.plane)):
            feature, scale, constant = self._factor(term)
            offset += constant
            if scale and np.ptp(feature.values):
                scales[self._shared(feature, term.taken_from), term.read.position] += scale
            else:
                offset += scale * feature.top
        positions: dict[tuple[Feature, int], list[Position]] = defaultdict(list)
        for (feature, position), scale in scales.items():
            if scale:
                positions[feature, scale].append(position)
        if (parameter := update.parameter) is not None:
            offset -= parameter.weight << parameter.bits - 1
        groups = tuple(Group(*key, tuple(at)) for key, at in positions.items())
        return Sum(offset, groups, parameter)

    def _shared(self, feature: Feature, taken_from: str | None) -> Feature:
        """The first feature that had this table."""
        return self._known.setdefault(
            (feature.plane, taken_from, feature.values.tobytes()), feature
        )

    def _factor(self, term: Term) -> tuple[Feature, int, int]:
        """Split a term's contribution into feature * scale + constant."""
        read = self._levels[term.read.plane]
        if not isinstance(term.gain, Table):
            return read.feature, term.gain * read.step, -term.gain * self._format.one
        arguments, unit, levels = read.feature.arguments, 1, None
        if term.taken_from is not None:
            own = self._levels[term.taken_from]
            unit = min(own.step, read.step)
            levels = Level(own.feature, own.step // unit), Level(read.feature, read.step // unit)
            highest, lowest = (level.feature.top * level.step for level in levels)
            always_zero = term.read == (term.taken_from, 0, 0)
            arguments = np.array([0]) if always_zero else np.arange(-lowest, highest + 1)
        values = term.contribution(arguments * unit)
        least = int(values.min())
        scale = int(np.gcd.reduce(values - least))
        table = (values - least) // max(scale, 1)
        return Feature(term.read.plane, term.gain.name, arguments, table, levels), scale, least
