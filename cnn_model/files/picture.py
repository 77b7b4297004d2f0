"""Boards as 8-bit grey pictures, in which black is +1."""

from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from cnn_model.board import Board


def greys(board: Board) -> NDArray[np.uint8]:
    """0 for +1 and 255 for -1. The value 0, which is not alive, rounds to the lighter side."""
    return np.rint((1 - board.values) * 127.5).astype(np.uint8)


def write_png(file: BinaryIO, board: Board) -> None:
    """One pixel to a cell, since the picture is data too."""
    Image.fromarray(greys(board)).save(file, "PNG")
