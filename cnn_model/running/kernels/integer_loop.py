"""The loop of an integer kernel. Planes are int16, with a margin that holds the boundary."""

from typing import Any

import numpy as np
from numba import njit
from numpy.typing import NDArray

from cnn_model.running.kernels.caching import compiled

Array = NDArray[Any]
CONSTANT, WRAP = 0, 1

next_row: Any = None  # written for each network, and added below this loop


@njit(inline="always")
def _source(place: int, size: int, border: int) -> int:
    """The row or column that one beyond the edge repeats."""
    return place % size if border == WRAP else min(max(place, 0), size - 1)


@compiled
def sweeps(
    old: Array, new: Array, first: int, stop: int, shrink: int, fixed: Any, alive: Array
) -> None:
    """Step the rows from `first` to `stop`, once for each element of `alive`."""
    held, drives, tables, margin, border = fixed
    height, width = old.shape[1] - 2 * margin, old.shape[2] - 2 * margin
    planes_to_mend = 0 if border == CONSTANT else len(new)  # a constant margin stays as it is
    for sweep in range(len(alive)):
        for row in range(first, stop):
            alive[sweep] += next_row(old, new, held, drives, tables, row, width)
            for plane in range(planes_to_mend):
                line = new[plane, margin + row]
                for n in range(margin):
                    for col in (-1 - n, width + n):
                        line[margin + col] = line[margin + _source(col, width, border)]
        for plane in range(planes_to_mend):
            for n in range(margin):
                for row in (-1 - n, height + n):
                    source = _source(row, height, border)
                    if first <= source < stop:
                        for col in range(new.shape[2]):
                            new[plane, margin + row, col] = new[plane, margin + source, col]
        old, new, first, stop = new, old, first + shrink, stop - shrink


i16, i32, i64 = np.int16, np.int32, np.int64  # for the code below
