"""Macrocell (.mc), Golly's quadtree: a line for each distinct square, and the root last."""

import re
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cnn_model.board import MAX_CELLS, Board, as_board
from cnn_model.errors import InputError, warn
from cnn_model.files.pattern import Pattern
from cnn_model.files.rule_field import RuleField
from cnn_model.files.source import Source

_LEAF_LEVEL = 3
_MAX_LEVEL = 256  # which bounds the depth of recursion

_LEAF = re.compile(r"(?:[.*]{0,8}\$){0,7}[.*]{0,8}\$?")
_BRANCH = re.compile(r"[0-9]{1,18}(?:\s+[0-9]{1,18}){4}")


class _Node(NamedTuple):
    """A square of side 2^level, and the box around its live cells, which is empty if none is."""

    level: int
    left: int = 0
    top: int = 0
    right: int = 0
    bottom: int = 0
    rows: str = ""  # of a leaf
    parts: tuple[tuple[int, int, int], ...] = ()  # of a branch: x, y and the number of a node


def recognises(source: Source) -> bool:
    return re.match(r"\s*\[M2\]", source.text) is not None


def read(source: Source) -> Pattern:
    field = RuleField.from_comment(source)
    nodes = _nodes(source)
    root = nodes[-1]
    half = (1 << root.level) // 2
    box = root.right - root.left, root.bottom - root.top
    origin = root.left - half, root.top - half + 1  # Golly's tree has y upwards, hence the 1
    used = {number for node in nodes for _, _, number in node.parts}
    if any(node.right and number not in used for number, node in enumerate(nodes[:-1])):
        warn(f"{source.name} has squares that its last line leaves out, so it may be cut short")
    return field.pattern(source.name, box, lambda: _expand(nodes), origin if all(box) else None)


def _nodes(source: Source) -> list[_Node]:
    nodes = [_Node(0)]  # number 0 is an empty square of any size
    for number, line in enumerate(map(str.strip, source.text.split("\n")), 1):
        try:
            if line.startswith("#FRAME"):
                raise InputError("this is a timeline of many patterns; save one of them in Golly")
            if line and not line.startswith(("#", "[M2]")):
                nodes.append(_leaf(line) if line[0] in ".*$" else _branch(line, nodes))
        except InputError as error:
            raise source.error(number, str(error)) from None
    return nodes


def _leaf(line: str) -> _Node:
    if not _LEAF.fullmatch(line):
        raise InputError("a leaf is up to 8 rows of up to 8 cells; use . and *, and $ after a row")
    rows = line.split("$")
    live = [(y, row.index("*"), row.rindex("*")) for y, row in enumerate(rows) if "*" in row]
    if not live:
        return _Node(_LEAF_LEVEL)
    ys, firsts, lasts = zip(*live, strict=True)
    return _Node(_LEAF_LEVEL, min(firsts), ys[0], max(lasts) + 1, ys[-1] + 1, rows=line)


def _branch(line: str, nodes: list[_Node]) -> _Node:
    if not _BRANCH.fullmatch(line):
        raise InputError("a node is five whole numbers, level nw ne sw se; save it again in Golly")
    level, *children = map(int, line.split())
    if level <= _LEAF_LEVEL:
        raise InputError("this is a multi-state macrocell; use a two-state Life-like pattern")
    if level > _MAX_LEVEL:
        raise InputError(f"a square of side 2^{level} is past the limit of 2^28 cells on a board")
    half = 1 << (level - 1)
    parts, boxes = [], []
    for (x, y), number in zip(((0, 0), (half, 0), (0, half), (half, half)), children, strict=True):
        if number >= len(nodes) or (number and nodes[number].level != level - 1):
            raise InputError(
                f"no earlier node {number} has level {level - 1}; save it again in Golly"
            )
        if (child := nodes[number]).right:
            parts.append((x, y, number))
            boxes.append((x + child.left, y + child.top, x + child.right, y + child.bottom))
    if not parts:
        return _Node(level)
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    node = _Node(level, min(lefts), min(tops), max(rights), max(bottoms), parts=tuple(parts))
    width, height = node.right - node.left, node.bottom - node.top
    if width * height > MAX_CELLS:  # refuse now, without reading on to the root
        raise InputError(
            f"the pattern is at least {width}x{height}, past the limit of 2^28 cells on a board"
        )
    return node


def _expand(nodes: list[_Node]) -> Board:
    """Each node is drawn once and then copied, since a few of them can fill a large board."""
    root = nodes[-1]
    alive = np.zeros((root.bottom - root.top, root.right - root.left), bool)
    drawn: dict[int, NDArray[np.bool_]] = {}

    def draw(x: int, y: int, number: int) -> None:
        node = nodes[number]
        box = alive[y + node.top : y + node.bottom, x + node.left : x + node.right]
        if number in drawn:
            box[...] = drawn[number]
        elif node.rows:
            box[...] = _leaf_cells(node.rows)[node.top : node.bottom, node.left : node.right]
        else:
            for across, down, child in node.parts:
                draw(x + across, y + down, child)
        drawn[number] = box

    draw(-root.left, -root.top, len(nodes) - 1)
    return as_board(alive)


def _leaf_cells(rows: str) -> NDArray[np.bool_]:
    text = "".join(row.ljust(8) for row in rows.split("$")).encode("ascii")
    return np.frombuffer(text, np.uint8).reshape(-1, 8) == ord("*")
