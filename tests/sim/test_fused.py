from dataclasses import replace

import numpy as np
import pytest

from cnn_hdl import Array
from cnn_model import InputError, Network, Template, load_template
from cnn_sim import verify
from library_cases import library_case
from support import BOUNDARIES, count_neighbours, life, neighbourhood_strip, random_cells


def fused(network, cells, **how):
    height, width = np.shape(cells)
    return verify(Array(network, width=width, height=height, fuse=True), cells, **how)


@pytest.mark.parametrize("margin", [0, 1])
def test_all_512_neighbourhoods_in_both_cells_of_a_pair(margin):
    cells = np.pad(neighbourhood_strip(), ((0, 0), (margin, 0)))
    assert np.array_equal(fused(life(), cells, generations=1).board.alive, count_neighbours(cells))


@pytest.mark.parametrize("boundary", BOUNDARIES)
@pytest.mark.parametrize("size", [(1, 1), (2, 3), (7, 5)])
def test_every_boundary_and_odd_widths(boundary, size):
    cells = random_cells(*size, seed=2, density=0.6)
    report = fused(life(boundary=boundary), cells, generations=3)
    assert np.array_equal(report.board.alive, count_neighbours(cells, 3, boundary))
    assert (report.steps, len(report.population)) == (6, 4)


@pytest.mark.parametrize(
    ("rule", "birth", "survival"), [("B2/S", (2,), ()), ("B0/S8", (0,), (8,)), ("B/S", (), ())]
)
def test_other_rules(rule, birth, survival):
    cells = random_cells(9, 8, density=0.3)
    report = fused(Network(load_template(rule)), cells, generations=2)
    assert np.array_equal(report.board.alive, count_neighbours(cells, 2, "dead", birth, survival))


def test_a_binary_function_that_is_not_life_like():
    template = load_template("life")
    lopsided = replace(template, A=[["a", "a", 0], ["a", "b", "a"], [0, "a", "a"]], rule=None)
    assert fused(Network(lopsided), random_cells(7, 6, density=0.6), generations=3).match


def test_a_binary_template_with_an_input():
    picture, _ = library_case("fill-holes", 7, 6)
    assert fused(Network(load_template("fill-holes")), picture).match


@pytest.mark.parametrize(
    ("template", "reason"),
    [
        (load_template("diffuse"), "grey pictures"),
        (load_template("edge"), "starts at 0"),
        (load_template("connected-components"), "does not decide"),
        (Template(B=[[0.5]], input="binary"), "leave a cell grey"),
    ],
)
def test_what_cannot_be_fused_gets_the_reason(template, reason):
    with pytest.raises(InputError, match=reason):
        Array(Network(template), width=4, height=4, fuse=True)


def test_half_a_generation_is_refused():
    with pytest.raises(InputError, match="2 steps at a time"):
        fused(life(), random_cells(4, 4), steps=3)
