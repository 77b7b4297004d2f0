"""The generated array in Icarus, against answers from outside the model."""

import numpy as np
import pytest

from cnn_hdl import Array
from cnn_model import Network, Template, read_board
from cnn_sim import verify
from exact import exact_run
from random_templates import random_case
from support import (
    BOUNDARIES,
    DATA,
    border_populations,
    count_neighbours,
    life,
    neighbourhood_strip,
    network_of,
    random_cells,
)


def in_icarus(network, cells, **length):
    height, width = np.shape(cells)
    return verify(Array(network, width=width, height=height), cells, **length)


def test_all_512_neighbourhoods():
    cells = neighbourhood_strip()
    assert len({cells[:, c : c + 3].tobytes() for c in range(cells.shape[1] - 2)}) == 512
    report = in_icarus(life(), cells, generations=1)
    assert np.array_equal(report.board.values, 2.0 * count_neighbours(cells) - 1)
    assert (report.compared_at, report.cells_compared) == ("taps", 3 * cells.size)


@pytest.mark.parametrize("boundary", BOUNDARIES)
@pytest.mark.parametrize("size", [(1, 1), (1, 6), (6, 1), (2, 2), (9, 5)])
def test_life_with_every_boundary_and_shape(boundary, size):
    cells = random_cells(*size, seed=2, density=0.6)
    report = in_icarus(life(boundary=boundary), cells, generations=3)
    expected = [count_neighbours(cells, generation, boundary) for generation in range(4)]
    assert np.array_equal(report.board.alive, expected[-1])
    assert report.population == [board.sum() for board in expected]


@pytest.mark.filterwarnings("ignore::cnn_model.DtcnnWarning")
@pytest.mark.parametrize(
    "seed", [*range(12), *(pytest.param(n, marks=pytest.mark.heavy) for n in range(12, 32))]
)
def test_random_templates_agree_with_exact_fractions(seed):
    case = random_case(seed)
    report = in_icarus(network_of(case), case.picture, steps=4, initial=case.second)
    assert (report.board.values * 2**case.signal_frac).tolist() == exact_run(case, 4)[-1]


@pytest.mark.parametrize("boundary", ["dead", "wrap", "zero-flux"])
@pytest.mark.parametrize("height", [2, 3])
def test_rows_whose_neighbours_above_and_below_are_the_same(boundary, height):
    corners = np.zeros((5, 5))
    corners[0, 1] = corners[4, 4] = 1
    template = Template(A=corners, z=1, input="binary", output="sign", boundary=boundary)
    cells, mode = random_cells(5, height), {"dead": "constant", "zero-flux": "edge"}
    padded = np.pad(cells, 2, mode.get(boundary, boundary))
    expected = padded[:height, 1:6] | padded[4:, 4:]
    assert np.array_equal(in_icarus(Network(template), cells, steps=1).board.alive, expected)


@pytest.mark.parametrize("boundary", ["dead", "wrap", "zero-flux", 1])
@pytest.mark.parametrize("size", [(1, 1), (7, 3)])
def test_rows_that_read_only_far_neighbours(boundary, size):
    """Along a constant boundary, such a row has logic whose inputs never change."""
    weights = np.zeros((5, 5))
    weights[0, 0] = weights[0, 4] = weights[1, 3] = 1
    template = Template(A=weights, input="binary", output="sign")
    cells = random_cells(*size, seed=3, density=0.5)
    design = Array(Network(template, boundary=boundary), width=size[0], height=size[1])
    mode = {"wrap": "wrap", "zero-flux": "edge"}.get(boundary)
    padded = np.pad(cells, 2, mode) if mode else np.pad(cells, 2, constant_values=boundary == 1)
    votes = sum(padded[r : r + size[1], c : c + size[0]] * 1 for r, c in np.argwhere(weights))
    assert design.manifest["layout"] == "rows"
    assert np.array_equal(verify(design, cells, steps=1).board.alive, votes >= 2)


def test_the_start_of_the_border_experiment():
    """benchmarks/border_rtl.py runs all of it, with both borders."""
    start = read_board(DATA / "reference/start-100.cells", size=(100, 100))
    report = in_icarus(life(boundary="wrap"), start, generations=10)
    assert report.population == border_populations("wrap100")[:11]
