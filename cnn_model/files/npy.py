"""NumPy's .npy, the one format that holds every value of a board exactly."""

from io import BufferedReader
from tokenize import TokenError
from typing import BinaryIO

import numpy as np
from numpy.lib import format as npy_format

from cnn_model.board import Board, as_board
from cnn_model.errors import InputError
from cnn_model.files.pattern import Pattern

SIGNATURE = rb"\x93NUMPY"


def read(file: BufferedReader, name: str) -> Pattern:
    """Only the header is read here, where `np.load` would allocate whatever it asks for."""
    try:
        if npy_format.read_magic(file) == (1, 0):
            shape, by_columns, dtype = npy_format.read_array_header_1_0(file)
        else:
            shape, by_columns, dtype = npy_format.read_array_header_2_0(file)
    except (ValueError, TypeError, SyntaxError, TokenError):
        raise InputError(f"{name}: the .npy header is damaged; save the array again") from None
    if len(shape) != 2 or min(shape) < 1:
        raise InputError(f"{name}: the array's shape is {shape}; save one of (rows, columns)")
    if dtype.kind not in "biuf":
        raise InputError(f"{name}: the array holds {dtype}; save booleans, integers or floats")
    height, width = shape

    def load() -> Board:
        data = bytearray(width * height * dtype.itemsize)
        if file.readinto(data) < len(data):
            raise InputError("the file is cut short; save the array again")
        cells = np.frombuffer(data, dtype).reshape(shape, order="F" if by_columns else "C")
        return as_board(np.ascontiguousarray(cells, dtype.newbyteorder("=")))

    return Pattern(name, (width, height), load, board_size=(width, height))


def write(file: BinaryIO, board: Board) -> None:
    np.save(file, np.ascontiguousarray(board.values))
