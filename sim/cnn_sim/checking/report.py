"""What a comparison of RTL and model found."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from cnn_hdl.interface.encoding import NO_CODE
from cnn_model import Board, DtcnnError
from cnn_model.fixed import Codes
from cnn_model.support.columns import aligned
from cnn_sim.checking.coverage import Coverage


@dataclass(frozen=True)
class Mismatch:
    """The first cell that differs. Values are codes or pixels, and `got` is None for X or Z."""

    step: int
    row: int
    col: int
    expected: int
    got: int | None
    during: str = "the run"
    neighbourhood: str = field(default="", repr=False)
    fault: str | None = None  # set if a port or a register misbehaved, and no cell is to blame
    layer: str | None = None  # if the template has layers
    line: int | None = None  # of a program's file
    statement: str | None = None  # that line's place and text
    pixels: str = "code"  # or "grey8", if the values are 8-bit pixels

    def __str__(self) -> str:
        when = self.statement or f"step {self.step}"
        if self.fault:
            return f"{when}: {self.fault}"
        got = "X, Z or a word that stands for no value" if self.got is None else self.got
        layer = "" if self.layer is None else f" layer {self.layer},"
        unit = "" if self.pixels == "code" else "the pixel "
        return (
            f"{when},{layer} row {self.row}, column {self.col}, during {self.during}: "
            f"expected {unit}{self.expected}, got {got}\n{self.neighbourhood}"
        ).rstrip()


@dataclass(frozen=True, kw_only=True)
class Report:
    """`population` and `board` come from the RTL. After a mismatch there is no board.

    A population is None where a stream without taps does not show it. `clocks` is how long a frame
    engine ran. `coverage` is what the run exercised, as far as it got. `skipped` names each check
    that was left out, with the reason. `other_settings` names all else that a design with settings
    was loaded with, and matched the model on.
    """

    steps: int
    cells_compared: int
    population: list[Any] = field(repr=False)
    first_mismatch: Mismatch | None
    compared_at: str  # "taps", "ports" or "board"
    clocks: int | None
    board: Board | None = field(repr=False)
    coverage: Coverage = field(default_factory=Coverage, repr=False)
    skipped: tuple[str, ...] = ()
    other_settings: tuple[str, ...] = ()

    @property
    def match(self) -> bool:
        """Whether all that was compared agreed."""
        return self.first_mismatch is None


class MismatchError(DtcnnError, AssertionError):
    """The RTL and the model differ."""

    def __init__(self, report: Report) -> None:
        super().__init__(report)
        self.report = report

    def __str__(self) -> str:
        return f"the RTL differs from the model at {self.report.first_mismatch}"


def side_by_side(pictures: dict[str, Codes], row: int, col: int, radius: int) -> str:
    """The cells around (row, col) in each picture, with that cell in brackets."""
    panels = []
    for title, codes in pictures.items():
        rows = range(max(row - radius, 0), min(row + radius + 1, codes.shape[0]))
        cols = range(max(col - radius, 0), min(col + radius + 1, codes.shape[1]))
        cells = [["", *(f"{c} " for c in cols)]]
        cells += [
            [f"{r}:", *(_cell(codes[r, c], (r, c) == (row, col)) for c in cols)] for r in rows
        ]
        width = int(np.max([[len(cell) for cell in line[1:]] for line in cells]))
        lines = [[line[0], *(cell.rjust(width) for cell in line[1:])] for line in cells]
        panels.append([title, *aligned(lines)])
    return "\n".join(aligned(list(zip(*panels, strict=True)), gap="     "))


def _cell(code: int, marked: bool) -> str:
    text = "X" if code == NO_CODE else str(code)
    return f"[{text}]" if marked else f"{text} "
