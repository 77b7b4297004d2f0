"""A board as text for a terminal: two cells to a character, which makes cells about square."""

import math
import textwrap
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cnn_model.board import Board, as_board
from cnn_model.fixed import whole

_Ink = NDArray[np.float64]  # 0 for a dead cell, 1 for a live one

_LEAST_INK = 0.25  # of a shrunk block with a live cell, so that a lone glider still shows
_PALETTE = (231, *range(255, 231, -1), 16)  # the greys of 256-colour terminals, white to black


@dataclass(frozen=True)
class _Characters:
    halves: str  # alive: neither cell, the upper, the lower, both
    shades: str
    corners: str
    across: str
    down: str


_BLOCKS = _Characters(" ▀▄█", " ░▒▓█", "┌┐└┘", "─", "│")
_ASCII = _Characters(" ',#", " .+*#", "++++", "-", "|")


def draw_board(
    board: Board | ArrayLike, *, columns: int, colour: bool = False, ascii_only: bool = False
) -> str:
    """The board in a frame, at most `columns` wide, with no final newline.

    `colour` draws each cell in its own grey with ANSI codes. Otherwise ink stands for +1, and
    shades for greys. `ascii_only` avoids block characters, and with them colour.
    """
    board = as_board(board)
    width, height = board.size
    room = max(1, whole(columns, "columns", 0) - 2)
    factor = math.ceil(width / room)
    ink = _ink(board, factor)
    characters = _ASCII if ascii_only else _BLOCKS
    rows = _coloured_rows(ink) if colour and not ascii_only else _plain_rows(ink, characters)
    edge = characters.across * ink.shape[1]
    top_left, top_right, bottom_left, bottom_right = list(characters.corners)
    lines = [
        top_left + edge + top_right,
        *(f"{characters.down}{row}{characters.down}" for row in rows),
        bottom_left + edge + bottom_right,
    ]
    if factor > 1:
        lines += textwrap.wrap(f"{width}x{height}, shrunk {factor}:1 to fit", room + 2)
    return "\n".join(lines)


def _ink(board: Board, factor: int) -> _Ink:
    """The mean of each block of `factor` by `factor` cells."""
    width, height = board.size
    lefts = np.arange(0, width, factor)
    bands = [board.levels[top : top + factor] for top in range(0, height, factor)]
    column_means = np.array([band.mean(axis=0, dtype=np.float64) for band in bands])
    means = np.add.reduceat(column_means, lefts, axis=1) / np.diff(lefts, append=width)
    ink: _Ink = (means / board.full_scale + 1) / 2
    return np.where(ink > 0, np.maximum(ink, _LEAST_INK), 0) if board.is_binary else ink


def _plain_rows(ink: _Ink, characters: _Characters) -> list[str]:
    if len(ink) % 2:
        ink = np.pad(ink, ((0, 1), (0, 0)))
    upper, lower = ink[::2], ink[1::2]
    halves = np.array(list(characters.halves))[(upper > 0.5) + 2 * (lower > 0.5)]
    shades = np.array(list(characters.shades))[np.floor((upper + lower) * 2 + 0.5).astype(int)]
    no_grey = np.isin(upper, (0, 1)) & np.isin(lower, (0, 1))
    return ["".join(row) for row in np.where(no_grey, halves, shades)]


def _coloured_rows(ink: _Ink) -> list[str]:
    colours = np.array(_PALETTE)[np.rint(ink * (len(_PALETTE) - 1)).astype(int)].tolist()
    uppers = [[f"38;5;{colour}" for colour in row] for row in colours[::2]]
    lowers = [[f"48;5;{colour}" for colour in row] for row in colours[1::2]]
    if len(ink) % 2:
        lowers.append(["49"] * ink.shape[1])  # the terminal's own background
    return [
        "".join(f"\x1b[{upper};{lower}m▀" for upper, lower in zip(*pair, strict=True)) + "\x1b[0m"
        for pair in zip(uppers, lowers, strict=True)
    ]
