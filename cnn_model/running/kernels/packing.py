"""A binary plane at 64 cells to a word.

A line is 64 columns wide, with the leftmost in bit 0, and has a word for each row. So a vector is a
compact block of cells. Bits beyond the last column are zero.
"""

import numpy as np
from numpy.typing import NDArray

Words = NDArray[np.int64]  # by line, then by row


def pack(cells: NDArray[np.bool_]) -> Words:
    height, width = cells.shape
    rows = np.zeros((height, -(-width // 64) * 8), np.uint8)
    rows[:, : -(-width // 8)] = np.packbits(cells, axis=1, bitorder="little")
    return rows.view("<i8").T


def unpack(words: Words, width: int) -> NDArray[np.uint8]:
    rows = np.ascontiguousarray(words.T, "<i8").view(np.uint8)
    return np.unpackbits(rows, axis=1, count=width, bitorder="little")


def first_cell(words: Words) -> tuple[int, int]:
    """The row and column of one that is set."""
    row, line = divmod(int(np.argmax(words.T != 0)), len(words))
    word = int(words[line, row])
    return row, 64 * line + (word & -word).bit_length() - 1
