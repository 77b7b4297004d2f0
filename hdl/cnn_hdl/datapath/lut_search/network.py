"""Networks of 4-input LUTs for a pair of adjacent cells, and what they compute."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

LUT_INPUTS = 4
PAIR_INPUTS = 4  # two bits from each inner column
CELL_INPUTS = 3  # the outer column's sum, low bit and high bit, then the cell's own state


@dataclass(frozen=True)
class Lut:
    inputs: tuple[int, ...]  # 1 to 4 signal numbers; the first is the low bit of the table's index
    table: int  # bit i is the output at index i

    @classmethod
    def of(cls, inputs: Sequence[int], function: Callable[..., int]) -> "Lut":
        """Tabulate `function`, which takes one bit for each input."""
        width = len(inputs)
        table = sum(function(*bits(index, width)) << index for index in range(1 << width))
        return cls(tuple(inputs), table)

    @classmethod
    def fitted(cls, inputs: Sequence[int], examples: Iterable[Sequence[int]], output: int) -> "Lut":
        """The LUT that gives 1 where an example has signal `output` set. Each lists all signals."""
        ones = {_index(inputs, signals) for signals in examples if signals[output]}
        return cls(tuple(inputs), sum(1 << index for index in ones))

    def output(self, signals: Sequence[int]) -> int:
        return (self.table >> _index(self.inputs, signals)) & 1


@dataclass(frozen=True)
class RuleNetwork:
    """The logic between the sums of columns of three cells and a cell's next state.

    `shared` is built once for two cells. It reads only the sums of their own columns: signals 0
    and 1 are the left sum (low bit, high bit), and 2 and 3 the right.

    `own` is built for each cell. Its signals are the shared outputs, the sum of the cell's outer
    column (low bit, high bit), the cell's state, then earlier own LUTs. The last is the next state.
    """

    shared: tuple[Lut, ...]
    own: tuple[Lut, ...]
    searched: bool  # False for the plain fallback

    def own_signals(self, left: int, right: int, outer: int, centre: int) -> list[int]:
        columns = bits(left, 2) + bits(right, 2)
        signals = [*(lut.output(columns) for lut in self.shared), *bits(outer, 2), centre]
        for lut in self.own:
            signals.append(lut.output(signals))
        return signals


def bits(number: int, width: int) -> list[int]:
    """The low bit comes first."""
    return [(number >> place) & 1 for place in range(width)]


def labelling_lut(labels: Sequence[int]) -> Lut:
    """The shared LUT that gives `labels[n]` when the two inner columns hold n live cells."""
    return Lut.of(range(PAIR_INPUTS), lambda l0, l1, r0, r1: labels[l0 + r0 + 2 * (l1 + r1)])


def _index(inputs: Sequence[int], signals: Sequence[int]) -> int:
    return sum(signals[signal] << place for place, signal in enumerate(inputs))
