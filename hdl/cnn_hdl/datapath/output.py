"""From the terms of x to the stored word of f(x)."""

from fractions import Fraction

import numpy as np

from cnn_hdl.datapath.linear import Linear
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

_MOST_THRESHOLDS = 4


def output_stage(
    circuit: Circuit,
    update: Update,
    sums: Codes | None,
    terms: Sum,
    x: Linear,
    encoding: Encoding,
) -> Word:
    """`sums` are the values that x can reach, if they are few."""
    if sums is not None:
        words = encoding.encode(reference.output(update, sums))
        if np.count_nonzero(np.diff(words)) <= _MOST_THRESHOLDS:
            total, base = x.added_up(circuit, "total", x.unit)
            note = f"f(x), for x = {_in_terms_of(total, update, base, x.unit)}"
            keys = (sums - base) // x.unit
            return lookup(circuit, f"next_{update.plane}", total, keys, words, note)
    if update.output == "sign":
        total, base = x.added_up(circuit, "total", x.unit)
        note = f"x >= 0, for x = {_in_terms_of(total, update, base, x.unit)}"
        positive = circuit.at_least("positive", total, -(base // x.unit), note)
        return circuit.select(
            f"next_{update.plane}", positive, Word.constant(encoding.top), Word.constant(0)
        )
    if update.output == "saturate":
        return _saturated(circuit, update, terms, x) >> (encoding.spacing.bit_length() - 1)
    return _through_function(circuit, update, terms, x, encoding)


def _saturated(circuit: Circuit, update: Update, terms: Sum, x: Linear) -> Word:
    """The rounded x, clipped, plus one. The lift lets clipping read high bits alone."""
    one, bits = update.format.one, update.format.signal_frac + 1
    pages_below = max(-(((terms.low >> update.surplus_bits) + one) >> bits), 0)
    rounded = _rounded(circuit, update, terms, x, one + (pages_below << bits))
    if not pages_below and rounded.top <= 2 * one:
        return rounded
    in_range = circuit.at_least("not_too_low", rounded >> bits, pages_below, "x >= -1")
    too_high = circuit.at_least("too_high", rounded >> bits, pages_below + 1, "x >= +1")
    word = circuit.select("raised", in_range, rounded.resized(bits), Word.constant(0))
    return circuit.select(
        f"next_{update.plane}", too_high, Word.constant(2 * one), word, "x, clipped, plus 1"
    )


def _through_function(
    circuit: Circuit, update: Update, terms: Sum, x: Linear, encoding: Encoding
) -> Word:
    lift = -(terms.low >> update.surplus_bits + 1) * 2
    rounded = _rounded(circuit, update, terms, x, lift)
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


def _rounded(circuit: Circuit, update: Update, terms: Sum, x: Linear, lift: int) -> Word:
    """The code of the rounded x, plus an even `lift` that makes it non-negative."""
    dropped, rounding = update.surplus_bits, update.format.rounding
    half = 0 if rounding == "floor" else (1 << dropped) >> 1
    added = (lift << dropped) + half
    note = f"(x {_plus(update, added)}) * 2^{update.format.signal_frac + dropped}"
    word, base = x.added_up(circuit, "terms")
    total = weighted_sum(
        circuit, "total", [(word, 1)], base + added, top=terms.high + added, note=note
    )
    rounded = total >> dropped
    if rounding != "nearest" or dropped == 0:
        return rounded
    tie = circuit.equals("tie", total.resized(dropped), 0, "x lies midway between two codes")
    low_bit = circuit.select(
        "low_bit", tie, Word.constant(0), rounded.bit(0), "ties go to the even code"
    )
    return Word.from_fields(low_bit.resized(1).bits + rounded.bits[1:], rounded.top)


def _in_terms_of(total: Word, update: Update, base: int, unit: int) -> str:
    return f"{_value(update, unit)} * {total} {_plus(update, base)}"


def _value(update: Update, x: int) -> str:
    return decimal_text(Fraction(x, 1 << update.format.signal_frac + update.surplus_bits))


def _plus(update: Update, x: int) -> str:
    return f"{'-' if x < 0 else '+'} {_value(update, abs(x))}"
