"""A weighted sum of words that is still to be added up."""

import math
from dataclasses import dataclass

from cnn_hdl.logic.adder_graph import build
from cnn_hdl.logic.adder_search import adder_graph
from cnn_hdl.logic.circuit import Circuit
from cnn_hdl.logic.word import LOW, Word


@dataclass(frozen=True)
class Linear:
    constant: int = 0
    products: tuple[tuple[Word, int], ...] = ()

    def __add__(self, other: "Linear") -> "Linear":
        return Linear(self.constant + other.constant, self.products + other.products)

    def plus(self, word: Word, weight: int, less: int = 0) -> "Linear":
        """With one more term, weight * (word - less)."""
        if word.value is not None:
            return self + Linear(weight * (word.value - less))
        return self + Linear(-weight * less, ((word, weight),))

    @property
    def unit(self) -> int:
        """The sum moves in steps of this."""
        return math.gcd(*(weight for _, weight in self.products)) or 1

    def added_up(self, circuit: Circuit, name: str, unit: int = 1) -> tuple[Word, int]:
        """A word and a base, where the sum is base + unit * word. No constant takes an adder."""
        if not self.products:
            return LOW, self.constant
        words = [word for word, _ in self.products]
        weights = tuple(weight // unit for _, weight in self.products)
        ((node, shift),) = adder_graph((weights,), tuple(word.top for word in words))
        word = build(circuit, node, words, [str(word) for word in words], name, f"{name}_part")
        return word << shift, self.constant - unit * (node.offset << shift)
