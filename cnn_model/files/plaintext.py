"""Plaintext (.cells): `!` comments, and a line for each row, with `.` dead and `O` alive."""

import re
from typing import BinaryIO

import numpy as np

from cnn_model.board import Board, as_board
from cnn_model.files.pattern import Pattern
from cnn_model.files.source import Source

_IS_LIVE = np.array([chr(code) in "Oo*1" for code in range(128)])

_OPENING = re.compile(r"\s*(?:[!.*]|[Oo]+(?![A-Za-z,;])|[01]+[^\S\n]*(?:\n|\Z))")
_NOT_DOTS = re.compile(r"[^.Oo*]")
_NOT_DIGITS = re.compile(r"[^01]")
_DBLIFE = re.compile(r"[0-9]*[hjkl][0-9hjkl]*@|[.Oo]*[2-9][0-9]*[.Oo]")


def recognises(source: Source) -> bool:
    return _OPENING.match(source.text) is not None


def read(source: Source) -> Pattern:
    rows = _rows(source)
    box = max(map(len, rows), default=0), len(rows)

    def load() -> Board:
        text = "".join(row.ljust(box[0]) for row in rows).encode("ascii")
        return as_board(_IS_LIVE[np.frombuffer(text, np.uint8)].reshape(len(rows), -1))

    is_matrix = bool(rows) and all(len(row) == box[0] and row.isdigit() for row in rows)
    return Pattern(source.name, box, load, board_size=box if is_matrix else None)


def write(file: BinaryIO, board: Board) -> None:
    width, height = board.size
    text = np.full((height, width + 1), ord("."), np.uint8)
    text[:, :-1][board.alive] = ord("O")
    text[:, -1] = ord("\n")
    file.write(text.data)


def _rows(source: Source) -> list[str]:
    """From the first row with a cell to the last. An empty line between them is a dead row."""
    rows: list[str] = []
    for number, line in enumerate(source.text.split("\n"), 1):
        cells = line.strip()
        if cells.startswith("!") or not (cells or rows):
            continue
        if not rows:
            # A file has either dots or digits: among dots, a 0 is likely to be a mistyped O.
            not_cells = _NOT_DIGITS if cells[0] in "01" else _NOT_DOTS
            indent = line.index(cells[0])
        if stray := not_cells.search(cells):
            if _DBLIFE.match(cells):
                raise source.error(number, "this is Bell's dblife format; save it as RLE in Golly")
            raise source.error(number, f"{stray[0]!r} is not a cell; use . for dead, O for alive")
        if cells and line.index(cells[0]) != indent:
            raise source.error(number, "the rows are indented unevenly; use . for every dead cell")
        rows.append(cells)
    while rows and not rows[-1]:
        rows.pop()
    return rows
