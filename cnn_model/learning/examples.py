"""The pairs of pictures, checked, and seen as the hardware sees them.

A set of cells is a flat mask or sorted indices, over the cells of one picture after another.
"""

from __future__ import annotations  # naming np.random would load it for every command

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from cnn_model.arguments import as_list, wrong
from cnn_model.arithmetic.reference import pad
from cnn_model.board import Board, as_board
from cnn_model.errors import InputError, warn
from cnn_model.fixed import Codes, Number, quantise
from cnn_model.language.template import Template
from cnn_model.language.values import Boundary, boundary_text, parse_boundary
from cnn_model.learning.weights import FORMAT, Floats, Integers, Weights
from cnn_model.network import Network, Run
from cnn_model.running.start import Picture, as_taken

Cells = NDArray[np.bool_]

# Half a grey level of an 8-bit file, which is what saving a result as a picture can change.
TOLERANCE = 1 / 255 + 1e-9


@dataclass(frozen=True, eq=False)
class Examples:
    inputs: list[Board]
    targets: list[Board]
    initials: list[Board] | None
    radius: int
    boundary: Boundary

    @cached_property
    def binary_input(self) -> bool:
        return all(board.is_binary for board in self.inputs + (self.initials or []))

    @cached_property
    def binary_target(self) -> bool:
        return all(board.is_binary for board in self.targets)

    @property
    def side(self) -> int:
        return 2 * self.radius + 1

    @cached_property
    def wanted(self) -> Floats:
        """The target's value at every cell."""
        return flat(board.values for board in self.targets)

    @property
    def boundary_code(self) -> int | str:
        boundary = self.boundary
        return boundary if isinstance(boundary, str) else quantise(boundary, FORMAT.signal_frac)

    def padded(self, board: Board) -> Codes:
        return pad(board.codes(FORMAT.signal_frac), self.radius, self.boundary_code)

    @cached_property
    def windows(self) -> list[Codes]:
        """Of each input, by the cell's row and column and then the neighbour's."""
        return [sliding_window_view(self.padded(each), (self.side,) * 2) for each in self.inputs]

    def windows_at(self, cells: Integers) -> Codes:
        """A row of codes for each cell."""
        rows, first = np.empty((len(cells), self.side, self.side), np.int16), 0
        for windows in self.windows:
            height, width = windows.shape[:2]
            own = slice(*np.searchsorted(cells, [first, first + height * width]))
            rows[own] = windows[np.divmod(cells[own] - first, width)]
            first += height * width
        return rows.reshape(len(cells), self.side**2)

    def by_picture(self, cells: NDArray[Any]) -> list[NDArray[Any]]:
        parts = np.split(cells, np.cumsum([board.levels.size for board in self.inputs])[:-1])
        return [part.reshape(b.levels.shape) for part, b in zip(parts, self.inputs, strict=True)]

    def run(self, weights: Weights) -> tuple[Template, list[Run]]:
        """The template, and what the golden model makes of each input with it."""
        template = weights.template(
            binary_input=self.binary_input, binary_target=self.binary_target, boundary=self.boundary
        )
        network = Network(template)
        seconds = self.initials if template.initial == "second" else None
        return template, [
            network.run(board, initial=seconds[number] if seconds else None)
            for number, board in enumerate(self.inputs)
        ]

    def errors(self, results: Sequence[Board]) -> Floats:
        return flat(board.values for board in results) - self.wanted


def flat(pictures: Iterable[NDArray[Any]]) -> NDArray[Any]:
    return np.concatenate([picture.ravel() for picture in pictures])


def is_wrong(errors: NDArray[Any]) -> Cells:
    return np.abs(errors) > TOLERANCE


def sample(count: int, most: int, rng: np.random.Generator) -> Integers:
    """Sorted indices: all of them, or `most` at random."""
    return np.arange(count) if count <= most else np.sort(rng.choice(count, most, replace=False))


def examples_from(
    pairs: Iterable[tuple[Picture, Picture]],
    initial: Iterable[Picture] | None,
    radius: int,
    boundary: Number | None,
) -> Examples:
    inputs, targets = _boards(pairs)
    initials = None
    if initial is not None:
        initials = list(map(as_board, as_list(initial, "initial", "a picture for each pair")))
        if len(initials) != len(inputs):
            raise InputError(
                f"give one initial picture for each pair: {len(inputs)}, not {len(initials)}"
            )
    _check_sizes(inputs, {"target": targets, "initial picture": initials or []}, radius)
    for what, boards in (("target", targets), ("input", inputs)):
        _check_not_blank(what, boards)
    chosen = _boundary(inputs, boundary)
    inputs = [replace(board, rule=None, boundary=None) for board in inputs]
    targets = [as_taken(board, board.is_binary, "target") for board in targets]
    return Examples(inputs, targets, initials, radius, chosen)


def _boards(pairs: object) -> tuple[list[Board], list[Board]]:
    wanted = "a list such as [(input, target)]"
    listed = as_list(pairs, "the pairs", wanted)
    if not listed or not all(isinstance(p, tuple | list) and len(p) == 2 for p in listed):
        raise wrong(pairs, "the pairs", wanted)
    return [as_board(pair[0]) for pair in listed], [as_board(pair[1]) for pair in listed]


def _check_sizes(inputs: list[Board], others: dict[str, list[Board]], radius: int) -> None:
    for what, boards in others.items():
        for number, (given, board) in enumerate(zip(inputs, boards, strict=False), 1):
            if board.size != given.size:
                own, wanted = ("{}x{}".format(*each.size) for each in (board, given))
                raise InputError(
                    f"in pair {number}, the {what} is {own} but the input is {wanted}; "
                    "they must be the same size, so crop or scale one"
                )
    side = 2 * radius + 1
    for number, board in enumerate(inputs, 1):
        if min(board.size) < side:
            raise InputError(
                f"pair {number} is {board.size[0]}x{board.size[1]}, too small to hold one "
                f"{side}x{side} neighbourhood; give larger pictures"
                + (", or a smaller --radius" if radius > 1 else "")
            )


def _check_not_blank(what: str, boards: list[Board]) -> None:
    ends = {
        end / each.full_scale for each in boards for end in (each.levels.min(), each.levels.max())
    }
    if len(ends) == 1:
        shade = {-1: "white", 1: "black"}.get(ends.pop(), "one grey")
        raise InputError(
            f"{'the' if len(boards) == 1 else 'every'} {what} is blank (all {shade}), so there is "
            f"nothing to learn; give a pair whose {what} shows something"
        )


def _boundary(inputs: list[Board], given: Number | None) -> Boundary:
    """As in a run, a pattern file's own boundary stands unless one is given."""
    own = sorted({board.boundary for board in inputs if board.boundary is not None})
    if given is None and len(own) > 1:
        raise InputError(f"the inputs' boundaries are {' and '.join(own)}; choose with --boundary")
    boundary = parse_boundary(next(iter(own), "dead") if given is None else given)
    for other in own:
        if other != (text := boundary_text(boundary)):
            warn(f"an input's own boundary is {other}, so a run of it needs --boundary {text}")
    return boundary
