"""The piecewise functions that a template may use in place of a weight, or as its output."""

import math
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise

import numpy as np

from cnn_model.errors import InputError
from cnn_model.fixed import Codes, bounded, decimal_text, quantise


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


@dataclass(frozen=True)
class Pieces:
    """Constant on each piece. The first piece that matches wins."""

    pieces: tuple[Piece, ...]
    otherwise: Fraction = Fraction(0)
    of_difference: bool = False

    def __post_init__(self) -> None:
        bounded(self.otherwise, "otherwise")

    @property
    def breakpoints(self) -> list[Fraction]:
        return sorted({end for p in self.pieces for end in (p.low, p.high) if end is not None})

    def codes(self, arguments: Codes, frac: int, result_frac: int) -> Codes:
        """Evaluate exactly at arguments / 2^frac, and quantise to `result_frac` bits."""
        result = np.full(arguments.shape, quantise(self.otherwise, result_frac), np.int64)
        for piece in reversed(self.pieces):
            result[piece.covers(arguments, frac)] = quantise(piece.value, result_frac)
        return result


@dataclass(frozen=True)
class Points:
    """Linear between the points, and constant beyond the first and the last."""

    points: tuple[tuple[Fraction, Fraction], ...]
    of_difference: bool = False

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

    def codes(self, arguments: Codes, frac: int, result_frac: int) -> Codes:
        """Evaluate exactly at arguments / 2^frac, and quantise to `result_frac` bits."""
        (first_x, first_y), (_, last_y) = self.points[0], self.points[-1]
        result = np.full(arguments.shape, quantise(last_y, result_frac), np.int64)
        result[Piece(None, first_x, first_y).covers(arguments, frac)] = quantise(
            first_y, result_frac
        )
        for (x0, y0), (x1, y1) in pairwise(self.points):
            inside = Piece(x0, x1, y0).covers(arguments, frac)
            slope = (y1 - y0) / (x1 - x0) * (1 << result_frac)
            per_code, at_zero = slope / (1 << frac), y0 * (1 << result_frac) - slope * x0
            divisor = math.lcm(per_code.denominator, at_zero.denominator)
            # Python's integers, since the products can outgrow 64 bits.
            scaled = arguments[inside].astype(object) * int(per_code * divisor) + int(
                at_zero * divisor
            )
            magnitude = (2 * np.abs(scaled) + divisor) // (2 * divisor)
            result[inside] = np.where(scaled < 0, -magnitude, magnitude)
        return result


Function = Pieces | Points
