from fractions import Fraction

import numpy as np
import pytest

from cnn_model import (
    Board,
    DtcnnWarning,
    InputError,
    Network,
    Template,
    load_template,
    random_board,
    read_board,
)
from cnn_model.analysis.reach import reach
from cnn_model.language.functions import Piece, Pieces
from cnn_model.network import system_of
from exact import exact_run
from random_templates import random_case
from support import life, network_of, random_cells

BLOCK = np.pad(np.ones((2, 2), bool), 2)
BLINKER = np.pad(np.ones((1, 3), bool), 2)


@pytest.mark.filterwarnings("ignore::cnn_model.DtcnnWarning")
@pytest.mark.parametrize("seed", range(300))
def test_random_templates_agree_with_exact_fractions_and_stay_within_reach(seed):
    case = random_case(seed)
    network = network_of(case)
    reachable = reach(system_of(network)).values["y"]
    for steps, expected in enumerate(exact_run(case, 4)):
        result = network.run(case.picture, steps=steps, initial=case.second)
        assert (result.values * 2**case.signal_frac).tolist() == expected
        assert np.isin(expected, reachable).all()


def test_life_reaches_twenty_values():
    assert len(reach(system_of(life())).values["y"]) == 20


def test_the_first_entry_of_a_weighs_the_neighbour_up_and_to_the_left():
    cells = np.zeros((3, 3), bool)
    cells[0, 0] = True
    result = Network(Template(A=[[1, 0, 0], [0, 0, 0], [0, 0, 0]])).run(cells, steps=1)
    assert np.argwhere(result.alive).tolist() == [[1, 1]]


@pytest.mark.parametrize(
    ("rounding", "halved"),
    [("nearest", [-2, 0, 0, 2]), ("half-up", [-1, 0, 1, 2]), ("floor", [-2, -1, 0, 1])],
)
def test_ties(rounding, halved):
    picture = np.array([[-3, -1, 1, 3]]) / 128
    result = Network(Template(A=[[0.5]]), rounding=rounding).run(picture, steps=1)
    assert (result.values * 128).tolist() == [halved]


def test_a_pictures_ties_go_away_from_zero():
    picture = np.array([[-0.25, 0.25, np.nextafter(0.25, 0)]])
    result = Network(Template(), signal_frac=1).run(picture, steps=0)
    assert result.values.tolist() == [[-0.5, 0.5, 0]]


def test_a_run_with_no_length_stops_at_the_first_generation_that_settles():
    result = life().run(BLOCK)
    assert (result.steps, result.settled, result.population) == (2, True, [4, 4])


def test_a_run_with_no_length_stops_at_a_cycle():
    result = life().run(BLINKER)
    assert (result.steps, result.settled, result.period) == (4, False, 2)


def test_a_given_length_runs_in_full():
    result = life().run(BLOCK, steps=7)
    assert (result.steps, result.settled, result.population) == (7, True, [4] * 4)
    assert not result.is_binary


def test_a_rule_gives_up_after_1000_generations():
    glider = np.pad(np.array([[0, 1, 0], [0, 0, 1], [1, 1, 1]]), 8)
    with pytest.warns(DtcnnWarning, match="1000 generations"):
        assert life(boundary="wrap").run(glider).steps == 2000


def test_frames_are_whole_generations_and_then_the_last_step():
    frames = list(life().frames(BLINKER, steps=5))
    expected = [life().run(BLINKER, steps=steps).values for steps in (0, 2, 4, 5)]
    assert np.array_equal([frame.values for frame in frames], expected)


def test_a_binary_template_thresholds_before_quantising():
    with pytest.warns(DtcnnWarning, match="above 0"):
        assert life().run([[0.001, -0.001, 0.0]], steps=0).values.tolist() == [[1, -1, -1]]


def test_a_grey_template_warns_of_floats_that_look_like_booleans():
    with pytest.warns(DtcnnWarning, match="mid-grey"):
        Network(Template()).run([[0.0, 1.0]], steps=0)


@pytest.mark.parametrize("from_file", [False, True])
@pytest.mark.parametrize(("cells", "values"), [([[0, 0]], [[-1, -1]]), ([[0, 1]], [[-1, 1]])])
def test_a_grey_template_warns_of_uint8_that_may_be_black(tmp_path, from_file, cells, values):
    picture = np.uint8(cells)
    if from_file:
        np.save(tmp_path / "black.npy", picture)
        picture = read_board(tmp_path / "black.npy")
    with pytest.warns(DtcnnWarning, match="uint8.*0 is read as white"):
        assert Network(Template()).run(picture, steps=0).values.tolist() == values


@pytest.mark.filterwarnings("error")
def test_arrays_with_one_meaning_give_no_warning():
    grey = Network(Template())
    assert grey.run(np.uint8([[0, 255]]), steps=0).values.tolist() == [[1, -1]]
    assert grey.run([[0, 0]], steps=0).values.tolist() == [[-1, -1]]
    assert life().run(np.uint8([[0, 0]]), steps=0).values.tolist() == [[-1, -1]]


def test_a_board_that_names_another_boundary_is_pointed_out():
    with pytest.warns(DtcnnWarning, match="boundary is wrap"):
        life().run(Board(np.ones((2, 2), np.int8), boundary="wrap"), steps=0)


def test_a_piece_between_two_codes_is_pointed_out():
    tenth = Fraction(1, 10)
    template = Template(A=[["g"]], functions={"g": Pieces((Piece(tenth, tenth, Fraction(1)),))})
    with pytest.warns(DtcnnWarning, match=r"at 0\.1"):
        Network(template)


@pytest.mark.parametrize(
    ("attempt", "cause"),
    [
        (lambda: life(signal_frac=15), "1 to 14"),
        (lambda: life(signal_frac=7.0), "whole number"),
        (lambda: life(weight_frac=-1), "0 to 16"),
        (lambda: life(time_step=0.3), "time step"),
        (lambda: life(boundary="torus"), "wrap"),
        (lambda: life(bias=129), "128"),
        (lambda: life().run(BLOCK, steps=1, generations=1), "not both"),
        (lambda: life().run(BLOCK, generations=-1), "0 or more"),
        (lambda: life().run(BLOCK, generations=10**8 + 1), r"limit of 10\^8"),
        (lambda: life().run("block.rle"), "read_board"),
        (lambda: life().run([[0, 1], [1]]), "equally long"),
        (lambda: life().run(BLOCK, initial=BLINKER), "7x5"),
        (lambda: life().run([[np.nan]]), "floats"),
        (lambda: life().run([[0, 2]]), "integers"),
        (lambda: life(initial="second").run(BLOCK), "--initial"),
    ],
)
def test_refusals(attempt, cause):
    with pytest.raises(InputError, match=cause):
        attempt()


def test_a_b0_rule_differs_from_golly_as_the_manual_says():
    """The populations are bgolly 3.3's, for a glider on an 8x8 torus."""
    glider = np.pad(np.array([[0, 1, 0], [0, 0, 1], [1, 1, 1]], bool), (2, 3))
    strobing = Network(load_template("B03/S23"), boundary="wrap").run(glider, generations=4)
    assert strobing.population == [5, 64 - 17, 6, 64 - 24, 10]
    anti_life = Network(load_template("B0123478/S01234678"), boundary="wrap")
    assert anti_life.run(~glider, generations=2).population == [64 - 5] * 3


def test_random_boards_are_numpys():
    assert np.array_equal(random_board((1500, 900), 0.4, seed=3).alive, random_cells(1500, 900, 3))
