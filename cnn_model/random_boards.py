"""Random boards that are the same on every machine."""

import numpy as np

from cnn_model.board import Board, as_board, check_size
from cnn_model.errors import InputError
from cnn_model.fixed import whole

_CHUNK = 1 << 20  # draws at a time, since each takes eight times the memory of a cell


def random_board(size: tuple[int, int], density: float, *, seed: int = 0) -> Board:
    """`numpy.random.default_rng(seed).random((height, width)) < density`"""
    width, height = check_size(*size)
    if not 0 <= density <= 1:
        raise InputError(f"the density must be between 0 and 1, not {density}")
    generator = np.random.default_rng(whole(seed, "the seed", 0))
    alive = np.empty(width * height, bool)
    for start in range(0, alive.size, _CHUNK):
        part = alive[start : start + _CHUNK]
        part[:] = generator.random(part.size) < density
    return as_board(alive.reshape(height, width))
