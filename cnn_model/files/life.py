"""Life 1.05, which has blocks of rows at `#P x y`, and Life 1.06, which has `x y` for each cell."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cnn_model.board import as_board
from cnn_model.files.pattern import Pair, Pattern
from cnn_model.files.rule_field import RuleField
from cnn_model.files.source import COMMENT, LINE_START, Source

_NUMBER = r"[-+]?[0-9]{1,18}"  # so that the distance between two fits 64 bits

_VERSION = re.compile(LINE_START + r"(?i:#Life)[^\S\n]*1\.0([56])")
_FIRST_BLOCK = re.compile(LINE_START + r"#P\b.*\n\s*[.*Oo]+[^\S\n]*$")
_BLOCK = re.compile(rf"#P(?:\s*({_NUMBER})[\s,]+({_NUMBER}))?")
_OFFSET = re.compile(LINE_START + r"#P[^\S\n]*[-+0-9]")
_INCLUDE = re.compile(LINE_START + rf"#I \S+ +{_NUMBER} +{_NUMBER}")
_NOT_CELLS = re.compile(r"[^.*Oo]")
_NOT_COORDINATES = re.compile(rf"(?m)^(?![ \t]*(?:{_NUMBER}[ \t]+{_NUMBER}[ \t]*)?$)")


class _Strip(NamedTuple):
    """A row of a block, from its first live cell to its last."""

    x: int
    y: int
    cells: str


def recognises(source: Source) -> bool:
    return bool(_VERSION.search(source.text) or _FIRST_BLOCK.search(source.text))


def read(source: Source) -> Pattern:
    field = RuleField.from_comment(source)
    if include := _INCLUDE.search(source.text):
        raise source.error_at(include.start(), "Xlife's #I takes in another pattern; use RLE")
    version = _VERSION.search(source.text)
    layout = _coordinates if version and version[1] == "6" else _blocks
    origin, box, draw = layout(source)
    return field.pattern(source.name, box, lambda: as_board(draw()), origin)


_Layout = tuple[Pair | None, Pair, Callable[[], NDArray[np.bool_]]]
_NOTHING: _Layout = None, (0, 0), lambda: np.zeros((0, 0), bool)


def _coordinates(source: Source) -> _Layout:
    if offset := _OFFSET.search(source.text):
        raise source.error_at(offset.start(), "Life 1.06 has no #P; add it to the coordinates")
    body = Source(source.name, COMMENT.sub("", source.text).replace("\N{NO-BREAK SPACE}", " "))
    if stray := _NOT_COORDINATES.search(body.text):
        raise body.error_at(stray.start(), "a Life 1.06 line is two whole numbers, such as -1 2")
    if not body.text.strip():
        return _NOTHING
    x, y = np.fromstring(body.text, np.int64, sep=" ").reshape(-1, 2).T
    left, top = int(x.min()), int(y.min())
    width, height = int(x.max()) - left + 1, int(y.max()) - top + 1

    def draw() -> NDArray[np.bool_]:
        alive = np.zeros((height, width), bool)
        alive[y - top, x - left] = True
        return alive

    return (left, top), (width, height), draw


def _blocks(source: Source) -> _Layout:
    strips = list(_strips(source))
    if not strips:
        return _NOTHING
    left, top = min(strip.x for strip in strips), min(strip.y for strip in strips)
    width = max(strip.x + len(strip.cells) for strip in strips) - left
    height = max(strip.y for strip in strips) + 1 - top

    def draw() -> NDArray[np.bool_]:
        alive = np.zeros((height, width), bool)
        for x, y, cells in strips:
            live = np.frombuffer(cells.encode("ascii"), np.uint8) != ord(".")
            alive[y - top, x - left : x - left + len(cells)] |= live
        return alive

    return (left, top), (width, height), draw


def _strips(source: Source) -> Iterator[_Strip]:
    """An empty line is skipped, whereas in plaintext it is a dead row."""
    x = y = 0
    for number, line in enumerate(map(str.strip, source.text.split("\n")), 1):
        if line.startswith("#P") and not line[2:3].isalpha():
            if not (block := _BLOCK.fullmatch(line)):
                raise source.error(number, "#P needs two whole numbers, such as #P -1 2")
            x, y = map(int, block.groups("0"))
        elif line and not line.startswith("#"):
            if stray := _NOT_CELLS.search(line):
                raise source.error(
                    number, f"{stray[0]!r} is not a Life 1.05 cell; use . for dead, * for alive"
                )
            if cells := line.strip("."):
                yield _Strip(x + line.index(cells[0]), y, cells)
            y += 1
