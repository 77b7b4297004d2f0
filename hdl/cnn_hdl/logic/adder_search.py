"""Finds a small adder graph for several weighted sums of the same inputs.

Each weight is spelt in signed digits. A pair of digits that recurs, in any sum and at any shift,
becomes one adder, until none does; what is left of each sum is then added up. That is greedy, so it
is tried with several spellings and orders, from a fixed seed, and the cheapest graph is kept.
"""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache
from itertools import combinations
from random import Random
from typing import NamedTuple

from cnn_hdl.logic.adder_graph import Node, in_order
from cnn_hdl.logic.word import width_of

_MOST_TRIES = 48
_EFFORT = 300_000  # tries, times the square of the digits
_FLIP_FLOP = 0.3  # the cost of a bit that waits for a clock, in LUTs
_FREE_INVERTER = 0.2  # it is free on an iCE40, but not beside an ECP5's carry chain


class Output(NamedTuple):
    """The sum, plus an offset, is the node's word shifted left."""

    node: Node
    shift: int


class _Digit(NamedTuple):
    """A value, by its number, times sign * 2^shift. The inputs are the first values."""

    shift: int
    value: int
    sign: int


class _Adder(NamedTuple):
    """The value lower + sign * (upper << shift)."""

    lower: int
    upper: int
    shift: int
    sign: int

    @classmethod
    def of(cls, lower: _Digit, upper: _Digit) -> "_Adder":
        return cls(lower.value, upper.value, upper.shift - lower.shift, lower.sign * upper.sign)


@cache
def adder_graph(sums: tuple[tuple[int, ...], ...], tops: tuple[int, ...]) -> tuple[Output, ...]:
    """Each sum has a weight for each input, and some weight that is not 0."""
    digits = sum(abs(weight).bit_count() for weights in sums for weight in weights)
    tries = max(1, min(_MOST_TRIES, 4 * digits, _EFFORT // digits**2))
    return min((_Plan(sums, tops, Random(seed)).graph() for seed in range(tries)), key=_cost)


class _Plan:
    def __init__(self, sums: Sequence[Sequence[int]], tops: tuple[int, ...], draw: Random) -> None:
        self._tops, self._draw = tops, draw
        self._adders: dict[int, _Adder] = {}
        self._spans = list(tops)  # of each value, at most
        self._depths = [0] * len(tops)  # in adders
        self._haste = draw.choice([0, 1, 3, 16])  # bits of size that one adder's depth is worth
        spellings = {abs(weight): _spelling(abs(weight), draw) for each in sums for weight in each}
        self._sums = [
            {
                _Digit(shift, value, sign if weight > 0 else -sign)
                for value, weight in enumerate(weights)
                for sign, shift in spellings[abs(weight)]
            }
            for weights in sums
        ]
        while adder := self._commonest():
            self._share(adder)
        self._results = [self._add_up(digits) for digits in self._sums]

    def graph(self) -> tuple[Output, ...]:
        signs = self._signs()
        nodes = {(value, 1): Node.input(value, self._tops) for value in range(len(self._tops))}

        def node(value: int, sign: int) -> Node:
            if (value, sign) not in nodes:
                nodes[value, sign] = nodes[value, -sign].inverted()
            return nodes[value, sign]

        for value, adder in self._adders.items():
            sign = signs[value]
            lower, upper = node(adder.lower, sign), node(adder.upper, sign * adder.sign)
            nodes[value, sign] = lower.plus(upper, adder.shift)
        return tuple(Output(node(value, sign), shift) for shift, value, sign in self._results)

    def _commonest(self) -> _Adder | None:
        """Among equals, it favours narrow, early adders with no inverter. None if none recurs."""
        pairs = (pair for digits in self._sums for pair in combinations(sorted(digits), 2))
        counts = Counter((a, b, t - s, p * q) for (s, a, p), (t, b, q) in pairs)
        recurring = [(_Adder(*pair), count) for pair, count in counts.items() if count > 1]

        def merit(each: tuple[_Adder, int]) -> float:
            adder, count = each
            depth = max(self._depths[adder.lower], self._depths[adder.upper])
            costs = 0.08 * adder.shift + 0.3 * (adder.sign < 0) + 0.2 * depth
            return count - costs + 0.6 * self._draw.random()

        return max(recurring, key=merit)[0] if recurring else None

    def _share(self, adder: _Adder) -> None:
        value = self._new(adder)
        for digits in self._sums:
            for lower in sorted(digit for digit in digits if digit.value == adder.lower):
                upper = _Digit(lower.shift + adder.shift, adder.upper, lower.sign * adder.sign)
                if {lower, upper} <= digits:
                    digits -= {lower, upper}
                    digits.add(lower._replace(value=value))

    def _add_up(self, digits: set[_Digit]) -> _Digit:
        """To join the smallest keeps adders narrow, and to join the earliest saves flip-flops."""

        def ranked(digit: _Digit) -> tuple[float, _Digit]:
            size = math.log2(self._spans[digit.value]) + digit.shift
            return size + self._haste * self._depths[digit.value], digit

        waiting = sorted(map(ranked, digits))
        while len(waiting) > 1:
            lower, upper = sorted(heapq.heappop(waiting)[1] for _ in range(2))
            total = lower._replace(value=self._new(_Adder.of(lower, upper)))
            heapq.heappush(waiting, ranked(total))
        return waiting[0][1]

    def _new(self, adder: _Adder) -> int:
        value = len(self._spans)
        self._adders[value] = adder
        self._spans.append(self._spans[adder.lower] + (self._spans[adder.upper] << adder.shift))
        self._depths.append(1 + max(self._depths[adder.lower], self._depths[adder.upper]))
        return value

    def _signs(self) -> dict[int, int]:
        """Whether each adder makes its value or the negative, so that few words need inverters."""
        signs = dict.fromkeys(range(len(self._spans)), 1)
        readers: dict[int, list[tuple[int | None, int]]] = defaultdict(list)
        for result in self._results:
            readers[result.value].append((None, result.sign))
        for value, adder in self._adders.items():
            readers[adder.lower].append((value, 1))
            readers[adder.upper].append((value, adder.sign))

        def inverters(value: int) -> float:
            wanted = {sign * (1 if by is None else signs[by]) for by, sign in readers[value]}
            if -signs[value] not in wanted:
                return 0
            width, adder = width_of(self._spans[value]), self._adders.get(value)
            is_merged = adder is not None and len(wanted) == 1
            return adder.shift + _FREE_INVERTER * width if adder and is_merged else width

        for heat in (8, 6, 4, 3, 2, 1, 0, 0):  # annealing
            for value, adder in reversed(self._adders.items()):
                touched = (value, adder.lower, adder.upper)
                before = sum(map(inverters, touched))
                signs[value] *= -1
                if sum(map(inverters, touched)) >= before + heat * self._draw.random():
                    signs[value] *= -1
        return signs


def _spelling(weight: int, draw: Random) -> list[tuple[int, int]]:
    """One of the shortest lists of (sign, shift) that add up to the weight."""
    digits = []
    for shift in range(weight.bit_length() + 1):
        if weight & 1:
            fewest = _fewest_digits(weight)
            sign = draw.choice([s for s in (1, 1, -1) if _fewest_digits(weight - s) < fewest])
            digits.append((sign, shift))
            weight -= sign
        weight >>= 1
    return digits


def _fewest_digits(weight: int) -> int:
    return (weight ^ 3 * weight).bit_count()


def _cost(outputs: Sequence[Output]) -> float:
    """In LUTs, for a pipeline with a register after each adder."""
    results = [output.node for output in outputs]
    nodes = in_order(results)
    readers = Counter([*results, *(operand for node in nodes for operand in node.operands)])
    made: dict[Node, int] = {}
    last_read: dict[Node, int] = {}
    luts = 0.0
    for node in nodes:
        clock = max((made[operand] for operand in node.operands), default=0)
        made[node] = clock + (len(node.operands) == 2)
        for operand in node.operands:
            last_read[operand] = max(last_read.get(operand, 0), clock)
        if len(node.operands) == 2:
            luts += (node.width - node.shift) * (node.operands[0].width > node.shift)
        elif node.operands:
            (operand,) = node.operands
            is_merged = operand.operands and readers[operand] == 1
            luts += operand.shift + _FREE_INVERTER * node.width if is_merged else node.width
    last_read |= dict.fromkeys(results, max(made.values()))
    waiting = sum(node.width * (last_read[node] - made[node]) + node.shift for node in nodes)
    return luts + _FLIP_FLOP * waiting
