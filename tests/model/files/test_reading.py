"""Text formats: every form with its cells, and the refusals."""

import gzip
import os
import tracemalloc

import pytest

from cnn_model.errors import DtcnnWarning, InputError
from cnn_model.files import read_board

pytestmark = pytest.mark.filterwarnings("error")

HEADER = "x = 3, y = 3, rule = B3/S23\n"
BODY = "bo$2bo$3o!\n"
GLIDER = ".O. ..O OOO"
RLE = f"#N glider \u00e9\n{HEADER}bo$2bo$\n3o!\n"
CELLS = "!Name: glider \u00e9\n.O.\n..O\nOOO\n"
TEXTS = {
    "rle": RLE,
    "cells": CELLS,
    "1.05": "#Life 1.05\n#D \u00e9\n#P -1 -1\n.*\n..*\n***\n",
    "1.06": "#Life 1.06\n#D \u00e9\n0 -1\n1 0\n-1 1\n0 1\n1 1\n",
    "macrocell": "[M2]\n#C \u00e9\n$$....*$.....*$...***$\n",
    "csv": "# \u00e9\na,b,c\n0,1,0\n0,0,1\n1,1,1\n",
}
PACKED = gzip.compress(RLE.encode(), mtime=0)


SAVED = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "mixed": lambda text: text.replace("\n", "\r\n", 1).replace("O\n", "O\r").encode(),
    "crlf twice": lambda text: text.replace("\n", "\r\r\n").encode(),
    "no final newline": lambda text: text.rstrip().encode(),
    "blank lines around": lambda text: f"\n\n{text}\n\n".encode(),
    "indented": lambda text: ("  " + text.replace("\n", " \t\n  ")).encode(),
    "gzip": lambda text: gzip.compress(text.encode()),
    "gzip in parts": lambda text: b"".join(gzip.compress(c.encode()) for c in text),
    "ctrl-z": lambda text: text.encode() + b"\x1a",
    "separator in a comment": lambda text: text.replace("\u00e9", "\u2028O\x85O\x0cO").encode(),
    **{
        encoding: lambda text, encoding=encoding: text.encode(encoding)
        for encoding in ("utf-8-sig", "latin-1", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
    },
}


@pytest.mark.parametrize("text", TEXTS.values(), ids=TEXTS)
@pytest.mark.parametrize("how", SAVED)
def test_however_the_text_was_saved(read, rows, text, how):
    assert rows(read(SAVED[how](text), size=(3, 3))) == GLIDER


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("#C x = 9\n#O me!\n#D d\n#P 5 5\n#R -1 -1\n\n" + HEADER + BODY, GLIDER),
        ("Found by Bob in 1970!\nboo $5\n" + HEADER + BODY, GLIDER),
        ("#Life 1.05\n" + HEADER + BODY, GLIDER),
        ("#C no header\n" + BODY, GLIDER),
        ("x=3,y=3,skip = 1, fps = 8\n" + BODY, GLIDER),
        ("x = 0, y = 0\n" + BODY, GLIDER),
        ("x = 2, y = 1\n" + BODY, GLIDER),
        (HEADER + "1b1ob$2bo9b$3o$4!", GLIDER),
        (HEADER + " b o $ 2 bo\n#C 3o!\n\n$3o!", GLIDER),
        (HEADER + BODY + "Text.\nx = 9, y = 9, rule = B2/S\n9o!", GLIDER),
        (BODY + "x = 9, y = 9, rule = B2/S\n9o!", GLIDER),
        (HEADER + "bx$2by$\nxoz!", GLIDER),
        (HEADER + ".A$2.A$3A!", GLIDER),
        ("x = 3, y = 3, rule = LifeHistory\nBA$.DC$ACE!", GLIDER),
        ("x = 3, y = 2\no!", "O.. ..."),
        ("o2$o$$o!", "O . O . O"),
        ("$bo$!", ".. .O"),
        ("x = 0, y = 0\n1\n2o!", "O" * 12),
        ("100bo!", "." * 100 + "O"),
        ("ooo!", "OOO"),
        ("x = 2, y = 1\n!", ".."),
    ],
)
def test_rle_forms(read, rows, text, expected):
    lines = expected.split()
    # The tight size pins the box, and `at` that nothing is shifted.
    board = read(text, size=(len(lines[0]), len(lines)), at=(0, 0))
    assert (rows(board), board.rule) == (expected, "B3/S23")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (".O.\n..O\nOOO", GLIDER),
        ("!x = 1, $\n!\n.O\n..O\nOOO\n", GLIDER),
        ("!c\n.*\n..o\n!between\nO*o\n!after", GLIDER),
        ("010\n001\n111\n!after", GLIDER),
        ("!c\n\nO\n\n\n.O\n\n", "O. .. .. .O"),
        ("oo\no\n!", "OO O."),
        ("...\n!nothing", "..."),
        ("!nothing", "."),
    ],
)
def test_plaintext_forms(read, rows, text, expected):
    lines = expected.split()
    board = read(text, size=(len(lines[0]), len(lines)), at=(0, 0))
    assert (rows(board), board.rule) == (expected, None)


@pytest.mark.parametrize(
    ("top", "rule", "boundary"),
    [
        ("x = 1, y = 1, rule = 23/36", "B36/S23", None),
        ("#r 23/36\nx = 1, y = 1", "B36/S23", None),
        ("#R B36/S23\nx = 1, y = 1", "B36/S23", None),
        ("#r 23/36", "B36/S23", None),
        ("#r 23/36\nx = 1, y = 1, rule = b2s", "B2/S", None),
        ("#r-pentomino\nx = 1, y = 1", "B3/S23", None),
        ("X = 1, Y = 1, Rule = B2/S:T8,9, fps = 2", "B2/S", "wrap"),
        ("x = 1, y = 1, rule = Life:p8,9", "B3/S23", "dead"),
    ],
)
def test_rule_and_boundary(read, top, rule, boundary):
    board = read(f"{top}\nbo!", size=(3, 3))
    assert (board.rule, board.boundary) == (rule, boundary)


@pytest.mark.parametrize(
    ("text", "cause", "expected"),
    [
        (HEADER + "bo$2bo$3", "cut short", ".O. ..O ..."),
        ("x = 3, y = 3, rule = LifeHistory\nFA!", "never be born", ".O. ... ..."),
    ],
)
def test_doubtful_files_warn(read, rows, text, cause, expected):
    with pytest.warns(DtcnnWarning, match=cause):
        assert rows(read(text, size=(3, 3))) == expected


def test_a_long_body_is_read_across_chunks(read):
    board = read("x = 0, y = 0\n" + ("10b11o" * 1000 + "2$") * 100 + "!", size=(21000, 199))
    assert (board.alive[::2] == ([False] * 10 + [True] * 11) * 1000).all()
    assert not board.alive[1::2].any()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (HEADER + "bo$\n#C c\n\n0o!", ":5: a count must be"),
        (HEADER + "9" * 5000 + "o!", ":2: a count must be"),
        (HEADER + "bo$\n2B!", ":3: 'B' is a cell of a multi-state rule"),
        (HEADER + "xA!", ":2: 'xA' is a cell of a multi-state rule"),
        (HEADER + "bo$\n?!", ":3: '\\?' is not an RLE cell"),
        ("#C\nx = -3, y = 3\no!", ":2: the header needs a whole number for x"),
        ("x = 3\no!", ":1: the header needs a whole number for y"),
        ("#CXRLE Pos=1.5,2\n" + HEADER + BODY, ":1: the position"),
        ("#C\nx = 1, y = 1, rule = B2c3c/S\no!", ":2: .* non-totalistic"),
        ("x = 1, y = 1, rule = B3/S23:T12,20+4\no!", "shifted torus"),
        ("x = 1, y = 1, rule = B3/S23:K4*,4\no!", "Klein bottle"),
        ("x = 1, y = 1, rule = B3/S23:C4,4\no!", "cross-surface"),
        ("x = 1, y = 1, rule = B3/S23:S4\no!", "sphere"),
        ("!c\n.O.\n.0.", ":3: '0' is not a cell"),
        ("!c\n. O .", ":2: ' ' is not a cell"),
        (" O\n  O\nOOO", ":2: the rows are indented unevenly"),
        ("!c\n6k@!\n2.O", ":2: .*dblife"),
        ("!c\n.O\n2.O", ":3: .*dblife"),
        ("#MCell 4.20\n#L .A$..A$3A", "MCell"),
        (HEADER + f"{10**12}o!", ":2: a count must be"),
        (PACKED[:-9], "gzip data is damaged"),
        (PACKED[:-8] + bytes(8), "gzip data is damaged"),
        (gzip.compress(PACKED, mtime=0), "gzip twice"),
        (b"PK\x03\x04", "zip archive"),
        (b"MATLAB 5.0 MAT-file", "writematrix"),
        (b"\0\0\0\x18ftypheic", "HEIC"),
        (b"\x7fELF\0\0", "binary data"),
        ("Once upon a time", "no known pattern format"),
        ("#C only a comment", "no known pattern format"),
        (" \n", "empty"),
    ],
    ids=lambda value: repr(value)[:40],
)
def test_refusals(read, content, message):
    with pytest.raises(InputError, match=message) as refusal:
        read(content, size=(9, 9))
    assert "pattern.dat" in str(refusal.value)
    assert "\n" not in str(refusal.value)


def test_unreadable_paths(tmp_path):
    for path in (tmp_path, tmp_path / "missing.rle"):
        with pytest.raises(InputError, match="cannot read"):
            read_board(path)


def test_too_much_text(tmp_path):
    path = tmp_path / "sparse.rle"
    with path.open("wb") as file:
        file.truncate(256 * 2**20 + 1)
    with pytest.raises(InputError, match="256 MiB"):
        read_board(path)


def test_a_gzip_bomb_is_refused_without_being_held(read):
    bomb = gzip.compress(b"o" * 2**20) * 257
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match="256 MiB"):
            read(bomb)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < 10 * 2**20


@pytest.mark.parametrize(
    "content", [RLE.encode(), PACKED, b"P1 3 3 010 001 111"], ids=["text", "gzip", "picture"]
)
def test_a_pipe(rows, content):
    outlet, inlet = os.pipe()
    os.write(inlet, content)
    os.close(inlet)
    with os.fdopen(outlet):
        assert rows(read_board(f"/dev/fd/{outlet}", size=(3, 3))) == GLIDER


def test_a_gzip_file_that_states_a_huge_size_is_not_unpacked(read):
    stored = gzip.compress(b"o" * 2**20, compresslevel=0)
    with pytest.raises(InputError, match="256 MiB, unless it is cut short"):
        read(stored[:-4] + (2**29).to_bytes(4, "little"))
