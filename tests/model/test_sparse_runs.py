"""Kernels skip what cannot change, and still equal the plain reference in every count."""

import numpy as np
import pytest

from cnn_model import Network, Template, load_template
from cnn_model.network import first_state, system_of
from cnn_model.running.kernels import FastEngine, stepper
from cnn_model.running.start import Pictures
from random_templates import random_network
from support import BOUNDARIES, life, network_of, random_cells

pytestmark = pytest.mark.filterwarnings("ignore::cnn_model.DtcnnWarning")

GLIDER = np.array([[0, 1, 0], [0, 0, 1], [1, 1, 1]], bool)


@pytest.fixture(autouse=True)
def small_boards_as_large_ones(monkeypatch):
    """They would never be watched in a short run."""
    monkeypatch.setattr(stepper, "_LEAST_PLAIN_SWEEPS", 2)
    monkeypatch.setattr(stepper, "_LEAST_PLAIN_BYTES", 0)


def assert_same(network, picture, threads=(1, 3), **how):
    plain = network.run(picture, engine="reference", **how)
    for each in threads:
        fast = network.run(picture, engine="fast", threads=each, **how)
        assert np.array_equal(fast.levels, plain.levels)
        for key in ("population", "steps", "settled", "period"):
            assert getattr(fast, key) == getattr(plain, key)
    return plain


def shifting(down, right, **keys):
    """Each cell takes the grey of the one that is so far off."""
    radius = max(abs(down), abs(right))
    weights = np.zeros((2 * radius + 1,) * 2)
    weights[radius + down, radius + right] = 1
    return Template(A=weights, input="grey", initial="input", **keys)


@pytest.mark.parametrize("boundary", BOUNDARIES)
@pytest.mark.parametrize("size", [(385, 41), (128, 601)])
def test_gliders_cross_words_segments_and_edges(size, boundary):
    cells = np.zeros(size[::-1], bool)
    cells[-6:-3, -7:-4], cells[4:7, 3:6] = GLIDER, GLIDER.T[::-1]
    cells[11:14, 58:61], cells[17:20, 66:69] = GLIDER[::-1], GLIDER[:, ::-1]
    assert_same(life(boundary=boundary), cells, generations=45)


@pytest.mark.parametrize("boundary", ["wrap", "zero-flux", 0.5])
@pytest.mark.parametrize("place", [(0, 1), (-1, -1), (2, -3), (-3, 3)])
def test_greys_cross_segments_and_edges(place, boundary):
    """The last segment of a row is one cell, so a cell may see right over it."""
    for width in (32 * 9 + 1, 32 * 70 + 1):
        picture = np.full((23, width), 0.5)
        picture[[8, 9, 11, 21], [2, 70, -3, -41]] = -0.25, 1, -1, 0
        assert_same(Network(shifting(*place, boundary=boundary)), picture, steps=24)


@pytest.mark.parametrize("boundary", BOUNDARIES)
@pytest.mark.parametrize("masked", [False, True])
def test_waves_until_they_settle(masked, boundary):
    maze = random_cells(200, 40, density=0.5)
    marks = maze & random_cells(200, 40, seed=1, density=0.002)
    mask = random_cells(200, 40, seed=2, density=0.9) if masked else None
    network = Network(load_template("recall"), boundary=boundary)
    assert assert_same(network, maze, initial=marks, mask=mask).settled


@pytest.mark.parametrize(
    "seed", [*range(4), *(pytest.param(n, marks=pytest.mark.heavy) for n in range(4, 16))]
)
def test_random_networks_that_a_mask_holds_still_but_for_patches(seed):
    case = random_network(seed, size=(260, 24))
    free = np.zeros((24, 260), bool)
    free[:3, :5] = free[-2:, -6:] = free[10:14, 60:68] = True
    assert_same(network_of(case), case.picture, steps=12, **case.pictures | {"mask": free})


@pytest.mark.parametrize("period", [7, 23, 37, 61, 64])
def test_a_run_that_went_past_a_repeat_ends_on_it(period):
    picture = np.zeros((1, period))
    picture[0, :2] = 1, -0.5
    result = assert_same(Network(shifting(0, 1, boundary="wrap")), picture, threads=[1])
    assert (result.period, result.steps) == (period, period)


def test_a_soup_that_calms_down_and_then_blinks():
    cells = np.zeros((70, 200), bool)
    cells[:12, :12] = random_cells(12, 12, seed=3)
    cells[40, 150:153] = True
    assert assert_same(life(), cells).period == 2


@pytest.mark.parametrize("mask", [None, np.ones((200, 640), bool)], ids=["packed", "integer"])
@pytest.mark.parametrize("way", ["advance", "watch"])
def test_cells_far_from_any_change_are_not_visited(way, mask):
    """A mark put behind the engine's back would spread if they were."""
    lines, marks = np.zeros((2, 200, 640), bool)
    lines[[10, 150]], marks[10, 0] = True, True
    network = Network(load_template("recall"), mask=mask is not None)
    engine = FastEngine(
        system_of(network), first_state(network, Pictures(lines, marks, None, mask)), 1
    )
    engine.advance(20)
    for buffer in engine._engine._buffers._arrays[:2]:
        (plane,) = engine._engine._layout.inside(buffer)
        plane[(5, 150) if mask is None else (150, 320)] = 128
    for _ in range(10):
        getattr(engine, way)(1)
    assert (engine.state()["y"] > 0).sum(axis=1)[[10, 150]].tolist() == [31, 1]
