import tracemalloc

import numpy as np
import pytest

from cnn_model.errors import DtcnnWarning, InputError

pytestmark = pytest.mark.filterwarnings("error")

DOT = "x = 1, y = 1\no!"


def live(board):
    return [(col, row) for row, col in np.argwhere(board.alive).tolist()]


@pytest.mark.parametrize(
    ("text", "placement", "size", "cell"),
    [
        ("x = 3, y = 3\no!", {"size": (8, 7)}, (8, 7), (3, 2)),  # (W - w) // 2 would be column 2
        ("x = 2, y = 2\no!", {"size": (7, 8)}, (7, 8), (2, 3)),
        ("O..\n...", {"size": (8, 8)}, (8, 8), (3, 3)),
        ("#CXRLE Pos=-4,2 Gen=7\n" + DOT, {"size": (8, 6)}, (8, 6), (0, 5)),
        ("#CXRLE Pos=-4,2\n" + DOT, {"size": (8, 6), "at": (7, 0)}, (8, 6), (7, 0)),
        ("#CXRLE Pos=1,-1\nx = 1, y = 1, rule = B3/S23:T6,4\no!", {}, (6, 4), (4, 1)),
        ("x = 1, y = 1, rule = B3/S23:t10\no!", {}, (10, 10), (5, 5)),
        ("x = 1, y = 1, rule = B3/S23:P9,9\no!", {"size": (3, 2)}, (3, 2), (1, 1)),
        ("x = 1, y = 1, rule = B3/S23:T0,68\no!", {"size": (4, 68)}, (4, 68), (2, 34)),
    ],
)
def test_where_the_box_goes(read, text, placement, size, cell):
    board = read(text, **placement)
    assert (board.size, live(board)) == (size, [cell])


# Each corner is where bgolly 3.3 puts the glider's, seen in the macrocell file that it writes.
@pytest.mark.parametrize(
    ("header", "col", "row"),
    [
        ("x = 3, y = 3, rule = B3/S23:T10,8", 4, 3),
        ("x = 0, y = 0, rule = B3/S23:T10,8", 0, 0),
        ("x = 0, y = 3, rule = B3/S23:T10,8", 0, 0),
        ("x = 3, y = 0, rule = B3/S23:P9,7", 0, 0),
        ("x = 1, y = 1, rule = B3/S23:T10,8", 5, 4),
        ("x = 1, y = 1, rule = B3/S23:P9,7", 4, 3),
        ("x = 5, y = 1, rule = B3/S23:T10,8", 3, 4),
        ("#r B3/S23:T10,8", 5, 4),
        ("#CXRLE Pos=1,1\nx = 0, y = 0, rule = B3/S23:T10,8", 6, 5),
    ],
)
def test_an_untrue_header_on_a_bounded_grid_is_placed_as_in_golly(read, header, col, row):
    glider = [(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)]
    assert live(read(f"{header}\nbo$2bo$3o!")) == [(col + x, row + y) for x, y in glider]


def test_cells_that_golly_would_put_off_the_grid_are_centred(read):
    with pytest.warns(DtcnnWarning, match="centred"):
        assert live(read("x = 1, y = 1, rule = B3/S23:T4,1\no2bo!")) == [(0, 0), (3, 0)]


@pytest.mark.parametrize(
    ("text", "at", "size", "cells"),
    [
        ("#CXRLE Pos=3,3\nx = 3, y = 2\no!", None, (35, 34), [(16, 16)]),
        ("O", (1, 2), (33, 33), [(1, 2)]),
        ("x = 0, y = 0\n!", None, (32, 32), []),
    ],
)
def test_the_margin_is_reported(read, text, at, size, cells):
    with pytest.warns(DtcnnWarning, match=f"16 cells.*{size[0]}x{size[1]}"):
        board = read(text, at=at)
    assert (board.size, live(board)) == (size, cells)


@pytest.mark.parametrize("position", ["4,0", "0,-4", "1" + "0" * 30 + ",0"])
def test_a_position_off_the_board_gives_way_to_the_middle(read, position):
    with pytest.warns(DtcnnWarning, match="centred"):
        assert live(read(f"#CXRLE Pos={position}\n{DOT}", size=(8, 6))) == [(4, 3)]


@pytest.mark.parametrize(
    ("text", "placement", "message"),
    [
        ("3o!", {"size": (2, 5)}, "3x1 pattern does not fit a 2x5 board; give --size 3x5"),
        ("3o!", {"size": (5, 5), "at": (3, 5)}, "at 3,5 does not fit.*--size 6x6"),
        ("x = 9, y = 1\no!", {"size": (5, 5)}, "does not fit"),
        ("x = 1, y = 1, rule = B3/S23:T2,2\n3o!", {}, "does not fit"),
        ("x = 1, y = 1, rule = B3/S23:T0,68\no!", {}, "unbounded.*--size"),
        (DOT, {"size": (5, 5), "at": (-1, 0)}, "0 or more"),
        (DOT, {"size": (0, 5)}, "width"),
    ],
)
def test_nothing_is_clipped(read, text, placement, message):
    with pytest.raises(InputError, match=message):
        read(text, **placement)


@pytest.mark.parametrize(
    ("text", "size"),
    [
        ("x = 99999, y = 99999\no!", None),
        ("16000$16000o!", (8, 8)),
        ("999999999o999999999$o!", None),
        ("O" * 20000 + "\nO" * 20000, None),
        ("x = 1, y = 1, rule = B3/S23:T99999\no!", None),
        (DOT, (16385, 16384)),
    ],
    ids=range(6),
)
def test_huge_boards_are_refused_before_they_are_allocated(read, text, size):
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match=r"2\^28|does not fit"):
            read(text, size=size)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < 10 * 2**20
