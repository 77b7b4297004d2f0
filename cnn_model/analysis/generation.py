"""What a whole generation does to a binary 3x3 neighbourhood.

Neighbourhood n has its cell at (down, right) alive if bit 3 * (down + 1) + (right + 1) of n is set.
Whatever a neighbourhood does not fix (cells further off, neighbours after the first step, a fixed
plane) may take any value that it can reach. So where one outcome remains, it is proved.
"""

from functools import cache, lru_cache
from itertools import product

import numpy as np
from numpy.typing import NDArray

from cnn_model.analysis.reach import (
    add_sets,
    drive,
    plane_sums,
    terms_by_position,
    total,
    with_border,
)
from cnn_model.arithmetic import reference
from cnn_model.arithmetic.system import Read, System
from cnn_model.fixed import Codes
from cnn_model.language.rule import Rule

Cells = NDArray[np.bool_]

NINE = [(down, right) for down in (-1, 0, 1) for right in (-1, 0, 1)]
CENTRE = 4
ALIVE: Cells = (np.arange(512)[:, None] >> np.arange(9) & 1).astype(bool)
COUNT = ALIVE.sum(axis=1) - ALIVE[:, CENTRE]
INTERIOR: Cells = np.zeros(9, bool)
UNKNOWN = 1 << 20  # an outcome that the neighbourhood does not decide

_MOST_STEPS = 16
_MOST_VALUES = 256


def is_single_sum(system: System) -> bool:
    """Is there one update, of every cell, in which each term reads one plane?"""
    update, *others = system.updates
    return not (others or update.where or any(term.crosses_planes for term in update.terms))


def looks_around_once(system: System) -> bool:
    """Does a generation read the result's 3x3 in its first step, and nothing else from outside?"""
    updates, needed = dict(zip(system.updated, system.updates, strict=True)), {Read(system.result)}
    for _ in range(system.steps_per_generation):
        if not all(read.at_centre and read.plane in updates for read in needed):
            return False
        needed = {read for each in needed for read in updates[each.plane].reads}
    return all(read.plane == system.result and read.position in NINE for read in needed)


def outsides(system: System) -> list[Cells]:
    """Each set of neighbours that can lie beyond a constant boundary, the empty one first."""
    if isinstance(system.boundary, str):
        return [INTERIOR]
    sides = product((False, True), repeat=4)
    return [
        np.array([(n, False, s)[down + 1] or (w, False, e)[right + 1] for down, right in NINE])
        for n, s, w, e in sides
    ]


def seen_as(system: System, outside: Cells) -> Codes:
    """Each neighbourhood with those cells replaced by the boundary, which is alive only at +1."""
    mask = int(outside @ (1 << np.arange(9)))
    return np.arange(512) & ~mask | (mask if system.boundary == system.format.one else 0)


class Generation:
    """With `only_drive`, the outcomes hold in cells where the fixed part of x has that value."""

    def __init__(self, system: System, only_drive: int | None = None) -> None:
        self._system, self._update = system, system.updates[0]
        self._binary = np.array([-system.format.one, system.format.one])
        starts = {
            name: self._binary if start == system.inputs[0] else system.codes_of(start)
            for name, start in system.planes
        }
        every = drive(system, self._update, starts)
        self._drive = every if only_drive is None else np.array([only_drive])
        self._finish = cache(self._finish_from)
        self._phases: list[Codes | None] = [self._binary]  # what any cell holds before each step
        for _ in range(min(system.steps_per_generation, _MOST_STEPS) - 1):
            before = self._phases[-1]
            self._phases.append(
                None if before is None else self._step(before, with_border(system, before), every)
            )

    def outcomes(self, outside: Cells = INTERIOR) -> Codes:
        """The centre's code after a generation, for each of the 512 neighbourhoods."""
        system, update, result = self._system, self._update, np.full(512, UNKNOWN)
        if system.steps_per_generation > _MOST_STEPS:
            return result
        cells = np.where(ALIVE, system.format.one, -system.format.one)
        if outside.any():
            cells[:, outside] = system.boundary
        if not is_single_sum(system):
            if not looks_around_once(system):
                return result
            state = {plane.name: cells.reshape(-1, 3, 3) for plane in system.planes}
            after = reference.run(system, state, system.steps_per_generation)
            return after[system.result][:, 1, 1].astype(int)
        bordered = bool(outside.any()) or system.radius > 1
        terms = terms_by_position(update, update.plane)
        near = sum(
            total(terms.get(at, []), cells[:, CENTRE], cells[:, bit]) for bit, at in enumerate(NINE)
        )
        around = with_border(system, self._binary)
        for centre in self._binary:
            beyond_nine = plane_sums(update, update.plane, np.array([centre]), around, NINE)
            if (far := add_sets(self._drive, beyond_nine)) is None:
                continue
            own = cells[:, CENTRE] == centre
            sums, which = np.unique(np.asarray(near)[own], return_inverse=True)
            firsts = reference.output(update, sums[:, None] + far)
            ends = [self._finish(tuple(sorted(set(first))), bordered) for first in firsts.tolist()]
            result[own] = np.array(ends)[which]
        return result

    def _finish_from(self, first: tuple[int, ...], bordered: bool) -> int:
        values: Codes | None = np.array(first)
        for around in self._phases[1:]:
            if values is None or around is None:
                return UNKNOWN
            around = with_border(self._system, around) if bordered else around
            values = self._step(values, around, self._drive)
        return int(values[0]) if values is not None and len(values) == 1 else UNKNOWN

    def _step(self, values: Codes, around: Codes, fixed: Codes | None) -> Codes | None:
        update = self._update
        sums = add_sets(fixed, plane_sums(update, update.plane, values, around))
        results = None if sums is None else np.unique(reference.output(update, sums))
        return results if results is not None and len(results) <= _MOST_VALUES else None


def table_of(rule: Rule) -> Cells:
    survives, born = (np.isin(COUNT, list(counts)) for counts in (rule.survival, rule.birth))
    return np.where(ALIVE[:, CENTRE], survives, born)


def rule_of(table: Cells) -> Rule | None:
    """The Life-like rule with this table, if it is one."""
    birth, survival = (COUNT[table & (ALIVE[:, CENTRE] == alive)] for alive in (False, True))
    rule = Rule(frozenset(birth.tolist()), frozenset(survival.tolist()))
    return rule if np.array_equal(table_of(rule), table) else None


@lru_cache(maxsize=8)
def rule_computed(system: System) -> Rule | None:
    """The rule that the system is proved to compute on a binary board, away from the borders."""
    outcomes = Generation(system).outcomes()
    return rule_of(outcomes > 0) if np.all(np.abs(outcomes) == system.format.one) else None


@lru_cache(maxsize=256)
def binary_table(system: System, only_drive: int | None = None) -> NDArray[np.int8]:
    """1 or 0 for each neighbourhood whose centre is proved to end alive or dead, else -1.

    An entry holds at the borders too, with the boundary counted as `seen_as` says.
    """
    generation = Generation(system, only_drive)
    inner = generation.outcomes()
    proved = np.abs(inner) == system.format.one
    for outside in outsides(system)[1:]:
        seen = seen_as(system, outside)
        proved[seen[generation.outcomes(outside) != inner[seen]]] = False
    return np.where(proved, inner > 0, -1).astype(np.int8)
