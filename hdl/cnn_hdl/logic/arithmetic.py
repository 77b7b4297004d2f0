"""Sums with constant weights, from shifts and adders."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest

from cnn_hdl.logic.circuit import Circuit
from cnn_hdl.logic.word import ZERO_BIT, Word, width_of


def weighted_sum(
    circuit: Circuit,
    name: str,
    terms: Sequence[tuple[Word, int]],
    constant: int = 0,
    *,
    top: int | None = None,
    note: str = "",
) -> Word:
    """constant + the sum of word * weight.

    The result is right whenever it lies in 0..top, because carries past that width are dropped.
    """
    constant += sum((word.value or 0) * weight for word, weight in terms)
    terms = [(word, weight) for word, weight in terms if word.value is None]
    if top is None:
        top = constant + sum(word.top * weight for word, weight in terms if weight > 0)
    width = width_of(top)
    added: list[Word] = []
    taken: list[Word] = []
    for word, weight in terms:
        for sign, places in signed_digits(weight):
            if places < width:
                (added if sign > 0 else taken).append(word << places)
    if constant < 0 and taken:
        taken.append(Word.constant(-constant))
    else:
        added.append(Word.constant(constant % (1 << width)))
    if not taken:
        return _add_all(circuit, name, added, top, note).at_most(top)
    mask = (1 << width) - 1
    plus = _add_all(circuit, f"{name}_plus", added, mask)
    minus = _add_all(circuit, f"{name}_minus", taken, mask)
    return circuit.subtract(name, top, plus, minus, note)


def signed_digits(weight: int) -> Iterator[tuple[int, int]]:
    """The fewest (sign, places) whose sign * 2^places add up to the weight."""
    places = 0
    while weight:
        if weight & 1:
            sign = 2 - (weight & 3) if abs(weight) != 3 else weight // 3  # 3 is 2 + 1, not 4 - 1
            yield sign, places
            weight -= sign
        weight >>= 1
        places += 1


def _add_all(circuit: Circuit, name: str, words: list[Word], most: int, note: str = "") -> Word:
    """A balanced tree, in which words of like size meet first."""
    words = _overlay([word for word in words if word.value != 0]) or [Word.constant(0)]
    words.sort(key=lambda word: word.top)
    while len(words) > 3:
        pair, words = words[:2], words[2:]
        words.append(_add(circuit, f"{name}_part", pair, (1 << width_of(most)) - 1, ""))
    return words[0] if len(words) == 1 else _add(circuit, name, words, most, note)


def _add(circuit: Circuit, name: str, words: list[Word], most: int, note: str) -> Word:
    zeros = min(word.low_zeros for word in words)
    top = min(sum(word.top for word in words), most) >> zeros
    if note and zeros:
        note = f"{note}, less its {zeros} low zero bit(s)"
    return circuit.add(name, top, *(word >> zeros for word in words), note=note) << zeros


def _overlay(words: list[Word]) -> list[Word]:
    """Words whose bits do not overlap add up by wiring alone."""
    merged: list[Word] = []
    for word in words:
        for index, other in enumerate(merged):
            if not word.mask & other.mask:
                pairs = zip_longest(word.bits, other.bits, fillvalue=ZERO_BIT)
                bits = (b if a == ZERO_BIT else a for a, b in pairs)
                merged[index] = Word.from_fields(bits, word.top + other.top)
                break
        else:
            merged.append(word)
    return merged
