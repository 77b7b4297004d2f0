"""Random boards that are the same on every machine."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from cnn_model.arguments import as_real, as_size, check_choice
from cnn_model.board import Board, as_board, check_size
from cnn_model.errors import InputError
from cnn_model.fixed import whole

RNGS = ("numpy", "r")

_CHUNK = 1 << 20  # draws at a time, since each takes eight times the memory of a cell
_LARGEST_R_SEED = 2**31 - 1

Draw = Callable[[int], NDArray[np.bool_]]  # the next so many cells


def random_board(
    size: tuple[int, int], density: float, *, seed: int = 0, rng: str = "numpy"
) -> Board:
    """`numpy.random.default_rng(seed).random((height, width)) < density`

    With rng="r" it is R's `set.seed(seed)`, then
    `matrix(sample(c(1, 0), width * height, TRUE, c(density, 1 - density)), ncol = width)`.
    """
    width, height = check_size(*as_size(size, "the size"))
    check_draw(density, seed, rng)
    if rng == "r":
        columns = _cells(_r_draw(density, int(seed)), width * height).reshape(width, height)
        return as_board(np.ascontiguousarray(columns.T))
    return as_board(_cells(_numpy_draw(density, int(seed)), width * height).reshape(height, width))


def check_draw(density: float, seed: int, rng: str) -> None:
    check_choice(rng, "the rng", RNGS)
    if not 0 <= as_real(density, "the density") <= 1:
        raise InputError(f"the density must be between 0 and 1, not {density}")
    if rng == "r":
        whole(seed, "a seed for R", -_LARGEST_R_SEED, _LARGEST_R_SEED)
    else:
        whole(seed, "the seed", 0)


def _cells(draw: Draw, count: int) -> NDArray[np.bool_]:
    alive = np.empty(count, bool)
    for start in range(0, count, _CHUNK):
        part = alive[start : start + _CHUNK]
        part[:] = draw(part.size)
    return alive


def _numpy_draw(density: float, seed: int) -> Draw:
    generator = np.random.default_rng(seed)
    return lambda count: generator.random(count) < density


def _r_draw(density: float, seed: int) -> Draw:
    """R gives the low words to the likelier outcome, which at density 0.5 is taken to be dead."""
    twister = _r_twister(seed)
    if density > 0.5:
        return lambda count: twister.random_raw(count) <= int(density * 2**32)
    return lambda count: twister.random_raw(count) > int((1 - density) * 2**32)


def _r_twister(seed: int) -> "np.random.MT19937":
    """`set.seed` fills the Mersenne Twister from a congruential generator, less its first words."""
    words = [seed := (69069 * seed + 1) % 2**32 for _ in range(51 + 624)]
    twister = np.random.MT19937()
    twister.state = {
        "bit_generator": "MT19937",
        "state": {"key": np.array(words[51:], np.uint32), "pos": 624},
    }
    return twister
