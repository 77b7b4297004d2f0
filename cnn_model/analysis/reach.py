"""The values that a cell can reach.

Neighbours are taken as independent, so the set may hold values that no picture leads to. It never
misses one, and a step from inside the set stays inside it.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache

import numpy as np

from cnn_model.arithmetic import reference
from cnn_model.arithmetic.quantised import Quantised, Tap
from cnn_model.fixed import Codes

Position = tuple[int, int]  # (down, right)

# Past these sizes a list no longer makes hardware smaller, so every output is taken as reachable.
_MOST_VALUES = 64
_MOST_SUMS = 2048

_BLOCK = 1 << 14


@dataclass(frozen=True, eq=False)
class Reach:
    """Sorted codes. `sums` lists the values of the unrounded x, where they are few."""

    u: Codes
    y: Codes
    sums: Codes | None


def reach(q: Quantised) -> Reach:
    one = q.format.one
    u = np.array([-one, one]) if q.template.input == "binary" else np.arange(-one, one + 1)
    y = u if isinstance(q.initial, str) else np.array([q.initial])
    drive = drives(q, u)
    while True:
        sums = add_sets(drive, plane_sums(q, "y", y, with_border(q, y)))
        results = _every_output(q) if sums is None else reference.output(q, sums)
        grown = np.union1d(y, results)
        if len(grown) == len(y):
            return Reach(u, y, sums)
        many = len(grown) > _MOST_VALUES
        y = np.union1d(grown, _every_output(q)) if many else grown


def drives(q: Quantised, u: Codes) -> Codes | None:
    """The values of B * u + z, or None if they are many."""
    return add_sets(np.array([q.bias]), plane_sums(q, "u", u, with_border(q, u)))


def taps_of_x(q: Quantised) -> tuple[Tap, ...]:
    """With x scaled by 1/h, the time step is one more weight on the centre: s + (1/h - 1) y."""
    inertia = ((1 << q.time_shift) - 1) << q.format.weight_frac
    return (*q.taps, Tap("y", 0, 0, inertia)) if inertia else q.taps


def taps_by_position(q: Quantised, plane: str) -> dict[Position, list[Tap]]:
    positions: dict[Position, list[Tap]] = defaultdict(list)
    for tap in taps_of_x(q):
        if tap.plane == plane:
            positions[tap.down, tap.right].append(tap)
    return dict(positions)


def with_border(q: Quantised, values: Codes) -> Codes:
    """The values that a neighbour can have."""
    return values if isinstance(q.boundary, str) else np.union1d(values, [q.boundary])


def output_span(q: Quantised) -> Codes:
    """The rounded values of x outside which a named output function is constant."""
    ends = q.template.functions[q.template.output].breakpoints or [Fraction()]
    return np.arange(int(ends[0] * q.format.one) - 2, int(ends[-1] * q.format.one) + 3)


def outputs_at(q: Quantised, rounded: Codes) -> Codes:
    """f of each rounded x. A span can hold millions, and exact arithmetic on each is bulky."""
    blocks = np.array_split(rounded, len(rounded) // _BLOCK + 1)
    outputs = (reference.output(q, block << q.surplus_bits) for block in blocks)
    return np.concatenate([block.astype(np.int16) for block in outputs])


def total(q: Quantised, taps: Iterable[Tap], centre: Codes, neighbour: Codes) -> Codes:
    """What the taps at one position add up to."""
    result = np.zeros(np.broadcast_shapes(centre.shape, neighbour.shape), np.int64)
    for tap in taps:
        result += q.contribution(tap, centre - neighbour if tap.of_difference else neighbour)
    return result


def plane_sums(
    q: Quantised, plane: str, values: Codes, around: Codes, known: Collection[Position] = ()
) -> Codes | None:
    """What a plane can add to x, with these `values` at the centre and those `around` it.

    The caller accounts for the `known` positions itself.
    """
    positions = {at: taps for at, taps in taps_by_position(q, plane).items() if at not in known}
    own = total(q, positions.pop((0, 0), []), values, values)

    def neighbours(centre: Codes) -> Codes | None:
        return add_sets(*(total(q, taps, centre, around) for taps in positions.values()))

    if not any(tap.of_difference for taps in positions.values() for tap in taps):
        return add_sets(own, neighbours(values[:1]))
    if len(values) > _MOST_VALUES:  # too many centres to try each: take the taps as independent
        differences = np.arange(values[0] - around[-1], values[-1] - around[0] + 1)
        each = (
            q.contribution(tap, differences if tap.of_difference else around)
            for taps in positions.values()
            for tap in taps
        )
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
        sums = np.unique(np.add.outer(sums, distinct))
        if len(sums) > _MOST_SUMS:
            return None
    return sums


@lru_cache(maxsize=8)
def _every_output(q: Quantised) -> Codes:
    one = q.format.one
    if q.template.output == "sign":
        return np.array([-one, one])
    if q.template.output == "saturate":
        return np.arange(-one, one + 1)
    return np.unique(outputs_at(q, output_span(q))).astype(np.int64)
