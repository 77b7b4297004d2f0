"""Weighted sums as a graph of adders, in which every word is unsigned.

An adder has two operands, so that it stays on an FPGA's carry chain at one LUT a bit. Nothing is
subtracted, since an iCE40 would need a second LUT for each bit. The word is inverted instead, which
the LUT that makes it does for free, and the constant that this adds is carried along as an offset.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from cnn_hdl.logic.circuit import Circuit
from cnn_hdl.logic.word import Word, width_of


@dataclass(frozen=True, eq=False)
class Node:
    """A word that holds `offset` plus each input times its weight. No input exceeds its top."""

    weights: tuple[int, ...]
    offset: int
    tops: tuple[int, ...]
    operands: tuple["Node", ...] = ()  # none for an input, one to invert, or two to add
    shift: int = 0  # of the second operand, to the left

    @classmethod
    def input(cls, index: int, tops: tuple[int, ...]) -> "Node":
        return cls(tuple(int(each == index) for each in range(len(tops))), 0, tops)

    def inverted(self) -> "Node":
        weights = tuple(-weight for weight in self.weights)
        return Node(weights, (1 << self.width) - 1 - self.offset, self.tops, (self,))

    def plus(self, other: "Node", shift: int) -> "Node":
        weights = tuple(a + (b << shift) for a, b in zip(self.weights, other.weights, strict=True))
        return Node(weights, self.offset + (other.offset << shift), self.tops, (self, other), shift)

    @cached_property
    def top(self) -> int:
        return self.value([top * (w > 0) for w, top in zip(self.weights, self.tops, strict=True)])

    @property
    def width(self) -> int:
        return width_of(self.top)

    def value(self, inputs: Sequence[int]) -> int:
        return self.offset + sum(w * each for w, each in zip(self.weights, inputs, strict=True))

    def formula(self, labels: Sequence[str]) -> str:
        terms = [(w, label) for w, label in zip(self.weights, labels, strict=True) if w]
        text = "".join(
            f" {'-' if w < 0 else '+'} {'' if abs(w) == 1 else f'{abs(w)} * '}{label}"
            for w, label in terms
        )
        return f"{self.offset}{text}" if self.offset else text.removeprefix(" + ")


def in_order(outputs: Iterable[Node]) -> list[Node]:
    """Each node once, after its operands."""
    found: dict[Node, None] = {}

    def visit(node: Node) -> None:
        if node not in found:
            for operand in node.operands:
                visit(operand)
            found[node] = None

    for output in outputs:
        visit(output)
    return list(found)


def build(
    circuit: Circuit,
    output: Node,
    inputs: Sequence[Word],
    labels: Sequence[str],
    name: str,
    part_name: str,
) -> Word:
    """Outputs of one graph share its adders, if they are built on the same words."""
    built, key = circuit.shared_words, tuple(inputs)
    for node in in_order([output]):
        if not node.operands:
            built[node, key] = inputs[node.weights.index(1)]
        elif (node, key) not in built:
            words = [built[operand, key] for operand in node.operands]
            label, note = name if node is output else part_name, _shortened(node.formula(labels))
            built[node, key] = _gate(circuit, label, node, words, note)
    return built[output, key]


def _gate(circuit: Circuit, name: str, node: Node, words: Sequence[Word], note: str) -> Word:
    if len(words) == 1:
        word = words[0].resized(node.operands[0].width)
        return circuit.not_(name, word, note).at_most(node.top)
    (lower, upper), shift = words, node.shift
    if shift == 0:
        return circuit.add(name, node.top, lower, upper, note=note)
    if lower.top >> shift:  # only the bits that overlap need an adder
        note = f"({note}) >> {shift}"
        upper = circuit.add(name, node.top >> shift, lower >> shift, upper, note=note)
    return Word.join(upper, lower.resized(shift)).at_most(node.top)


def _shortened(formula: str) -> str:
    return formula if len(formula) <= 72 else "a weighted sum, too long to show"
