"""The smallest whole weights that give every neighbourhood its label, by integer programming.

The solver sees only the rows that matter: those that an answer gets wrong are added, until there
are none. If no weights fit some of the rows, then none fit them all.
"""

import ctypes
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal, NamedTuple

import numpy as np
from scipy.optimize import Bounds, LinearConstraint, OptimizeResult, milp

from cnn_model.learning.clock import Clock
from cnn_model.learning.neighbourhoods import Neighbourhoods
from cnn_model.learning.weights import Floats, Integers, limits, nearest

_FIRST_ROWS, _ROWS_A_ROUND, _MOST_ROUNDS = 512, 128, 100
_MOST_NODES = 4000  # over all the rounds of one objective
_SCALES = 64
_OPTIMAL, _INFEASIBLE = 0, 2

Outcome = Literal["smallest", "found", "not linear", "too few bits", "unknown"]


class Solution(NamedTuple):
    """`rows` are those that the solver saw, which is enough for a proof."""

    outcome: Outcome
    weights: Integers | None
    rows: Neighbourhoods


def smallest_weights(seen: Neighbourhoods, bits: int, clock: Clock) -> Solution:
    """The least largest weight, and then the least sum of sizes. Labels go by the most votes."""
    program = _Program(seen if seen.votes.all() else seen[seen.votes != 0], clock)
    count, (low, high) = seen.codes.shape[1], limits(bits)
    each, largest = np.eye(count), np.ones((count, 1))
    real, is_sure = program.minimise(each, -np.inf, np.inf, whole=False)
    if real is None:
        return Solution("not linear" if is_sure else "unknown", None, program.rows)
    first, is_sure = program.minimise(largest, low, high)
    if first is None and is_sure:
        return Solution("too few bits", None, program.rows)
    if first is None:
        rounded = program.rounded(real, bits)
        return Solution("unknown" if rounded is None else "found", rounded, program.rows)
    size = np.abs(first).max()
    second, is_least = program.minimise(each, max(low, -size), min(high, size))
    weights = (first if second is None else second).astype(np.int64)
    is_smallest = is_sure and is_least and second is not None
    return Solution("smallest" if is_smallest else "found", weights, program.rows)


class _Program:
    def __init__(self, seen: Neighbourhoods, clock: Clock) -> None:
        self._seen, self._clock = seen, clock
        self._chosen = np.arange(0, len(seen), max(-(-len(seen) // _FIRST_ROWS), 1))

    @property
    def rows(self) -> Neighbourhoods:
        return self._seen[self._chosen]

    def minimise(
        self, sizes: Floats, low: float, high: float, whole: bool = True
    ) -> tuple[Floats | None, bool]:
        """Weights or None, and whether that is proved best or proved to be all there is.

        Each column of `sizes` marks weights, the largest of which adds to the objective.
        """
        count, nodes, seen = len(sizes), _MOST_NODES, self._seen
        for _ in range(_MOST_ROUNDS):
            if nodes <= 0 or self._clock.is_up():
                break
            answer = self._solve(sizes, low, high, whole, nodes)
            nodes -= answer.get("mip_node_count") or 0
            if answer.status not in (_OPTIMAL, _INFEASIBLE) and "Time limit" in answer.message:
                self._clock.note_cut()
            if answer.x is None:
                return None, answer.status == _INFEASIBLE
            weights = np.rint(answer.x[:count]) if whole else answer.x[:count]
            if _fits(weights, seen):
                return weights, answer.status == _OPTIMAL
            margins = seen.sums(weights) / seen.spacing + answer.x[count] + 0.5
            margins *= np.sign(seen.votes)
            short = np.flatnonzero(margins < 0.25)
            worst = short[np.argsort(margins[short], kind="stable")[:_ROWS_A_ROUND]]
            self._chosen = np.union1d(self._chosen, worst)
        return None, False

    def rounded(self, real: Floats, bits: int) -> Integers | None:
        """For when the solver gives up: the real weights at the first scale at which they fit."""
        scales = np.geomspace(1, limits(bits)[1], _SCALES) / (np.abs(real).max() or 1)
        options, rows = (nearest(scale * real, bits) for scale in scales), self.rows
        return next(
            (each for each in options if _fits(each, rows) and _fits(each, self._seen)), None
        )

    def _solve(
        self, sizes: Floats, low: float, high: float, whole: bool, nodes: int
    ) -> OptimizeResult:
        """The unknowns are the weights, z and the sizes.

        Two sums of whole weights differ by a multiple of the codes' spacing, so asking for a gap
        of that much between black and white loses no answer.
        """
        rows, (count, groups) = self.rows, sizes.shape
        black, no_z = rows.votes > 0, np.zeros((count, 1))
        sums = np.c_[
            rows.codes / self._seen.spacing, np.ones(len(rows)), np.zeros((len(rows), groups))
        ]
        within = np.block([[np.eye(count), no_z, sizes], [-np.eye(count), no_z, sizes]])
        with _stdout_discarded():
            return milp(
                np.r_[np.zeros(count + 1), np.ones(groups)],
                constraints=[
                    LinearConstraint(
                        sums, np.where(black, 0, -np.inf), np.where(black, np.inf, -1)
                    ),
                    LinearConstraint(within, 0),
                ],
                integrality=np.r_[np.ones(count), 0, np.ones(groups)] * whole,
                bounds=Bounds(
                    np.r_[np.full(count, low), -np.inf, np.zeros(groups)],
                    np.r_[np.full(count, high), np.full(1 + groups, np.inf)],
                ),
                options={"time_limit": self._clock.left, "node_limit": nodes, "mip_rel_gap": 0},
            )


def _fits(weights: Floats | Integers, rows: Neighbourhoods) -> bool:
    sums, black = rows.sums(weights), rows.votes > 0
    return bool(sums[black].min(initial=np.inf) > sums[~black].max(initial=-np.inf))


@contextmanager
def _stdout_discarded() -> Iterator[None]:
    """HiGHS now and then prints a line from C, even when told not to, which would spoil JSON."""
    flush = ctypes.CDLL(None).fflush
    flush(None)
    with open(os.devnull, "wb") as nowhere:  # noqa: PTH123
        kept = os.dup(1)
        os.dup2(nowhere.fileno(), 1)
        try:
            yield
        finally:
            flush(None)
            os.dup2(kept, 1)
            os.close(kept)
