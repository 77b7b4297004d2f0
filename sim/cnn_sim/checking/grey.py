"""The user's 8-bit grey pixels, from 0 for black to 255 for white."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from cnn_model import Board, InputError
from cnn_model.board import as_board
from cnn_model.running.start import Picture


def as_pixels(cells: NDArray[Any], what: str) -> NDArray[np.uint8]:
    if cells.dtype.kind not in "iu":
        raise InputError(f"{what} must hold integer pixels, not {cells.dtype}")
    if cells.size and not 0 <= cells.min() <= cells.max() <= 255:
        raise InputError(
            f"grey8 pixels run from 0 to 255, but {what} runs from {cells.min()} to {cells.max()}"
        )
    return cells.astype(np.uint8)


def pixels_in(picture: Picture | None, what: str) -> NDArray[np.uint8] | None:
    """Integers of any type are pixels, even if all are 0 or 1. Other pictures have none."""
    if picture is None or isinstance(picture, Board) or hasattr(picture, "getbands"):
        return None  # `as_board` refuses a Pillow image, whose integers may index a palette
    cells = Board(picture).levels  # type: ignore[arg-type]  # refuses rows of unequal length
    return as_pixels(cells, what) if cells.dtype.kind in "iu" else None


def grey_board(picture: Picture | None, what: str) -> Picture | None:
    pixels = pixels_in(picture, what)
    return picture if pixels is None else as_board(Board(255 - 2 * pixels.astype(np.int16), 255))
