"""Nets, and words made of their bits. Slicing, padding and joining words costs no logic."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby


@dataclass(eq=False)
class Net:
    name: str
    width: int
    note: str = ""
    port: str | None = None  # "input" or "output"


Bit = tuple[Net, int] | int  # one bit of a net, or a constant 0 or 1


@dataclass(frozen=True)
class Word:
    """An unsigned number, low bit first. It never exceeds `top` while its value matters."""

    bits: tuple[Bit, ...]
    top: int

    @classmethod
    def of(cls, net: Net, top: int | None = None) -> "Word":
        bits = tuple((net, index) for index in range(net.width))
        return cls(bits, (1 << net.width) - 1 if top is None else top)

    @classmethod
    def constant(cls, value: int) -> "Word":
        return cls(tuple(value >> index & 1 for index in range(width_of(value))), value)

    @classmethod
    def join(cls, *words: "Word") -> "Word":
        """Concatenate, high word first as in Verilog."""
        bits: tuple[Bit, ...] = ()
        top = 0
        for word in words:
            bits, top = word.bits + bits, (top << word.width) + word.top
        return cls(bits, top)

    @property
    def width(self) -> int:
        return len(self.bits)

    @property
    def value(self) -> int | None:
        """The value of a constant word."""
        known = [bit << index for index, bit in enumerate(self.bits) if isinstance(bit, int)]
        return sum(known) if len(known) == self.width else None

    @property
    def net(self) -> Net | None:
        """The net, if this word is exactly one."""
        first = self.bits[0]
        if isinstance(first, int) or Word.of(first[0]).bits != self.bits:
            return None
        return first[0]

    @property
    def low_zeros(self) -> int:
        return next((index for index, bit in enumerate(self.bits) if bit != 0), 0)

    def resized(self, width: int) -> "Word":
        """Pad with zeros, or drop high bits."""
        bits = (self.bits + (0,) * width)[:width]
        return Word(bits, min(self.top, (1 << width) - 1))

    def at_most(self, top: int) -> "Word":
        """The same number, known by other means to stay within `top`."""
        return Word(self.resized(width_of(top)).bits, top)

    def whole(self) -> "Word":
        """The same bits, with no claim about their value, so that none is trimmed."""
        return Word(self.bits, (1 << self.width) - 1)

    def part(self, index: int, width: int) -> "Word":
        """Element `index` of a vector."""
        return Word(self.bits[index * width : (index + 1) * width], 0).resized(width).whole()

    def bit(self, index: int) -> "Word":
        return (self >> index).resized(1)

    def __lshift__(self, places: int) -> "Word":
        return Word((0,) * places + self.bits, self.top << places)

    def __rshift__(self, places: int) -> "Word":
        return Word(self.bits[places:] or (0,), self.top >> places)

    def fields(self) -> Iterator[tuple[Net | None, int, int]]:
        """High first: (net, low bit, width) for a part of a net, (None, value, width) otherwise."""

        def run(item: tuple[int, Bit]) -> tuple[Net, int] | None:
            place, bit = item
            return None if isinstance(bit, int) else (bit[0], bit[1] - place)

        runs = [(key, list(items)) for key, items in groupby(enumerate(self.bits), run)]
        for key, items in reversed(runs):
            place, width = items[0][0], len(items)
            if key is None:
                yield None, Word(self.bits[place : place + width], 0).value or 0, width
            else:
                yield key[0], key[1] + place, width

    def __str__(self) -> str:
        """The word as a Verilog operand."""
        parts = [_field_text(*field) for field in self.fields()]
        return parts[0] if len(parts) == 1 else "{" + ", ".join(parts) + "}"


def width_of(top: int) -> int:
    return max(top.bit_length(), 1)


LOW, HIGH = Word.constant(0), Word.constant(1)


def _field_text(net: Net | None, low: int, width: int) -> str:
    if net is None:
        return f"{width}'d{low}"
    if width == net.width:
        return net.name
    return f"{net.name}[{low}]" if width == 1 else f"{net.name}[{low + width - 1}:{low}]"
