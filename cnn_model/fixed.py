"""Exact numbers, and the fixed-point codes that stand for them."""

import numbers
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cnn_model.errors import InputError

Codes = NDArray[np.signedinteger[Any]]
Number = int | float | str | Decimal | Fraction

ROUNDINGS = ("nearest", "half-up", "floor")
WEIGHT_ROUNDINGS = ("nearest", "balanced")
SIGNAL_FRACS, WEIGHT_FRACS = range(1, 15), range(17)
MAX_CONSTANT = 128
_MAX_DIGITS = 400  # 1e999999999 would take minutes to turn into a fraction


def exact(number: object, what: str) -> Fraction:
    """The number as it was written: the float 0.1 means one tenth."""
    if isinstance(number, Fraction):
        return number
    try:
        decimal = Decimal(str(number))
    except (InvalidOperation, ValueError):
        raise InputError(f"{what} must be a number, not {number!r}") from None
    if not decimal.is_finite():
        raise InputError(f"{what} must be a finite number, not {number}")
    if abs(decimal.adjusted()) > _MAX_DIGITS or len(decimal.as_tuple().digits) > _MAX_DIGITS:
        raise InputError(f"{what} has more than {_MAX_DIGITS} digits")
    return Fraction(decimal)


def bounded(number: object, what: str, limit: int = MAX_CONSTANT) -> Fraction:
    value = exact(number, what)
    if abs(value) > limit:
        raise InputError(f"{what} must be between -{limit} and {limit}, not {decimal_text(value)}")
    return value


def whole(number: object, what: str, low: int, high: int | None = None) -> int:
    """Refuse floats and booleans, which `int` would quietly accept."""
    if isinstance(number, numbers.Integral) and not isinstance(number, bool):
        value = int(number)
        if value >= low and (high is None or value <= high):
            return value
    span = f"of {low} or more" if high is None else f"from {low} to {high}"
    shown = repr(number) if isinstance(number, str) else number
    raise InputError(f"{what} must be a whole number {span}, not {shown}")


def decimal_text(value: Fraction) -> str:
    """Every digit of a terminating decimal, and 20 places of any other fraction."""
    most = value.denominator.bit_length()
    places = next((n for n in range(most + 1) if 10**n % value.denominator == 0), 20)
    digits = str(round(abs(value) * 10**places)).rjust(places + 1, "0")
    text = f"{digits[:-places]}.{digits[-places:]}" if places else digits
    return f"-{text}" if value < 0 else text


def quantise(value: Fraction, frac: int) -> int:
    """The nearest code with `frac` fraction bits, ties away from zero."""
    magnitude = int(abs(value) * (1 << frac) + Fraction(1, 2))
    return -magnitude if value < 0 else magnitude


def drop_bits(codes: Codes, bits: int, rounding: str) -> Codes:
    """Divide by 2^bits, and round."""
    if bits == 0 or rounding == "floor":
        return codes >> bits
    half = 1 << (bits - 1)
    if rounding == "half-up":
        return (codes + half) >> bits
    return (codes + (half - 1) + ((codes >> bits) & 1)) >> bits


@dataclass(frozen=True)
class Format:
    """The word lengths F and C, how x is rounded to F bits, and how weights are to C bits."""

    signal_frac: int = 7
    weight_frac: int = 8
    rounding: str = "nearest"
    weight_rounding: str = "nearest"

    def __post_init__(self) -> None:
        for key, letter, allowed in (
            ("signal_frac", "F", SIGNAL_FRACS),
            ("weight_frac", "C", WEIGHT_FRACS),
        ):
            what = f"{key.replace('_', '-')} ({letter})"
            object.__setattr__(self, key, whole(getattr(self, key), what, allowed[0], allowed[-1]))
        for what, given, choices in (
            ("rounding", self.rounding, ROUNDINGS),
            ("weight-rounding", self.weight_rounding, WEIGHT_ROUNDINGS),
        ):
            if given not in choices:
                raise InputError(f"{what} must be one of {', '.join(choices)}, not {given!r}")

    @property
    def one(self) -> int:
        """The code of the signal +1."""
        return 1 << self.signal_frac

    def __str__(self) -> str:
        return f"F = {self.signal_frac}, C = {self.weight_frac}"
