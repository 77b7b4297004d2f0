"""Whole weights: their range, their neighbours, their cost, and the template that they make."""

import functools
import itertools
import math
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cnn_model.fixed import MAX_CONSTANT, WEIGHT_FRACS, Format, quantise
from cnn_model.language.template import Template
from cnn_model.language.values import ZERO, Boundary

Integers = NDArray[np.int64]
Floats = NDArray[np.float64]

FORMAT = Format()  # the default, so that a learned template runs with no flags
BITS = range(2, 17)


def limits(bits: int) -> tuple[int, int]:
    return -(1 << bits - 1), (1 << bits - 1) - 1


def nearest(weights: NDArray[Any], bits: int) -> Integers:
    return np.clip(np.rint(weights), *limits(bits)).astype(np.int64)


def in_range(weights: Integers, bits: int) -> NDArray[np.bool_]:
    low, high = limits(bits)
    return np.all((low <= weights) & (weights <= high), axis=-1)


@functools.cache
def moves(count: int) -> Integers:
    """No change, then every change of one weight by 1, then every such change of two."""
    singles = np.concatenate([np.eye(count, dtype=np.int64), -np.eye(count, dtype=np.int64)])
    pairs = [a + b for a, b in itertools.combinations(singles, 2) if not a @ b]
    return np.array([np.zeros(count, np.int64), *singles, *pairs])


def signed_digits(weights: Integers) -> Integers:
    """The fewest powers of two that add or subtract to the weights. Each costs an adder."""
    size = np.abs(weights)
    return np.bitwise_count(size ^ 3 * size).sum(axis=-1, dtype=np.int64)


def hardware_cost(weights: Integers) -> Integers:
    """For ranking only: by signed digits, and then by the weights that are not zero."""
    return signed_digits(weights) * (weights.shape[-1] + 1) + np.count_nonzero(weights, axis=-1)


@dataclass(frozen=True, eq=False, kw_only=True)
class Weights:
    """Flat matrices and z, all in units of 2^-`shift`. Without A, a run is one step."""

    B: Integers
    z: Fraction
    A: Integers | None = None
    shift: int = 0
    initial: int | str = -1

    @property
    def cost(self) -> int:
        return sum(int(signed_digits(each)) for each in (self.A, self.B) if each is not None)

    def template(self, *, binary_input: bool, binary_target: bool, boundary: Boundary) -> Template:
        matrices = [self.B] if self.A is None else [self.A, self.B]
        scale = Fraction(2) ** -self.shift
        largest = max(abs(self.z), Fraction(int(np.abs(matrices).max())))
        while binary_target and largest * scale > MAX_CONSTANT:  # a sign is the same at any scale
            scale /= 2
        finest = max(scale.denominator, (self.z * scale).denominator)
        frac = min(finest.bit_length() - 1, WEIGHT_FRACS[-1])

        def matrix(flat: Integers | None) -> Any:
            if flat is None or not flat.any():
                return ZERO
            rows = flat.reshape(math.isqrt(flat.size), -1).tolist()
            return [[weight * scale for weight in row] for row in rows]

        return Template(
            name="learned",
            description="Learned from pictures.",
            A=matrix(self.A),
            B=matrix(self.B),
            z=Fraction(quantise(self.z * scale, frac), 1 << frac),
            input="binary" if binary_input else "grey",
            initial=self.initial if isinstance(self.initial, str) else Fraction(self.initial),
            boundary=boundary,
            output="sign" if binary_target else "saturate",
            steps=1 if self.A is None else None,
            weight_frac=frac if frac > FORMAT.weight_frac else None,
        )
