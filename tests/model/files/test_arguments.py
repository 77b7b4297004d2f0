"""An argument of the wrong type works, or is refused with an InputError that says what to give."""

import os

import numpy as np
import pytest

from cnn_model import Board, InputError
from cnn_model.files import check_writable, draw_board, read_board, write_animation, write_board

DOT = [[True]]


@pytest.mark.parametrize("name", ["size", "at"])
@pytest.mark.parametrize(
    "value", ["80x48", "48", b"48", 8, 8.0, (), (8,), (8, 8, 8), {8, 9}, np.array(8), ("8", "8")]
)
def test_a_pair_is_two_whole_numbers(read, name, value):
    with pytest.raises(InputError, match="whole number"):
        read("o!", **{"size": (99, 99), name: value})


@pytest.mark.parametrize("sequence", [list, np.array, iter])
def test_any_sequence_is_a_pair(read, rows, sequence):
    assert rows(read("o!", size=sequence((3, 2)), at=sequence((2, 0)))) == "..O ..."


@pytest.mark.parametrize("path", [None, 3, DOT, "a\0.gif"])
@pytest.mark.parametrize(
    ("function", "rest"),
    [(read_board, ()), (check_writable, ()), (write_board, (DOT,)), (write_animation, ([DOT],))],
)
def test_what_is_no_path(function, rest, path):
    with pytest.raises(InputError, match="path"):
        function(path, *rest)


def test_a_path_may_be_bytes_and_a_board_may_be_made_of_lists(tmp_path, rows):
    path = os.fsencode(tmp_path / "board.png")
    write_board(path, Board([[1, -1]]))
    assert rows(read_board(path)) == "O."


@pytest.mark.parametrize(
    "board", [None, 3, "glider.rle", [[0, 1], [1]], [["O"]], {}, Board([1]), Board([["O"]])]
)
def test_what_is_no_board(tmp_path, board):
    with pytest.raises(InputError, match="a board"):
        write_board(tmp_path / "board.png", board)
    with pytest.raises(InputError, match="a board"):
        write_animation(tmp_path / "board.gif", [DOT, board])
    with pytest.raises(InputError, match="a board"):
        draw_board(board, columns=80)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("frames", [None, 3, Board([[1]]), DOT, np.array(1)])
def test_what_is_no_sequence_of_frames(tmp_path, frames):
    with pytest.raises(InputError, match=r"sequence of boards|rows and columns"):
        write_animation(tmp_path / "board.gif", frames)
