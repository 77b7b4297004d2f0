"""The loop of a packed kernel.

A row is `pitch` words: the cell beyond its left edge in bit 0, its own cells, the cell beyond its
right edge, and zeros. With a row of boundary above and below and a spare word at each end, the
board is one flat array, so that the loops run over many rows at once and vectorise.
"""

from typing import Any

import numpy as np
from numba import njit
from numba.extending import intrinsic
from numpy.typing import NDArray

from cnn_model.running.kernels.caching import compiled

Array = NDArray[Any]
CONSTANT, WRAP = 0, 1
ZERO, ONE, TOP = np.uint64(0), np.uint64(1), np.uint64(63)

next_strip: Any = None  # written for each network, and added below this loop


@intrinsic
def popcount(_: Any, word: Any) -> Any:
    return word(word), lambda _context, builder, _signature, arguments: builder.ctpop(arguments[0])


@njit(inline="always")
def west(words: Array, n: int) -> Any:
    """The left neighbours of the cells in words[n + 1]."""
    return words[n + 1] << ONE | words[n] >> TOP


@njit(inline="always")
def east(words: Array, n: int) -> Any:
    return words[n + 1] >> ONE | words[n + 2] << TOP


@njit(inline="always")
def add_bits(a: Any, b: Any, c: Any) -> tuple[Any, Any]:
    """A full adder on 64 cells at once."""
    return a ^ b ^ c, a & b | (a ^ b) & c


@compiled
def sweeps(
    old: Array, new: Array, first: int, stop: int, shrink: int, fixed: Any, alive: Array
) -> None:
    """Take the rows from `first` to `stop` one generation on, for each element of `alive`."""
    classes, inside, pitch, width, height, border, constant = fixed
    rows = len(inside) // pitch  # in a strip, whose row sums stay in the nearest cache
    sums = np.empty((2, len(inside) + 2 * pitch), np.uint64)
    left, right = (width, 1) if border == WRAP else (1, width)  # the bits that the edges repeat
    left_word, left_bit = np.uint64(left // 64), np.uint64(left % 64)
    right_word, right_bit = np.uint64(right // 64), np.uint64(right % 64)
    edge_word, edge_bit = np.uint64((width + 1) // 64), np.uint64((width + 1) % 64)
    kept, forced = (ZERO, np.uint64(constant)) if border == CONSTANT else (ONE, ZERO)
    for sweep in range(len(alive)):
        for top in range(first, stop, rows):
            count = min(rows, stop - top)
            start = top * pitch
            out = new[start + pitch + 1 :]
            alive[sweep] += next_strip(old, out, classes, sums, inside, start, pitch, count * pitch)
            for row in range(count if kept | forced else 0):
                at = np.uint64(row * pitch)
                beyond_left = out[at + left_word] >> left_bit & kept | forced
                beyond_right = out[at + right_word] >> right_bit & kept | forced
                out[at] |= beyond_left
                out[at + edge_word] |= beyond_right << edge_bit
        above, below = (height - 1, 0) if border == WRAP else (0, height - 1)
        for row, source in ((-1, above), (height, below)):
            if border != CONSTANT and first <= source < stop:
                for word in range(pitch):
                    new[(row + 1) * pitch + 1 + word] = new[(source + 1) * pitch + 1 + word]
        old, new, first, stop = new, old, first + shrink, stop - shrink
