"""How planes lie in memory: as lines of elements, inside a margin that holds the boundary."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

from cnn_model.running.kernels.code import Code
from cnn_model.running.kernels.pages import zeroed
from cnn_model.running.kernels.values import Value

Array = NDArray[Any]

SIZES = ("lines", "length", "pitch", "plane_size", "origin")  # a kernel's parameters
_VECTOR_BITS = 512  # LLVM splits a vector that is too wide for the processor


@dataclass(frozen=True)
class Layout:
    """A line is whole vectors, with one more at either end that has the margin in it."""

    lines: int
    length: int
    margin: int
    lanes: int

    @classmethod
    def of(cls, shape: tuple[int, ...], margin: int, bits: int) -> "Layout":
        """The shortest lines get short vectors, or nearly all the memory would be padding."""
        lines, length = shape
        return cls(lines, length, margin, _VECTOR_BITS // bits if length > 4 else 4)

    def whole_vectors(self, elements: int) -> int:
        return -(-elements // self.lanes) * self.lanes

    @property
    def sizes(self) -> dict[str, int]:
        pitch = self._pitch
        plane_size = (self.lines + 2 * self.margin) * pitch
        origin = self.margin * pitch + self.lanes  # the index of the first element of the board
        return dict(zip(SIZES, (self.lines, self.length, pitch, plane_size, origin), strict=True))

    def blank(self, planes: int, bits: int, skew: int = 0) -> Array:
        """It starts `skew` bytes into its memory."""
        shape = planes, self.lines + 2 * self.margin, self._pitch
        return zeroed(skew + math.prod(shape) * bits // 8)[skew:].view(f"int{bits}").reshape(shape)

    def inside(self, stack: Array) -> Array:
        return stack[:, self.margin :, self.lanes :][:, : self.lines, : self.length]

    def stacked(self, planes: Sequence[Array], bits: int, boundary: int | str) -> Array:
        stack = self.blank(len(planes), bits)
        for place, plane in zip(self.inside(stack), planes, strict=True):
            place[:] = plane
        bordered = stack[..., self.lanes - self.margin :]
        for axis, size in ((1, self.lines), (2, self.length)):
            along = bordered.swapaxes(0, axis)
            for beyond in (*range(-self.margin, 0), *range(size, size + self.margin)):
                source = beyond % size if boundary == "wrap" else min(max(beyond, 0), size - 1)
                repeated = along[self.margin + source]
                along[self.margin + beyond] = repeated if isinstance(boundary, str) else boundary
        return stack

    @property
    def _pitch(self) -> int:
        return self.whole_vectors(self.length) + 2 * self.lanes


@dataclass(frozen=True)
class Place:
    """A vector of a line, in code that is being written. It is the same in every stack."""

    code: Code
    lanes: int
    line: Value
    start: Value

    def line_index(self, plane: int, across: int = 0) -> Value:
        """That of the first element of this line, or of one nearby."""
        code = self.code
        return code["origin"] + code["plane_size"] * plane + code["pitch"] * (self.line + across)

    def load(self, stack: Value, bits: int, plane: int, across: int = 0, along: int = 0) -> Value:
        line = stack + self.line_index(plane, across) * (bits // 8)
        return self.code.load(line, self.start + along, bits, self.lanes)

    def store(self, stack: Value, plane: int, vector: Value) -> None:
        line = stack + self.line_index(plane) * (vector.bits // 8)
        self.code.store(line, self.start, vector)
