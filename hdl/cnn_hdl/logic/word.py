"""Nets, and words made of their bits. Slicing, padding and joining words costs no logic."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple


@dataclass(eq=False)
class Net:
    name: str
    width: int
    note: str = ""
    port: str | None = None  # "input" or "output"
    bundle: str = ""
    is_vector: bool = False  # even when one bit wide, so that it can be indexed
    is_setting: bool = False  # an input that holds still while a picture passes
    initial: int | None = None  # a register's value once the FPGA is configured


class Field(NamedTuple):
    """`width` bits of a net, from its bit `low` up. With no net, `low` is a constant's value."""

    net: Net | None
    low: int
    width: int

    def cut(self, start: int, width: int) -> "Field":
        if self.net is None:
            return Field(None, self.low >> start & _ones(width), width)
        return Field(self.net, self.low + start, width)

    def __str__(self) -> str:
        net, low, width = self
        if net is None:
            return f"{width}'d{low}"
        if width == net.width:
            return net.name
        return f"{net.name}[{low}]" if width == 1 else f"{net.name}[{low + width - 1}:{low}]"


ZERO_BIT, ONE_BIT = Field(None, 0, 1), Field(None, 1, 1)


@dataclass(frozen=True)
class Word:
    """An unsigned number. It never exceeds `top` while its value matters.

    Its fields come low first, and each is as long as it can be. So a bus of any width is cheap,
    and words of the same bits have the same fields.
    """

    fields: tuple[Field, ...]
    top: int

    @classmethod
    def of(cls, net: Net, top: int | None = None) -> "Word":
        return cls((Field(net, 0, net.width),), _ones(net.width) if top is None else top)

    @classmethod
    def constant(cls, value: int, width: int | None = None) -> "Word":
        return cls((Field(None, value, width or width_of(value)),), value)

    @classmethod
    def from_fields(cls, fields: Iterable[Field], top: int) -> "Word":
        """Low field first."""
        merged: list[Field] = []
        for field in (field for field in fields if field.width > 0):
            if merged and (both := _as_one(merged[-1], field)):
                merged[-1] = both
            else:
                merged.append(field)
        return cls(tuple(merged), top)

    @classmethod
    def join(cls, *words: "Word") -> "Word":
        """Concatenate, high word first as in Verilog."""
        top = 0
        for word in words:
            top = (top << word.width) + word.top
        return cls.from_fields((field for word in reversed(words) for field in word.fields), top)

    @property
    def width(self) -> int:
        return sum(field.width for field in self.fields)

    @property
    def bits(self) -> list[Field]:
        """A field for each bit, low first."""
        return [field.cut(at, 1) for field in self.fields for at in range(field.width)]

    @property
    def value(self) -> int | None:
        """The value of a constant word."""
        first = self.fields[0]
        return first.low if first.net is None and len(self.fields) == 1 else None

    @property
    def net(self) -> Net | None:
        """The net, if this word is exactly one."""
        net = self.fields[0].net
        return net if net is not None and self.fields == Word.of(net).fields else None

    @property
    def mask(self) -> int:
        """The bits that can be 1."""
        mask = 0
        for net, low, width in reversed(self.fields):
            mask = mask << width | (low if net is None else _ones(width))
        return mask

    @property
    def low_zeros(self) -> int:
        return width_of(self.mask & -self.mask) - 1

    def resized(self, width: int) -> "Word":
        """Pad with zeros, or drop high bits."""
        return self._slice(0, width, min(self.top, _ones(width)))

    def at_most(self, top: int) -> "Word":
        """The same number, known by other means to stay within `top`."""
        return self._slice(0, width_of(top), top)

    def whole(self) -> "Word":
        """The same bits, with no claim about their value, so that none is trimmed."""
        return Word(self.fields, _ones(self.width))

    def part(self, index: int, width: int) -> "Word":
        """Element `index` of a vector."""
        return self._slice(index * width, width, _ones(width))

    def bit(self, index: int) -> "Word":
        return (self >> index).resized(1)

    def __lshift__(self, places: int) -> "Word":
        return Word.from_fields((Field(None, 0, places), *self.fields), self.top << places)

    def __rshift__(self, places: int) -> "Word":
        return self._slice(places, max(self.width - places, 1), self.top >> places)

    def __str__(self) -> str:
        """The word as a Verilog operand."""
        parts = [str(field) for field in reversed(self.fields)]
        return parts[0] if len(parts) == 1 else "{" + ", ".join(parts) + "}"

    def _slice(self, start: int, width: int, top: int) -> "Word":
        """Bits beyond either end of the word are zeros."""
        below, end = max(-start, 0), start + width
        taken, place = [], -below
        for field in (Field(None, 0, below), *self.fields, Field(None, 0, max(end, 0))):
            low, high = max(start - place, 0), min(end - place, field.width)
            if low < high:
                taken.append(field.cut(low, high - low))
            place += field.width
        return Word.from_fields(taken, top)


def width_of(top: int) -> int:
    return max(top.bit_length(), 1)


LOW, HIGH = Word.constant(0), Word.constant(1)


def _ones(width: int) -> int:
    return (1 << width) - 1


def _as_one(lower: Field, upper: Field) -> Field | None:
    """Two neighbouring fields as one, if the upper carries on from the lower."""
    width = lower.width + upper.width
    if lower.net is None and upper.net is None:
        return Field(None, upper.low << lower.width | lower.low, width)
    if lower.net is upper.net and upper.low == lower.low + lower.width:
        return Field(lower.net, lower.low, width)
    return None
