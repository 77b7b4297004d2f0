"""Whole numbers and vectors of them in code that is being written, with Python's operators."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir


def type_of(bits: int, lanes: int | None = None) -> Any:
    return ir.IntType(bits) if lanes is None else ir.VectorType(ir.IntType(bits), lanes)


def _operator(instruction: str, *before: str) -> Callable[["Value", "Value | int"], "Value"]:
    def apply(left: "Value", right: "Value | int") -> "Value":
        emit = getattr(left.builder, instruction)
        return Value(left.builder, emit(*before, left.raw, left.like(right).raw))

    return apply


class Value:
    """It is signed, and wraps round at its width: nothing is widened unless `to` says so.

    The right side of an operator takes the type of the left. A comparison is one bit wide.
    """

    def __init__(self, builder: Any, raw: Any) -> None:
        self.builder, self.raw = builder, raw
        self.lanes: int | None = getattr(raw.type, "count", None)
        self.bits: int = getattr(raw.type, "element", raw.type).width

    __add__, __sub__, __mul__ = _operator("add"), _operator("sub"), _operator("mul")
    __and__, __or__, __xor__ = _operator("and_"), _operator("or_"), _operator("xor")
    __lshift__, __rshift__ = _operator("shl"), _operator("ashr")
    __lt__, __le__ = _operator("icmp_signed", "<"), _operator("icmp_signed", "<=")
    __gt__, __ge__ = _operator("icmp_signed", ">"), _operator("icmp_signed", ">=")
    differs_from = _operator("icmp_signed", "!=")
    remainder = _operator("srem")
    shifted_down = _operator("lshr")  # with zeros from above

    def __invert__(self) -> "Value":
        return self ^ -1

    def __bool__(self) -> bool:
        raise TypeError("a value is known only when the code runs")

    def like(self, other: "Value | int | list[int]") -> "Value":
        """`other` in this one's type. A single number fills every lane."""
        if not isinstance(other, Value):
            return self._made(ir.Constant(self.raw.type, other))
        other = other.to(self.bits)
        if other.lanes == self.lanes:
            return other
        first = self.builder.insert_element(self.like(0).raw, other.raw, type_of(32)(0))
        return self._made(self.builder.shuffle_vector(first, first, type_of(32, self.lanes)(None)))

    def to(self, bits: int) -> "Value":
        resize = self.builder.sext if bits > self.bits else self.builder.trunc
        return self._made(resize(self.raw, type_of(bits, self.lanes)))

    def choose(self, if_true: "Value", if_false: "Value | int") -> "Value":
        return self._made(self.builder.select(self.raw, if_true.raw, if_true.like(if_false).raw))

    def at_least(self, least: "Value | int") -> "Value":
        return (self > least).choose(self, least)

    def at_most(self, most: "Value | int") -> "Value":
        return (self < most).choose(self, most)

    def words(self) -> "Value":
        """A vector's bits, in lanes of 64."""
        assert self.lanes is not None
        lanes = self.bits * self.lanes // 64
        return self._made(self.builder.bitcast(self.raw, type_of(64, lanes)))

    def flags(self) -> "Value":
        """A comparison of vectors, as a number with a bit for each lane."""
        assert self.lanes is not None
        bits = self.builder.bitcast(self.raw, type_of(self.lanes))
        return self._made(self.builder.zext(bits, type_of(64)))

    def followed_by(self, other: "Value", first: int) -> "Value":
        """A vector's worth of the two end to end, from the lane `first`."""
        assert self.lanes is not None
        lanes = type_of(32, self.lanes)(list(range(first, first + self.lanes)))
        return self._made(self.builder.shuffle_vector(self.raw, other.raw, lanes))

    def ones(self) -> "Value":
        """How many bits are set, in each lane."""
        return self.intrinsic(f"ctpop.{self._type_name}", self.raw.type)

    def total(self) -> "Value":
        """Of all the lanes."""
        if self.lanes is None:
            return self
        return self.intrinsic(f"vector.reduce.add.{self._type_name}", type_of(self.bits))

    def intrinsic(self, name: str, result: Any, *others: Any) -> "Value":
        """One of LLVM's own functions, of this value and any other raw ones."""
        arguments = [self.raw, *others]
        signature = ir.FunctionType(result, [each.type for each in arguments])
        function = self.builder.module.declare_intrinsic(f"llvm.{name}", fnty=signature)
        return self._made(self.builder.call(function, arguments))

    @property
    def _type_name(self) -> str:
        return f"v{self.lanes}i{self.bits}" if self.lanes else f"i{self.bits}"

    def _made(self, raw: Any) -> "Value":
        return Value(self.builder, raw)
