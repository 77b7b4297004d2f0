"""A picture of cells, each between -1 (dead, white) and +1 (alive, black)."""

import os
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from cnn_model.errors import InputError
from cnn_model.fixed import Codes, whole
from cnn_model.notebook import picture_html, picture_png

MAX_CELLS = 1 << 28
_CELLS_AT_A_TIME = 1 << 15


@dataclass(frozen=True, eq=False)
class Board:
    """Cells worth `levels / full_scale`, and what their file said about them.

    Whole levels keep a picture's values exact and a large board small. NumPy takes a board as
    its `values`.
    """

    levels: NDArray[Any]
    full_scale: int = 1
    rule: str | None = None
    boundary: str | None = None
    # Read as dead and alive from uint8, which could as well have been a black picture.
    _maybe_black: bool = field(default=False, kw_only=True, repr=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "levels", _array(self.levels))

    @property
    def size(self) -> tuple[int, int]:
        """(width, height)"""
        return self.levels.shape[1], self.levels.shape[0]

    @property
    def values(self) -> NDArray[np.float64]:
        """From -1 to +1, with the shape (rows, columns)."""
        return np.true_divide(self.levels, self.full_scale, dtype=np.float64)

    @property
    def alive(self) -> NDArray[np.bool_]:
        """Which cells are above 0."""
        return self.levels > 0

    @property
    def grey_cells(self) -> int:
        """How many cells are neither +1 nor -1."""
        return int(np.count_nonzero(np.abs(self.levels) != self.full_scale))

    @property
    def is_binary(self) -> bool:
        """Whether every cell is +1 or -1."""
        return bool(np.all(np.abs(self.levels) == self.full_scale))

    @property
    def is_zeros_and_ones(self) -> bool:
        """Floats like these were probably meant as dead and alive, but 0.0 is mid-grey."""
        floats = self.levels.dtype.kind == "f"
        return floats and bool(np.all((self.levels == 0) | (self.levels == 1)))

    def codes(self, frac: int) -> Codes:
        """The nearest codes with `frac` fraction bits, ties away from zero."""
        if self.levels.dtype.kind == "i" and (1 << frac) % self.full_scale == 0:
            return np.multiply(self.levels, (1 << frac) // self.full_scale, dtype=np.int16)
        if self.levels.dtype == np.int16 and self.levels.size > _CELLS_AT_A_TIME:
            return self._codes_by_table(frac)
        fraction, code = np.modf(self.values * (1 << frac))
        return (code + np.trunc(2 * fraction)).astype(np.int16)

    def _codes_by_table(self, frac: int) -> Codes:
        """In a large picture it is quicker to convert each level once."""
        most = max(int(self.levels.max()), -int(self.levels.min()))
        table = Board(np.arange(-most, most + 1) / self.full_scale).codes(frac)
        codes = np.empty(self.levels.shape, np.int16)
        rows = len(codes) * _CELLS_AT_A_TIME // codes.size + 1
        for top in range(0, len(codes), rows):
            places = np.add(self.levels[top : top + rows], most, dtype=np.intp)
            table.take(places, out=codes[top : top + rows], mode="clip")
        return codes

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.asarray(self.values, dtype)

    def _repr_png_(self) -> bytes:
        return picture_png(self.levels, self.full_scale)

    def _repr_html_(self) -> str:
        return picture_html(self, self.levels, self.full_scale)


def as_board(cells: Board | ArrayLike) -> Board:
    """Take booleans, integers that are all 0/1 or all -1/+1, a uint8 picture, or floats."""
    if isinstance(cells, str | os.PathLike):
        raise InputError(f"a board is needed, not {cells!r}; read a file with read_board")
    if hasattr(cells, "getbands"):  # NumPy would take a palette's indices, and white for True
        raise InputError(
            "a Pillow image is not a board; read its file with read_board, "
            'or pass numpy.asarray(image.convert("L"))'
        )
    array = cells.levels if isinstance(cells, Board) else _array(cells)
    if array.ndim != 2:
        raise InputError(f"a board needs rows and columns, but the array's shape is {array.shape}")
    check_size(array.shape[1], array.shape[0])
    if array.dtype.kind not in "biuf":
        raise InputError(f"a board holds booleans, integers or floats, not {array.dtype}")
    if isinstance(cells, Board):
        return cells
    if array.dtype.kind == "b":
        levels = np.multiply(array, 2, dtype=np.int8)
        levels -= 1  # in place, as boards can be large
        return Board(levels)
    low, high = array.min(), array.max()
    if array.dtype.kind == "f":
        if not -1 <= low <= high <= 1:
            raise InputError(f"floats must lie in [-1, +1], but these run from {low} to {high}")
        return Board(array)
    if high <= 1 and (low >= 0 or (low == -1 and array.all())):
        return replace(as_board(array > 0), _maybe_black=array.dtype == np.uint8)
    if array.dtype == np.uint8:
        levels = np.multiply(array, -2, dtype=np.int16)
        levels += 255
        return Board(levels, 255)
    raise InputError(
        f"integers must be all 0/1, all -1/+1 or a uint8 picture, but these are {array.dtype} "
        f"from {low} to {high}"
    )


def _array(cells: ArrayLike) -> NDArray[Any]:
    try:
        return np.asarray(cells)
    except ValueError:
        raise InputError("a board's rows must be equally long, and hold only numbers") from None


def check_size(width: int, height: int) -> tuple[int, int]:
    """Call this before allocating a board."""
    width, height = whole(width, "the width", 1), whole(height, "the height", 1)
    if width * height > MAX_CELLS:
        raise InputError(f"{width}x{height} is past the limit of 2^28 cells on a board")
    return width, height
