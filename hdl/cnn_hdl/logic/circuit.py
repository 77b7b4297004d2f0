"""Combinational operations on words. Each gives a constant, or plain wiring, where it can."""

from collections.abc import Mapping
from functools import reduce

from cnn_hdl.logic import gates
from cnn_hdl.logic.module import Block, Case, Symbol
from cnn_hdl.logic.wiring import Wiring
from cnn_hdl.logic.word import HIGH, LOW, ONE_BIT, Word, width_of


class Circuit(Wiring):
    def wire(self, name: str, top: int, note: str, gate: Block, **operands: Word) -> Word:
        """A new net, driven by a gate."""
        out = self.net(name, top, note)
        self.place(gate, out=out, **operands)
        return out

    def and_(self, name: str, a: Word, b: Word, note: str = "") -> Word:
        if a.value == 0 or b.value == 0:
            return LOW
        if a.value == 1 or b.value == 1:
            return b if a.value == 1 else a
        return self.wire(name, 1, note, gates.and_, a=a, b=b)

    def or_(self, name: str, a: Word, b: Word, note: str = "") -> Word:
        if a.value == 1 or b.value == 1:
            return HIGH
        if a.value == 0 or b.value == 0:
            return b if a.value == 0 else a
        return self.wire(name, 1, note, gates.or_, a=a, b=b)

    def not_(self, name: str, a: Word, note: str = "") -> Word:
        """Each of its bits."""
        ones = (1 << a.width) - 1
        if a.value is not None:
            return Word.constant(ones - a.value)
        return self.wire(name, ones, note, gates.not_ if a.width == 1 else gates.invert, a=a)

    def xor(self, name: str, a: Word, b: Word, note: str = "") -> Word:
        width = max(a.width, b.width)
        top = (1 << width) - 1
        return self.wire(name, top, note, gates.xor, a=a.resized(width), b=b.resized(width))

    def add(self, name: str, top: int, *words: Word, note: str = "") -> Word:
        """Two or three words. Carries past the width of `top` are dropped."""
        operands = [word.resized(width_of(top)) for word in words]
        if top <= 1:  # MyHDL's booleans do not wrap round
            return reduce(lambda a, b: self.xor(name, a, b, note), operands).at_most(top)
        gate = gates.add if len(words) == 2 else gates.add_three
        return self.wire(name, top, note, gate, **dict(zip("abc", operands, strict=False)))

    def subtract(self, name: str, top: int, a: Word, b: Word, note: str = "") -> Word:
        width = width_of(top)
        gate = gates.xor if width == 1 else gates.subtract
        return self.wire(name, top, note, gate, a=a.resized(width), b=b.resized(width))

    def at_least(self, name: str, a: Word, bound: int, note: str = "") -> Word:
        if bound <= 0 or bound > a.top or a.value is not None:
            return Word.constant(int((a.value or 0) >= bound))
        spare = (bound & -bound).bit_length() - 1  # bits below the bound's lowest 1 cannot matter
        a, bound = (a >> spare).at_most(a.top >> spare), bound >> spare
        if a.width == 1:
            return a
        return self.wire(name, 1, note, gates.at_least, a=a, b=Word.constant(bound, a.width))

    def equals(self, name: str, a: Word, value: int, note: str = "") -> Word:
        if value > a.top or a.value is not None:
            return Word.constant(int(a.value == value))
        return self.wire(name, 1, note, gates.equal, a=a, b=Word.constant(value, a.width))

    def select(
        self, name: str, condition: Word, if_high: Word, if_low: Word, note: str = ""
    ) -> Word:
        if condition.value is not None:
            return if_high if condition.value else if_low
        top = max(if_high.top, if_low.top)
        if_high, if_low = if_high.at_most(top), if_low.at_most(top)
        if if_high.fields == if_low.fields:
            return if_high
        if if_low.value == 0 and if_high.value is not None:
            bits = (condition.bits[0] if bit == ONE_BIT else bit for bit in if_high.bits)
            return Word.from_fields(bits, top)
        return self.wire(
            name, top, note, gates.select, condition=condition, if_high=if_high, if_low=if_low
        )

    def case(self, name: str, selector: Word, choices: Mapping[Symbol, Word]) -> Word:
        """The choice whose label the selector equals, or else 0."""
        out = self.vector(name, max(word.width for word in choices.values()))
        pins = {label.name: word.resized(out.width) for label, word in choices.items()}
        pins |= {"selector": selector, "out": out}
        self.add_part(Case(pins=pins, outputs=("out",), labels=tuple(choices)))
        return out
