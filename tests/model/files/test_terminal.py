import numpy as np
import pytest

from cnn_model.files import draw_board

GLIDER = [[0, 1, 0], [0, 0, 1], [1, 1, 1]]


def test_two_rows_to_a_line():
    assert draw_board(GLIDER, columns=5) == "┌───┐\n│ ▀▄│\n│▀▀▀│\n└───┘"


def test_ascii_only_beats_colour():
    drawn = draw_board(GLIDER, columns=80, colour=True, ascii_only=True)
    assert drawn == "+---+\n| ',|\n|'''|\n+---+"


def test_greys_are_shades():
    assert draw_board([[-1, -0.5, 0, 0.5, 1]] * 2, columns=80).splitlines()[1] == "│ ░▒▓█│"


def test_colour_draws_plus_one_black():
    lines = draw_board([[1], [0], [0]], columns=80, colour=True).splitlines()
    assert lines[1:3] == ["│\x1b[38;5;16;48;5;231m▀\x1b[0m│", "│\x1b[38;5;231;49m▀\x1b[0m│"]


@pytest.mark.parametrize("columns", [12, 80, 301])
def test_a_wide_board_is_shrunk_and_a_lone_cell_still_shows(columns):
    alive = np.zeros((70, 300), bool)
    alive[69, 299] = True
    drawn = draw_board(alive, columns=columns)
    assert max(map(len, drawn.splitlines())) <= columns
    assert "shrunk" in drawn
    assert drawn.count("░│\n└") == drawn.count("░") == 1
