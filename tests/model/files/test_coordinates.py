"""Life 1.05, Life 1.06 and macrocell: the formats that give each cell a position."""

import numpy as np
import pytest

from cnn_model.errors import DtcnnWarning, InputError

pytestmark = pytest.mark.filterwarnings("error")

GLIDER = {(0, -1), (1, 0), (-1, 1), (0, 1), (1, 1)}
# What bgolly 3.3 writes for `bo$2bo$3o2$11bo!` at Pos=-5,-2.
FROM_BGOLLY = (
    "[M2] (golly 3.3)\n#R B36/S23:T16,8\n$$$$$....*$.....*$...***$\n$......*$\n4 1 0 0 2\n"
)


def positions(board):
    width, height = board.size
    return {(x - width // 2, y - height // 2) for y, x in np.argwhere(board.alive).tolist()}


def tree(leaf, top_level, children):
    """A macrocell file in which each node is made of the one before it, called n."""
    nodes = [f"{k} {children.replace('n', str(k - 3))}" for k in range(4, top_level + 1)]
    return "\n".join(["[M2]", leaf, *nodes])


@pytest.mark.parametrize(
    ("text", "cells"),
    [
        ("#Life 1.05\n#D x\n#N\n#P -1 -1\n.*\n..*\n***", GLIDER),
        ("#r 23/3\n#P -1 -1\n.*.\n\n..*\n#D x\n***", GLIDER),
        ("#Life 1.05\n#P -1 1\n***\n#P -1 -1\n.*\n..*\n*.*", GLIDER),
        ("#Life 1.05\n#P 3 3\n*\n#P\n.\n.*\n.\n*", {(3, 3), (1, 1), (0, 3)}),
        ("#Life 1.05\n#Pulsar\n*.*", {(0, 0), (2, 0)}),
        ("#Life 1.05\n#P 0 0\n...", set()),
        ("#Life 1.06\n#D x\n#N\n1 1\n  0\t-1\n\n+1 0\n-1 1\n0 1\n0 1", GLIDER),
        ("#Life 1.06\n", set()),
        (FROM_BGOLLY, {(-4, -2), (-3, -1), (-5, 0), (-4, 0), (-3, 0), (6, 2)}),
        (tree("*$", 5, "n 0 0 n"), {(-16, -15), (-8, -7), (0, 1), (8, 9)}),
        ("[M2]\n*$\n$\n4 2 0 0 1", {(0, 1)}),
        ("[M2] (golly 3.3)\n#G 5", set()),
    ],
)
def test_cells_keep_their_positions(read, text, cells):
    assert positions(read(text, size=(41, 40))) == cells


@pytest.mark.parametrize(
    "text",
    [
        "#Life 1.05\n#P 100 -900\n.\n..*..\n.*",
        "#Life 1.06\n1000000000001 5\n1000000000000 6",
        tree("$..*$.*$", 100, "0 n 0 0"),
    ],
    ids=range(3),
)
def test_the_box_is_that_of_the_live_cells(read, rows, text):
    assert rows(read(text, size=(2, 2), at=(0, 0))) == ".O O."


@pytest.mark.parametrize(
    ("text", "rule", "boundary"),
    [
        ("#Life 1.05\n#N\n*", "B3/S23", None),
        ("#Life 1.05\n#Rabbits\n*", "B3/S23", None),
        ("#Life 1.05\n#R 23/36\n*", "B36/S23", None),
        ("#r B234\n#P\n*", "B234/S", None),
        ("#Life 1.06\n#R /2\n0 0", "B2/S", None),
        ("[M2]\n*$", "B3/S23", None),
        (FROM_BGOLLY, "B36/S23", "wrap"),
    ],
)
def test_rules(read, text, rule, boundary):
    board = read(text, size=(20, 20))
    assert (board.rule, board.boundary) == (rule, boundary)


def test_a_few_nodes_fill_a_board(read):
    board = read(tree("*.*.*.*.$.*.*.*.*$" * 4, 11, "n n n n"), size=(2048, 2048), at=(0, 0))
    assert np.array_equal(board.alive, np.tile(np.eye(2, dtype=bool), (1024, 1024)))


def test_a_macrocell_without_its_root_warns(read):
    with pytest.warns(DtcnnWarning, match="cut short"):
        read(FROM_BGOLLY.removesuffix("4 1 0 0 2\n"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("#Life 1.05\n#P 1\n*", ":2: #P needs two"),
        ("#Life 1.05\n#P 0 0\n*\n2*", ":4: '2' is not a Life 1.05 cell"),
        ("#Life 1.05\n#R 345/3/6\n*", ":2: .*Generations"),
        ("#P\n*\n#I glider 3 4", ":3: Xlife"),
        (f"#Life 1.05\n*\n#P {10**12} 0\n*", r"2\^28"),
        ("#Life 1.06\n0 0\n1 2 3\n4", ":3: .*two whole numbers"),
        ("#Life 1.06\n#D\n0.5 0", ":3: .*two whole numbers"),
        ("#Life 1.06\n#P 5 5\n0 0", ":2: .*no #P"),
        (f"#Life 1.06\n-{'9' * 18} 0\n{'9' * 18} 9", r"2\^28"),
        ("[M2]\n1 0 1 2 0", ":2: .*multi-state"),
        ("[M2]\n#R WireWorld\n1 0 1 2 0", ":2: .*named rule table"),
        ("[M2]\n........*$", ":2: a leaf"),
        ("[M2]\n$$$$$$$$*$", ":2: a leaf"),
        ("[M2]\n*$\n4 0 0 1", ":3: a node is five"),
        ("[M2]\n*$\n4 0 0 0 2", ":3: no earlier node 2"),
        ("[M2]\n*$\n5 0 0 0 1", ":3: no earlier node 1 has level 4"),
        ("[M2]\n#FRAMES 2 0 1 2^0\n*$", "timeline"),
        (tree("*$", 60, "n n n n"), r"at least 32761x32761, past the limit of 2\^28"),
        (f"[M2]\n{10**12} 0 0 0 0", r"2\^28"),
    ],
    ids=lambda value: repr(value)[:40],
)
def test_refusals(read, text, message):
    with pytest.raises(InputError, match=f"pattern.dat.*{message}"):
        read(text)
