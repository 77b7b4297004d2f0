"""Finds the bits of a circuit that are the binary digits of a given sum."""

import math
from collections.abc import Iterator, Mapping
from itertools import groupby, product
from typing import NamedTuple

import numpy as np

from cnn_hdl.proof.flat import Bit
from cnn_hdl.proof.sums.forms import Adder, Forms, Unknown
from cnn_hdl.proof.sums.tables import BOTH, WIDEST, Tables, Variable
from cnn_model.fixed import Codes


class Sum:
    """`least + step * count`, where the count adds up one table for each variable."""

    def __init__(self, constant: int, tables: Mapping[Variable, Codes]) -> None:
        self.least = constant + sum(int(table.min()) for table in tables.values())
        heights = {variable: t - t.min() for variable, t in tables.items() if np.ptp(t)}
        self.step = math.gcd(*(int(np.gcd.reduce(each)) for each in heights.values())) or 1
        self.tables = {variable: each // self.step for variable, each in heights.items()}
        self.top = sum(int(table.max()) for table in self.tables.values())

    def counts(self, most: int) -> Codes | None:
        """All that the count can be, and perhaps others. None stands for more than `most`."""
        counts = np.zeros(1, np.int64)
        for table in self.tables.values():
            if len(values := np.unique(table)) > most:
                return None
            if len(counts := np.unique(np.add.outer(counts, values))) > most:
                return None
        return counts


class Digit(NamedTuple):
    bit: Bit
    place: int
    inverted: bool


class Total(NamedTuple):
    """`scale * count + offset`, modulo 2^width, has these digits, and 0 at the places `zeros`."""

    scale: int
    offset: int
    width: int
    digits: list[Digit]
    zeros: int

    def at(self, counts: Codes) -> Codes:
        return (self.scale * counts + self.offset) % (1 << self.width)


def totals_of(wanted: Sum, forms: Forms, tables: Tables) -> list[Total]:
    """Each way in which the circuit holds the sum, among the adders that cover the most of it."""

    def coverage(adder: Adder) -> int:
        read = {each for each in adder.tabled.tables if not isinstance(each, Unknown)}
        return len(read) if read <= wanted.tables.keys() else 0

    adders = list(filter(coverage, forms.adders))
    for _, equals in groupby(sorted(adders, key=coverage, reverse=True), coverage):
        tries = (next(_totals_at(adder, wanted, tables), None) for adder in equals)
        if found := [total for total in tries if total]:
            return found
    return []


def _totals_at(adder: Adder, wanted: Sum, tables: Tables) -> Iterator[Total]:
    """A circuit may leave out any factor that the weights share, and the lowest digits."""
    scales = [wanted.step // each for each in _odd_divisors(wanted.step)]
    places = range(adder.tabled.shift, (wanted.step * wanted.top).bit_length())
    for sign, scale, place in product((1, -1), scales, places):
        width = place + len(adder.bits)
        if width <= WIDEST and (total := _total(adder, place, sign * scale, width, wanted, tables)):
            # Digits above the adder's may be wired in as well.
            yield _total(adder, place, sign * scale, WIDEST, wanted, tables) or total


def _total(
    adder: Adder, place: int, scale: int, width: int, wanted: Sum, tables: Tables
) -> Total | None:
    """The sum, if it is the adder's word at this place, with the rest in digits of their own.

    All is modulo 2^width, so NumPy's integers may wrap round.
    """
    form, modulus = adder.tabled, 1 << width
    times = 1 << place - form.shift
    if any(weight * times % modulus for weight in form.carries.values()):
        return None
    offset, taken = form.constant * times, (1 << len(adder.bits)) - 1 << place
    rests: dict[Variable, Codes] = {}
    for variable in wanted.tables | form.tables:
        due, held = wanted.tables.get(variable, 0), form.tables.get(variable, 0)
        rest = np.asarray(scale * due - times * held)
        first = int(rest[0])
        rest = (rest - first + modulus // 2) % modulus - modulus // 2
        offset -= first + int(rest.min())
        rests[variable] = rest = rest - rest.min()
        if taken & (places := int(np.bitwise_or.reduce(rest))):
            return None
        taken |= places
    digits = [Digit(bit, place + n, False) for n, bit in enumerate(adder.bits)]
    for variable, rest in rests.items():
        digits += _digits_of(variable, rest, tables)
    modulus = 1 << taken.bit_length()
    return Total(scale, offset % modulus, taken.bit_length(), digits, modulus - 1 - taken)


def _digits_of(variable: Variable, values: Codes, tables: Tables) -> Iterator[Digit]:
    """The variable's bits that spell these values."""
    bits = {variable.bit: BOTH} if isinstance(variable, Unknown) else tables.of_variable[variable]
    for place in range(int(values.max()).bit_length()):
        if (digit := values >> place & 1).any():
            for bit, table in bits.items():
                if (differs := table != digit).all() or not differs.any():
                    yield Digit(bit, place, bool(differs[0]))


def _odd_divisors(number: int) -> list[int]:
    odd = number // (number & -number)
    small = [each for each in range(1, math.isqrt(odd) + 1, 2) if odd % each == 0]
    return sorted({*small, *(odd // each for each in small)})
