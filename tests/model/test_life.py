import numpy as np
import pytest

from cnn_model import Network, load_template, read_board
from support import (
    BOUNDARIES,
    DATA,
    all_neighbourhoods,
    border_populations,
    count_neighbours,
    life,
    random_cells,
    read_cells,
)

TILES = all_neighbourhoods()


def near_miss(name, **options):
    return Network(load_template(DATA / "templates" / f"life-{name}.toml"), **options)


def computes(network, birth, survival):
    expected = count_neighbours(TILES, birth=birth, survival=survival)
    return np.array_equal(network.run(TILES, generations=1).values, 2.0 * expected - 1)


def test_all_512_neighbourhoods():
    assert computes(life(), (3,), (2, 3))


@pytest.mark.parametrize("boundary", BOUNDARIES)
@pytest.mark.parametrize("size", [(1, 1), (1, 7), (7, 1), (2, 2), (3, 2), (13, 6)])
def test_every_boundary_and_shape(boundary, size):
    for seed in range(8):
        cells = random_cells(*size, seed, 0.5)
        result = life(boundary=boundary).run(cells, generations=3)
        assert np.array_equal(result.values, 2.0 * count_neighbours(cells, 3, boundary) - 1)


def test_the_encoded_codes():
    codes = life().run(TILES, steps=1).values[1::3, 1::3] * 128
    alive = TILES[1::3, 1::3]
    assert np.unique(codes[~alive]).tolist() == [-64, -51, -38, -25, -12, 1, 14, 27, 40]
    assert np.unique(codes[alive]).tolist() == [-58, -44, -32, -18, -6, 8, 20, 34, 46]


def test_trap_exchanged_bases_compute_another_rule():
    assert computes(near_miss("bases-exchanged"), (2, 3), (3,))


def test_trap_a_tight_window_works_at_nine_bits_but_not_at_ten():
    assert computes(near_miss("tight-window"), (3,), (2,))
    assert computes(near_miss("tight-window", signal_frac=9, weight_frac=9), (3,), (2, 3))
    assert not computes(near_miss("tight-window", signal_frac=10, weight_frac=10), (3,), (2, 3))


def test_trap_a_live_border_needs_the_minus_two(tmp_path):
    weak = tmp_path / "weak.toml"
    weak.write_text((DATA / "templates/life.toml").read_text().replace("= -2", "= -1"))
    cells = random_cells(6, 5)
    assert life(boundary=1).run(cells, generations=1).is_binary
    assert not Network(load_template(weak), boundary=1).run(cells, generations=1).is_binary


@pytest.mark.parametrize("boundary", ["wrap", "dead"])
def test_the_border_experiment(boundary):
    start = read_board(DATA / "reference/start-100.cells", size=(100, 100))
    result = life(boundary=boundary).run(start, generations=1000)
    assert result.population == border_populations(f"{boundary}100")
    assert np.array_equal(result.alive, read_cells(DATA / f"reference/final-100-{boundary}.cells"))
