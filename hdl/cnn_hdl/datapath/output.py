"""From the terms of x to the stored word of f(x)."""

import math
from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from cnn_hdl.interface.encoding import Encoding
from cnn_hdl.logic.arithmetic import weighted_sum
from cnn_hdl.logic.circuit import Circuit
from cnn_hdl.logic.lookup import lookup
from cnn_hdl.logic.word import Word
from cnn_model.analysis.features import Sum
from cnn_model.analysis.reach import output_span, outputs_at
from cnn_model.arithmetic import reference
from cnn_model.arithmetic.system import Update
from cnn_model.fixed import Codes, decimal_text

Products = Sequence[tuple[Word, int]]

_MOST_THRESHOLDS = 4


def output_stage(
    circuit: Circuit,
    update: Update,
    sums: Codes | None,
    terms: Sum,
    products: Products,
    encoding: Encoding,
) -> Word:
    """`sums` are the values that x can reach, if they are few."""
    if sums is not None:
        words = encoding.encode(reference.output(update, sums))
        if np.count_nonzero(np.diff(words)) <= _MOST_THRESHOLDS:
            total, unit = _in_units(circuit, update, terms, products)
            return lookup(
                circuit, f"next_{update.plane}", total, (sums - terms.low) // unit, words, "f(x)"
            )
    if update.output == "sign":
        total, unit = _in_units(circuit, update, terms, products)
        positive = circuit.at_least("positive", total, -(terms.low // unit), "x >= 0")
        return circuit.select(
            f"next_{update.plane}", positive, Word.constant(encoding.top), Word.constant(0)
        )
    if update.output == "saturate":
        return _saturated(circuit, update, terms, products) >> (encoding.spacing.bit_length() - 1)
    return _through_function(circuit, update, terms, products, encoding)


def _in_units(circuit: Circuit, update: Update, terms: Sum, products: Products) -> tuple[Word, int]:
    """x as a count of units above its least value. Thresholds need no more than that."""
    unit = math.gcd(*(weight for _, weight in products)) or 1
    scaled = [(word, weight // unit) for word, weight in products]
    constant = (terms.offset - terms.low) // unit
    note = (
        f"(x {_plus(update, -terms.low)}) / {_value(update, unit)} = {_formula(scaled, constant)}"
    )
    top = (terms.high - terms.low) // unit
    return weighted_sum(circuit, "total", scaled, constant, top=top, note=note), unit


def _saturated(circuit: Circuit, update: Update, terms: Sum, products: Products) -> Word:
    """The rounded x, clipped, plus one. The lift lets clipping read high bits alone."""
    one, bits = update.format.one, update.format.signal_frac + 1
    pages_below = max(-(((terms.low >> update.surplus_bits) + one) >> bits), 0)
    rounded = _rounded(circuit, update, terms, products, one + (pages_below << bits))
    in_range = circuit.at_least("not_too_low", rounded >> bits, pages_below, "x >= -1")
    too_high = circuit.at_least("too_high", rounded >> bits, pages_below + 1, "x >= +1")
    word = circuit.select("raised", in_range, rounded.resized(bits), Word.constant(0))
    return circuit.select(
        f"next_{update.plane}", too_high, Word.constant(2 * one), word, "x, clipped, plus 1"
    )


def _through_function(
    circuit: Circuit, update: Update, terms: Sum, products: Products, encoding: Encoding
) -> Word:
    lift = -(terms.low >> update.surplus_bits + 1) * 2
    rounded = _rounded(circuit, update, terms, products, lift)
    first, last = np.clip(output_span(update)[[0, -1]] + lift, 0, rounded.top)
    keys = np.arange(first, last + 1)
    outputs = outputs_at(update, keys - lift)
    words = np.maximum(encoding.encode(outputs), 0)  # an output with no word is never reached
    word = lookup(circuit, "shaped", rounded, keys, words, "f(x), between its breakpoints")
    within = circuit.at_least("not_below_f", rounded, int(keys[0]))
    beyond = circuit.at_least("beyond_f", rounded, int(keys[-1]) + 1)
    word = circuit.select("held", within, word, Word.constant(int(words[0])))
    return circuit.select(
        f"next_{update.plane}", beyond, Word.constant(int(words[-1])), word, "f(x)"
    )


def _rounded(circuit: Circuit, update: Update, terms: Sum, products: Products, lift: int) -> Word:
    """The code of the rounded x, plus an even `lift` that makes it non-negative."""
    dropped, rounding = update.surplus_bits, update.format.rounding
    half = 0 if rounding == "floor" else (1 << dropped) >> 1
    added = (lift << dropped) + half
    note = f"(x {_plus(update, added)}) * 2^{update.format.signal_frac + dropped}"
    note += f" = {_formula(products, terms.offset + added)}"
    total = weighted_sum(
        circuit, "total", products, terms.offset + added, top=terms.high + added, note=note
    )
    rounded = total >> dropped
    if rounding != "nearest" or dropped == 0:
        return rounded
    tie = circuit.equals("tie", total.resized(dropped), 0, "x lies midway between two codes")
    low_bit = circuit.select(
        "low_bit", tie, Word.constant(0), rounded.bit(0), "ties go to the even code"
    )
    return Word.from_fields(low_bit.resized(1).bits + rounded.bits[1:], rounded.top)


def _formula(products: Products, constant: int) -> str:
    terms = (f" {'-' if weight < 0 else '+'} {abs(weight)} * {word}" for word, weight in products)
    return f"{constant}{''.join(terms)}" if len(products) <= 6 else "the weighted sum"


def _value(update: Update, x: int) -> str:
    return decimal_text(Fraction(x, 1 << update.format.signal_frac + update.surplus_bits))


def _plus(update: Update, x: int) -> str:
    return f"{'-' if x < 0 else '+'} {_value(update, abs(x))}"
