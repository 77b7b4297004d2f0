"""A picture that passes from call to call: as codes, or packed 64 cells to a word.

Each form is made from the other only when it is asked for, so a run of binary calls never unpacks.
A packed row has cell n in bit n + 1, and zeros where the boundary will go on either side.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cnn_model.fixed import Codes

Words = NDArray[np.uint64]


class Grid(NamedTuple):
    """What all the pictures of a run share."""

    height: int
    width: int
    one: int

    def pack(self, alive: NDArray[np.bool_]) -> Words:
        bits = np.zeros((len(alive), (self.width + 2 + 63) // 64 * 64), bool)
        bits[:, 1 : self.width + 1] = alive
        return np.packbits(bits, axis=1, bitorder="little").view("<u8")

    def filled(self, alive: bool) -> Words:
        return np.repeat(self.pack(np.full((1, self.width), alive)), self.height, axis=0)


class Cells:
    """It never changes. `code` is not None if it was made as that code everywhere."""

    code: int | None = None

    def __init__(self, grid: Grid, codes: Codes) -> None:
        self.grid, self._codes = grid, codes

    @property
    def codes(self) -> Codes:
        return self._codes

    @cached_property
    def words(self) -> Words:
        """Which cells are above 0."""
        return self.grid.pack(self.codes > 0)

    @cached_property
    def is_binary(self) -> bool:
        return bool((np.abs(self.codes) == self.grid.one).all())

    @property
    def binary_codes(self) -> Codes:
        one = np.int16(self.grid.one)
        return np.where(self.codes > 0, one, -one)

    @property
    def memory(self) -> NDArray[np.generic]:
        """In whichever form is at hand."""
        return np.ascontiguousarray(self.codes, np.int16)

    def any(self) -> bool:
        return bool(self.codes.max() > 0)

    def same_as(self, other: "Cells") -> bool:
        return np.array_equal(self.codes, other.codes)


class FlatCells(Cells):
    def __init__(self, grid: Grid, code: int) -> None:
        self.grid, self.code, self.is_binary = grid, code, abs(code) == grid.one

    @cached_property
    def codes(self) -> Codes:
        return np.full((self.grid.height, self.grid.width), self.code, np.int16)

    @cached_property
    def words(self) -> Words:
        return self.grid.filled(self.code is not None and self.code > 0)


class PackedCells(Cells):
    def __init__(self, grid: Grid, words: Words) -> None:
        self.grid, self.words, self.is_binary = grid, words, True

    @cached_property
    def codes(self) -> Codes:
        bits = np.unpackbits(self.words.view(np.uint8), axis=1, bitorder="little")
        codes = np.multiply(bits[:, 1 : self.grid.width + 1], 2, dtype=np.int16)
        codes -= 1
        codes *= self.grid.one
        return codes

    @property
    def binary_codes(self) -> Codes:
        return self.codes

    @property
    def memory(self) -> Words:
        return self.words

    def any(self) -> bool:
        return bool(self.words.any())

    def same_as(self, other: Cells) -> bool:
        return other.is_binary and np.array_equal(self.words, other.words)
