"""Each adder's result as an affine form in the bits that lie before all the adders.

An adder gives one equation: its output bits, each times its power of two, add up to its operands
less what it carries out. So slices and inverted words need no rule of their own. Every step here
adds a multiple of a true equation, and a poor choice of multiple can only leave a form unhelpful.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from cnn_hdl.proof.flat import Bit, Gate
from cnn_hdl.proof.sums.tables import BOTH, WIDEST, Tables, Variable, copies, is_unsigned
from cnn_model.fixed import Codes

Number = int | Fraction

ADDERS = ("$add", "$sub", "$mul")  # the last, if it is by a constant


class Carry(NamedTuple):
    """What an adder may carry out of its word: some whole number from `low` to `high`."""

    adder: int
    low: int
    high: int


class Unknown(NamedTuple):
    """A bit with no table, which is thus a variable of its own."""

    bit: Bit


@dataclass
class Form:
    weights: dict[Bit | Carry, Number] = field(default_factory=dict)
    constant: Number = 0

    def add(self, other: "Form", times: Number) -> None:
        self.constant += other.constant * times
        for key, weight in other.weights.items():
            self.weights[key] = self.weights.get(key, 0) + weight * times
            if not self.weights[key]:
                del self.weights[key]


class Tabled(NamedTuple):
    """A form times 2^shift, which makes it whole, with each variable's bits added up."""

    shift: int
    constant: int
    tables: dict[Variable, Codes]
    carries: dict[Carry, int]


class Adder(NamedTuple):
    bits: list[Bit]
    form: Form  # which equals the word that those bits make
    tabled: Tabled


class Forms:
    """The gates come in order, with operands before results."""

    def __init__(self, gates: Sequence[Gate], tables: Tables) -> None:
        self.adders: list[Adder] = []
        self._tables, self._constants = tables, dict(tables.constants)
        self._copies: dict[Bit, Form] = {}
        for gate in gates:
            for bit, source, inverted in copies(gate):
                if not tables.knows(bit):
                    self._copies[bit] = Form(constant=inverted)
                    self._copies[bit].add(self._word([source]), -1 if inverted else 1)
            bits = gate["connections"]["Y"]
            if not all(map(tables.knows, bits)) and (form := self._operation(gate)):
                self._add_adder(bits, self._rewritten(form, 1 << len(bits)))

    def _operation(self, gate: Gate) -> Form | None:
        if gate["type"] not in ADDERS or not is_unsigned(gate):
            return None
        a, b = (self._word(gate["connections"][pin]) for pin in "AB")
        if gate["type"] != "$mul":
            a.add(b, 1 if gate["type"] == "$add" else -1)
            return a
        if a.weights and b.weights:
            return None
        product, (varying, fixed) = Form(), (a, b) if a.weights else (b, a)
        product.add(varying, fixed.constant)
        return product

    def _word(self, bits: Iterable[Bit]) -> Form:
        word = Form()
        for place, bit in enumerate(bits):
            if bit in self._constants:
                word.constant += self._constants[bit] << place
            else:
                word.add(self._copies.get(bit) or Form({bit: 1}), 1 << place)
        return word

    def _rewritten(self, form: Form, modulus: int) -> Form:
        """The latest adder goes first, since its form cancels the bits that passed it by."""
        for adder in reversed(self.adders):
            if form.weights.keys().isdisjoint(adder.bits):
                continue
            word = self._word(adder.bits)
            if times := _best_multiple(form, word, modulus):
                form.add(word, -times)
                form.add(adder.form, times)
        weights = {key: weight for key, weight in form.weights.items() if weight % modulus}
        return Form(weights, form.constant)

    def _add_adder(self, bits: list[Bit], form: Form) -> None:
        """`form` is right but for a multiple of 2^width, and its range may settle which."""
        width, number = len(bits), len(self.adders)
        if (tabled := self._tabled(form)) is None:
            return
        low, high = _range_of(tabled)
        if low >> width == high >> width:
            form.constant -= low >> width << width
            same = (place for place in range(width) if low >> place == high >> place)
            self._constants |= {bits[place]: low >> place & 1 for place in same}
        else:
            form.weights[Carry(number, low >> width, high >> width)] = -(1 << width)
        if tabled := self._tabled(form):
            self.adders.append(Adder(bits, form, tabled))

    def _tabled(self, form: Form) -> Tabled | None:
        """None if its numbers are too large for NumPy."""
        scale = math.lcm(*(each.denominator for each in (form.constant, *form.weights.values())))
        weights = {key: int(each * scale) for key, each in form.weights.items()}
        if sum(map(abs, weights.values())) >> WIDEST:
            return None
        tables: dict[Variable, Codes] = defaultdict(lambda: np.zeros(1, np.int64))
        for key, weight in weights.items():
            if not isinstance(key, Carry):
                known = self._tables.of_bit.get(key) or {Unknown(key): BOTH}
                variable, table = next(iter(known.items()))
                tables[variable] = tables[variable] + weight * table
        carries = {key: weight for key, weight in weights.items() if isinstance(key, Carry)}
        return Tabled(scale.bit_length() - 1, int(form.constant * scale), dict(tables), carries)


def _best_multiple(form: Form, word: Form, modulus: int) -> Number:
    """The multiple of the word that accounts for the form's share of its highest bits."""
    shares = [(form.weights.get(bit, 0), weight) for bit, weight in reversed(word.weights.items())]

    def left_over(times: Number) -> tuple[list[bool], list[bool]]:
        rests = [share - times * weight for share, weight in shares]
        return [rest % modulus != 0 for rest in rests], [rest != 0 for rest in rests]

    ratios = dict.fromkeys(Fraction(share, weight) for share, weight in shares)
    return min((int(r) if r.denominator == 1 else r for r in ratios), key=left_over, default=0)


def _range_of(tabled: Tabled) -> tuple[int, int]:
    """The least and the greatest whole number that the form can be."""
    ends = [(int(table.min()), int(table.max())) for table in tabled.tables.values()]
    ends += [(weight * carry.low, weight * carry.high) for carry, weight in tabled.carries.items()]
    low, high = (tabled.constant + sum(map(end, ends)) for end in (min, max))
    return -(-low >> tabled.shift), high >> tabled.shift
