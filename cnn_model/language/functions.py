"""The piecewise functions that a template may use in place of a weight, or as its output."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import pairwise

import numpy as np

from cnn_model.errors import InputError
from cnn_model.fixed import Codes, bounded, decimal_text, quantise
from cnn_model.language.formats import SINCE_2, stable_repr


@dataclass(frozen=True)
class Piece:
    """`value` from `low` to `high`, ends included. None leaves that side open."""

    low: Fraction | None
    high: Fraction | None
    value: Fraction

    def __post_init__(self) -> None:
        bounded(self.value, "a piece's value")
        if self.low is not None and self.high is not None and self.low > self.high:
            raise InputError(f"the piece {self} runs backwards: exchange its ends")

    def covers(self, arguments: Codes, frac: int) -> np.ndarray:
        inside = np.ones(arguments.shape, bool)
        if self.low is not None:
            inside &= arguments >= math.ceil(self.low * (1 << frac))
        if self.high is not None:
            inside &= arguments <= math.floor(self.high * (1 << frac))
        return inside

    def __str__(self) -> str:
        if self.low is not None and self.low == self.high:
            return f"at {decimal_text(self.low)}"
        ends = (("from", self.low), ("to", self.high))
        return " ".join(f"{word} {decimal_text(end)}" for word, end in ends if end is not None)


@dataclass(frozen=True, repr=False)
class Pieces:
    """Constant on each piece. The first piece that matches wins."""

    pieces: tuple[Piece, ...]
    otherwise: Fraction = Fraction(0)
    of_difference: bool = False  # the argument is the centre less the neighbour
    from_output: bool = field(default=False, metadata=SINCE_2)  # and the centre is the cell's own y
    times_argument: bool = field(default=False, metadata=SINCE_2)

    __repr__ = stable_repr

    def __post_init__(self) -> None:
        bounded(self.otherwise, "otherwise")

    @property
    def breakpoints(self) -> list[Fraction]:
        return sorted({end for p in self.pieces for end in (p.low, p.high) if end is not None})

    def lines(self) -> Iterator[tuple[Piece, Fraction]]:
        """Each stretch with its value at its low end, and its slope. A later one wins."""
        for piece in (Piece(None, None, self.otherwise), *reversed(self.pieces)):
            yield piece, Fraction(0)


@dataclass(frozen=True, repr=False)
class Points:
    """Linear between the points, and constant beyond the first and the last."""

    points: tuple[tuple[Fraction, Fraction], ...]
    of_difference: bool = False
    from_output: bool = field(default=False, metadata=SINCE_2)
    times_argument: bool = field(default=False, metadata=SINCE_2)

    __repr__ = stable_repr

    def __post_init__(self) -> None:
        if not self.points:
            raise InputError("points needs at least one [x, y]")
        for _, y in self.points:
            bounded(y, "a point's y")
        for before, after in pairwise(self.breakpoints):
            if after <= before:
                raise InputError(
                    f"the points' x must increase, but {decimal_text(after)} "
                    f"follows {decimal_text(before)}"
                )

    @property
    def breakpoints(self) -> list[Fraction]:
        return [x for x, _ in self.points]

    def lines(self) -> Iterator[tuple[Piece, Fraction]]:
        (first_x, first_y), (_, last_y) = self.points[0], self.points[-1]
        yield Piece(None, None, last_y), Fraction(0)
        yield Piece(None, first_x, first_y), Fraction(0)
        for (x0, y0), (x1, y1) in pairwise(self.points):
            yield Piece(x0, x1, y0), (y1 - y0) / (x1 - x0)


Function = Pieces | Points


def function_codes(function: Function, arguments: Codes, frac: int, result_frac: int) -> Codes:
    """Evaluate exactly at arguments / 2^frac, and quantise to `result_frac` bits."""
    result = np.empty(arguments.shape, np.int64)
    for piece, slope in function.lines():
        inside = piece.covers(arguments, frac)
        if not (slope or function.times_argument):
            result[inside] = quantise(piece.value, result_frac)
            continue
        at_zero, per_code = piece.value - slope * (piece.low or 0), slope / (1 << frac)
        divisor = math.lcm(at_zero.denominator, per_code.denominator)
        codes = arguments[inside].astype(object)  # since the products can outgrow 64 bits
        scaled = (int(at_zero * divisor) + int(per_code * divisor) * codes) << result_frac
        if function.times_argument:
            scaled, divisor = scaled * codes, divisor << frac
        magnitude = (2 * np.abs(scaled) + divisor) // (2 * divisor)
        result[inside] = np.where(scaled < 0, -magnitude, magnitude)
    return result


def argument_text(function: Function) -> str:
    """What a function in a matrix is a function of."""
    if not function.of_difference:
        return "neighbour"
    return "own y - neighbour" if function.from_output else "centre - neighbour"
