"""Two's complement arithmetic, for weights that are not known until run time.

Both operands of every gate are signed, which MyHDL converts rightly. Multipliers are plain `*`,
so that each vendor's tool infers its own.
"""

from collections.abc import Sequence
from typing import NamedTuple

from cnn_hdl.logic import gates
from cnn_hdl.logic.circuit import Circuit
from cnn_hdl.logic.word import Word


class Signed(NamedTuple):
    """The bits of a number that lies between -`bound` and `bound`."""

    word: Word
    bound: int

    @classmethod
    def of(cls, word: Word) -> "Signed":
        """Whatever the bits hold."""
        return cls(word.whole(), 1 << word.width - 1)

    @property
    def is_negative(self) -> Word:
        return self.word.bit(self.word.width - 1)

    def extended(self, width: int) -> Word:
        return Word.join(*[self.is_negative] * (width - self.word.width), self.word).whole()

    def shifted(self, places: int) -> "Signed":
        return Signed((self.word << places).whole(), self.bound << places)

    def halved(self) -> "Signed":
        """Of an even number."""
        return Signed((self.word >> 1).whole(), self.bound >> 1)

    def within(self, bound: int) -> "Signed":
        """The same number, known by other means to stay within a tighter bound."""
        return Signed(self.word.resized(bits_for(bound)).whole(), bound)


def bits_for(bound: int) -> int:
    return bound.bit_length() + 1


def multiply(circuit: Circuit, name: str, a: Signed, b: Signed) -> Signed:
    bound = a.bound * b.bound
    product = circuit.vector(name, bits_for(bound))
    circuit.place(gates.multiply_signed, out=product, a=a.word, b=b.word)
    return Signed(product, bound)


def subtract(circuit: Circuit, name: str, a: Signed, b: Signed) -> Signed:
    bits = bits_for(bound := a.bound + b.bound)
    return Signed(
        circuit.subtract(name, (1 << bits) - 1, a.extended(bits), b.extended(bits)), bound
    )


def add_all(circuit: Circuit, name: str, numbers: Sequence[Signed], note: str = "") -> Signed:
    """A tree, in which each sum is as wide as it can need to be."""
    waiting = list(numbers)
    while len(waiting) > 1:
        a, b, *waiting = waiting
        bound = a.bound + b.bound
        label, meaning = (f"{name}_part", "") if waiting else (name, note)
        total = circuit.vector(label, bits_for(bound), meaning)
        circuit.place(
            gates.add_signed, out=total, a=a.extended(total.width), b=b.extended(total.width)
        )
        waiting.append(Signed(total, bound))
    return waiting[0]
