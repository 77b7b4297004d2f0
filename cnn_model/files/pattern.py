"""What every reader produces, and how it is placed on a board."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from cnn_model.board import Board, check_size
from cnn_model.errors import InputError, warn
from cnn_model.files.source import blaming
from cnn_model.fixed import whole

MARGIN = 16

Pair = tuple[int, int]  # across, then down


@dataclass(frozen=True)
class Pattern:
    """A box of cells, and what its file says about the board around it."""

    name: str
    box: Pair
    # Gives the box's cells. It is put off until the box is known to fit, since a few bytes of a
    # file can describe a huge one.
    load: Callable[[], Board]
    origin: Pair | None = None  # of the top left cell, where (0, 0) is the board's middle
    board_size: Pair | None = None  # 0 marks an unbounded axis
    rule: str | None = None
    boundary: str | None = None


def place(pattern: Pattern, size: Pair | None, at: Pair | None) -> Board:
    """Put the whole box on a dead board, or refuse."""
    with blaming(pattern.name):
        has_margin = size is None and pattern.board_size is None
        width, height = size = check_size(*(_own_size(pattern) if size is None else size))
        if at is not None:
            at = whole(at[0], "the column of --at", 0), whole(at[1], "the row of --at", 0)
        _check_fit(pattern.box, size, at)
        if at is None:
            at = (MARGIN, MARGIN) if has_margin else _own_corner(pattern, size)
        cells = pattern.load() if all(pattern.box) else Board(np.empty((0, 0), np.int8))
    if has_margin:
        warn(
            f"{pattern.name} gives no board size, so {MARGIN} cells are added on each side, "
            f"making {width}x{height}; choose another with --size WxH"
        )
    levels = cells.levels
    if cells.size != size:
        levels = np.full((height, width), -cells.full_scale, levels.dtype)
        levels[at[1] : at[1] + cells.size[1], at[0] : at[0] + cells.size[0]] = cells.levels
    return replace(cells, levels=levels, rule=pattern.rule, boundary=pattern.boundary)


def _own_size(pattern: Pattern) -> Pair:
    if pattern.board_size is None:
        return pattern.box[0] + 2 * MARGIN, pattern.box[1] + 2 * MARGIN
    if not all(pattern.board_size):
        raise InputError("the rule's grid is unbounded along an axis; give --size WxH")
    return pattern.board_size


def _own_corner(pattern: Pattern, size: Pair) -> Pair:
    col, row = size[0] // 2, size[1] // 2
    if pattern.origin is not None:
        corner = col + pattern.origin[0], row + pattern.origin[1]
        if _fits(pattern.box, size, corner):
            return corner
        warn(
            f"{pattern.name} is centred, as its own position is off a {size[0]}x{size[1]} board; "
            "choose another with --at COL,ROW"
        )
    return col - pattern.box[0] // 2, row - pattern.box[1] // 2


def _fits(box: Pair, size: Pair, corner: Pair) -> bool:
    return all(0 <= corner[axis] <= size[axis] - box[axis] for axis in (0, 1))


def _check_fit(box: Pair, size: Pair, at: Pair | None) -> None:
    col, row = corner = at or (0, 0)
    if not _fits(box, size, corner):
        where = f" at {col},{row}" if at else ""
        raise InputError(
            f"the {box[0]}x{box[1]} pattern{where} does not fit a {size[0]}x{size[1]} board; "
            f"give --size {max(size[0], col + box[0])}x{max(size[1], row + box[1])} or more"
        )
