"""The values that a cell can reach.

Neighbours are taken as independent, so a set may hold values that no picture leads to. It never
misses one, and a step from inside the sets stays inside them.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache

import numpy as np

from cnn_model.arithmetic import reference
from cnn_model.arithmetic.system import OutputFunction, Position, System, Term, Update
from cnn_model.fixed import Codes

# Past these sizes a list no longer makes hardware smaller, so every output is taken as reachable.
_MOST_VALUES = 64
_MOST_SUMS = 2048

_BLOCK = 1 << 14
_MEMBERS_AT_A_TIME = 16  # so that a set of sums is found to be too large long before it is whole


@dataclass(frozen=True, eq=False)
class Reach:
    """Sorted codes, by plane. `sums` lists the values of an update's x, or is None if many."""

    values: dict[str, Codes]
    sums: dict[str, Codes | None]


def reach(system: System) -> Reach:
    values = {name: system.codes_of(start) for name, start in system.planes}
    drives = {update.plane: drive(system, update, values) for update in system.updates}
    while True:
        sums: dict[str, Codes | None] = {}
        grown = dict(values)
        for update in system.updates:
            moving = _sums_over(system, update, system.updated, values)
            crossing = _crossing_sums(system, update, values)
            x = sums[update.plane] = add_sets(drives[update.plane], *moving, *crossing)
            grown[update.plane] = _with_outputs(values[update.plane], update, x)
        if all(len(grown[plane]) == len(values[plane]) for plane in values):
            return Reach(values, sums)
        values = grown


def drive(system: System, update: Update, values: Mapping[str, Codes]) -> Codes | None:
    """The values of the part of x that is the same at every step: the bias and the fixed planes."""
    if update.parameter is not None:
        return None
    return add_sets(np.array([update.bias]), *_sums_over(system, update, system.fixed, values))


def terms_by_position(update: Update, plane: str) -> dict[Position, list[Term]]:
    """The terms that read this plane and no other."""
    positions: dict[Position, list[Term]] = defaultdict(list)
    for term in update.terms:
        if term.planes == {plane}:
            positions[term.read.position].append(term)
    return dict(positions)


def with_border(system: System, values: Codes) -> Codes:
    """The values that a neighbour can have."""
    return values if isinstance(system.boundary, str) else np.union1d(values, [system.boundary])


def output_span(update: Update) -> Codes:
    """The rounded values of x outside which an output function is constant."""
    assert isinstance(update.output, OutputFunction)
    ends, one = update.output.function.breakpoints or [Fraction()], update.format.one
    return np.arange(int(ends[0] * one) - 2, int(ends[-1] * one) + 3)


def outputs_at(update: Update, rounded: Codes) -> Codes:
    """f of each rounded x. A span can hold millions, and exact arithmetic on each is bulky."""
    blocks = np.array_split(rounded, len(rounded) // _BLOCK + 1)
    outputs = (reference.output(update, block << update.surplus_bits) for block in blocks)
    return np.concatenate([block.astype(np.int16) for block in outputs])


def total(terms: Iterable[Term], centre: Codes, neighbour: Codes) -> Codes:
    """What the terms at one position of one plane add up to."""
    result = np.zeros(np.broadcast_shapes(centre.shape, neighbour.shape), np.int64)
    for term in terms:
        result += term.contribution(centre - neighbour if term.taken_from else neighbour)
    return result


def plane_sums(
    update: Update, plane: str, values: Codes, around: Codes, known: Collection[Position] = ()
) -> Codes | None:
    """What a plane can add to x, with these `values` at the centre and those `around` it.

    The caller accounts for the `known` positions itself.
    """
    positions = {
        at: each for at, each in terms_by_position(update, plane).items() if at not in known
    }
    own = total(positions.pop((0, 0), []), values, values)
    outer = [term for terms in positions.values() for term in terms]

    def neighbours(centre: Codes) -> Codes | None:
        return add_sets(*(total(terms, centre, around) for terms in positions.values()))

    if not any(term.taken_from for term in outer):
        return add_sets(own, neighbours(values[:1]))
    if len(values) > _MOST_VALUES:  # too many centres to try each: take the terms as independent
        differences = np.arange(values[0] - around[-1], values[-1] - around[0] + 1)
        each = (term.contribution(differences if term.taken_from else around) for term in outer)
        return add_sets(own, *each)
    found: Codes = np.empty(0, np.int64)
    for centre, part in zip(values, own, strict=True):
        rest = neighbours(np.array([centre]))
        if rest is None:
            return None
        found = np.union1d(found, rest + part)
    return found


def add_sets(*sets: Codes | None) -> Codes | None:
    """Every sum of one member from each set. None stands for too many."""
    sums: Codes = np.zeros(1, np.int64)
    for members in sets:
        if members is None or len(distinct := np.unique(members)) > _MOST_SUMS:
            return None
        grown: Codes = np.empty(0, np.int64)
        for first in range(0, len(distinct), _MEMBERS_AT_A_TIME):
            some = distinct[first : first + _MEMBERS_AT_A_TIME]
            if len(grown := np.union1d(grown, np.add.outer(sums, some))) > _MOST_SUMS:
                return None
        sums = grown
    return sums


def _sums_over(
    system: System, update: Update, planes: Iterable[str], values: Mapping[str, Codes]
) -> list[Codes | None]:
    return [
        plane_sums(update, plane, values[plane], with_border(system, values[plane]))
        for plane in planes
    ]


def _crossing_sums(system: System, update: Update, values: Mapping[str, Codes]) -> list[Codes]:
    """What each term of a difference between two planes can add."""
    sums = []
    for term in update.terms:
        if term.taken_from is not None and term.crosses_planes:
            own, other = values[term.taken_from], values[term.read.plane]
            other = other if term.read.at_centre else with_border(system, other)
            differences = add_sets(own, -other)
            if differences is None:
                differences = np.arange(own[0] - other[-1], own[-1] - other[0] + 1)
            sums.append(term.contribution(differences))
    return sums


def _with_outputs(values: Codes, update: Update, sums: Codes | None) -> Codes:
    outputs = every_output(update) if sums is None else reference.output(update, sums)
    grown = np.union1d(values, outputs)
    if len(grown) > max(len(values), _MOST_VALUES):
        return np.union1d(grown, every_output(update))
    return grown


@lru_cache(maxsize=8)
def every_output(update: Update) -> Codes:
    one = update.format.one
    if update.output == "sign":
        return np.array([-one, one])
    if update.output == "saturate":
        return np.arange(-one, one + 1)
    return np.unique(outputs_at(update, output_span(update))).astype(np.int64)
