"""The question "has this rule a network of this many LUTs?" as a formula for a SAT solver.

The unknowns are each signal's value in each case, and which signals each own LUT reads. Tables
are not among them: a table exists exactly when any two cases that differ at a LUT's output also
differ at one of its inputs. That spares the solver every reordering of a LUT's inputs.

A shared LUT is taken to be a function of the inner sum. Nothing is lost, since a network that
treats two splits of one sum differently would work as well if it treated both like the first.
"""

from collections.abc import Iterable, Sequence
from itertools import combinations, count, pairwise, product

from cnn_hdl.datapath.lut_search.network import (
    CELL_INPUTS,
    LUT_INPUTS,
    Lut,
    RuleNetwork,
    bits,
    labelling_lut,
)
from cnn_hdl.datapath.lut_search.truth import COLUMN_SUMS, INNER_SUMS, can_occur, next_state
from cnn_model.language.rule import Rule

_TRUE = 1  # a literal is a variable's number, negative for its complement


class Formula:
    def __init__(self, rule: Rule, shared: int, own: int) -> None:
        self.clauses = [[_TRUE]]
        self._variables = count(_TRUE + 1)
        self._differences: dict[tuple[int, int, int], int] = {}

        # For each inner sum, the shared outputs.
        self._labels = [self._fresh(shared) for _ in INNER_SUMS]
        # For each case, every signal of the cell.
        self._cases = [
            self._labels[inner]
            + _constants([*bits(outer, 2), centre])
            + self._fresh(own - 1)
            + _constants([next_state(rule, inner + outer, centre)])
            for inner, outer, centre in product(INNER_SUMS, COLUMN_SUMS, (0, 1))
            if can_occur(inner, centre)
        ]
        # For each own LUT, by its signal number, whether it reads each earlier signal.
        first_own = shared + CELL_INPUTS
        self._reads = {lut: self._fresh(lut) for lut in range(first_own, first_own + own)}

        for lut in self._reads:
            self._limit_inputs(lut)
            self._require_table(lut)
        self._break_symmetries()

    def network(self, solution: Iterable[int]) -> RuleNetwork:
        true = set(solution)

        def values(literals: Iterable[int]) -> list[int]:
            return [int(literal in true) for literal in literals]

        examples = [values(case) for case in self._cases]
        shared = (labelling_lut(values(labels)) for labels in zip(*self._labels, strict=True))
        own = (
            Lut.fitted([signal for signal, read in enumerate(reads) if read in true], examples, lut)
            for lut, reads in self._reads.items()
        )
        return RuleNetwork(tuple(shared), tuple(own), searched=True)

    def _limit_inputs(self, lut: int) -> None:
        for too_many in combinations(self._reads[lut], LUT_INPUTS + 1):
            self._require_any(*(-read for read in too_many))

    def _require_table(self, lut: int) -> None:
        for one, other in combinations(self._cases, 2):
            told_apart = [
                self._sees_difference(read, one[signal], other[signal])
                for signal, read in enumerate(self._reads[lut])
                if one[signal] != other[signal]
            ]
            self._require_any(*told_apart, one[lut], -other[lut])
            self._require_any(*told_apart, -one[lut], other[lut])

    def _sees_difference(self, read: int, one: int, other: int) -> int:
        """A literal that holds only if a signal is read and its two values differ."""
        if one == -other:
            return read
        if (read, one, other) not in self._differences:
            seen = self._differences[read, one, other] = next(self._variables)
            self._require_any(-seen, read)
            self._require_any(-seen, one, other)
            self._require_any(-seen, -one, -other)
        return self._differences[read, one, other]

    def _break_symmetries(self) -> None:
        *hidden, _ = self._reads
        # Any LUT but the last can be inverted, so let it give 0 in the first case.
        for literal in self._labels[0] + [self._cases[0][lut] for lut in hidden]:
            self._require_any(-literal)
        # A network with an unread LUT belongs to a smaller size.
        for lut in hidden:
            self._require_any(*(reads[lut] for later, reads in self._reads.items() if later > lut))
        # Shared LUTs can be listed in any order.
        for first, second in pairwise(zip(*self._labels[1:], strict=True)):
            self._require_descending(first, second)

    def _require_descending(self, first: Sequence[int], second: Sequence[int]) -> None:
        tied = _TRUE
        for high, low in zip(first, second, strict=True):
            still_tied = next(self._variables)
            self._require_any(-tied, high, -low)
            self._require_any(-tied, high, still_tied)
            self._require_any(-tied, -low, still_tied)
            tied = still_tied

    def _require_any(self, *literals: int) -> None:
        if _TRUE not in literals:
            self.clauses.append(list(literals))

    def _fresh(self, number: int) -> list[int]:
        return [next(self._variables) for _ in range(number)]


def _constants(values: Iterable[int]) -> list[int]:
    return [_TRUE if value else -_TRUE for value in values]
