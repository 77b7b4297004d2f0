"""R's boards. The literals were printed by R 4.2.2."""

import tracemalloc

import numpy as np
import pytest

from cnn_model import InputError, random_board
from support import DATA, read_cells


@pytest.mark.parametrize(
    ("density", "seed", "rows"),
    [
        (0, 1, "0000000 0000000 0000000"),
        (0.2, 42, "1100110 1000010 0000001"),
        (0.5, 0, "1111011 0110100 0010011"),
        (0.5001, 0, "0000100 1001011 1101100"),
        (0.5, -5, "1101101 0101100 0000001"),
        (0.7, 2**31 - 1, "1010111 0011101 1111101"),
        (1, 1, "1111111 1111111 1111111"),
    ],
)
def test_as_r_prints_them(density, seed, rows):
    alive = random_board((7, 3), density, seed=seed, rng="r").alive
    assert alive.tolist() == [[cell == "1" for cell in row] for row in rows.split()]


def test_the_reference_board():
    alive = random_board((100, 100), 0.2, seed=1, rng="r").alive
    assert np.array_equal(alive, read_cells(DATA / "reference" / "start-100.cells"))


def test_a_large_board_takes_a_few_bytes_a_cell_and_goes_on_from_a_small_one():
    tracemalloc.start()
    board = random_board((8000, 1000), 0.2, seed=1, rng="r")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 5 * board.levels.size
    assert board.alive[:, :1000].sum() == 199_855  # the reference's 1000x1000 board


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"rng": "R"}, "numpy, r"),
        ({"rng": "r", "seed": 2**31}, "seed for R"),
        ({"seed": -1}, "0 or"),
    ],
)
def test_refusals(options, words):
    with pytest.raises(InputError, match=words):
        random_board((3, 3), 0.5, **options)
