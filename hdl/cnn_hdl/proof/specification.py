"""What an array is held to: its arithmetic, its geometry, and the values that it may store."""

from typing import NamedTuple

import numpy as np

from cnn_hdl.interface.encoding import Encoding
from cnn_hdl.interface.manifest import ArrayManifest
from cnn_model.analysis.reach import reach
from cnn_model.arithmetic.system import System

Cell = tuple[int, int]  # (row, column)


class Stored(NamedTuple):
    """A word as one cell sees it. Cells that see alike can then share a proof."""

    plane: str
    down: int = 0
    right: int = 0
    entering: bool = False  # on the plane's input port, and not yet in a register

    def __str__(self) -> str:
        where = "in" if self.entering else self.down
        return f"{self.plane}_{where}_{self.right}".replace("-", "m")


class Specification:
    def __init__(self, system: System, manifest: ArrayManifest) -> None:
        self.system, self.width, self.height = system, manifest.width, manifest.height
        self.steps_per_clock, self.in_rows = manifest.steps_per_clock, manifest.layout == "rows"
        self.radius = system.radius * self.steps_per_clock
        self.planes, self.shifts = list(manifest.encodings), manifest.shifts
        self.controls = list(dict.fromkeys(["rst", "shift", "step", *self.shifts.values()]))
        self.loadable = {plane: system.codes_of(start) for plane, start in system.planes}
        self.reset = {plane: int(codes[0]) for plane, codes in self.loadable.items()}
        # These sets are mere proposals, since the proof shows that nothing leads out of them.
        self.allowed = reach(system).values
        if self.steps_per_clock > 1:
            binary = np.array([-system.format.one, system.format.one])
            self.allowed |= dict.fromkeys(system.updated, binary)
        # The plain arithmetic still reads a plane that the design does not store, to show that
        # leaving it out is right.
        self.encodings = {
            plane: Encoding.evenly_spaced(system.format, self.loadable[plane])
            for plane in system.fixed
        } | manifest.encodings

    @property
    def cells(self) -> list[Cell]:
        return [(row, col) for row in range(self.height) for col in range(self.width)]

    def neighbour(self, cell: Cell, down: int, right: int) -> Cell | None:
        """None stands for a constant boundary."""
        row, col = cell[0] + down, cell[1] + right
        if self.system.boundary == "wrap":
            return row % self.height, col % self.width
        nearest = min(max(row, 0), self.height - 1), min(max(col, 0), self.width - 1)
        return nearest if self.system.boundary == "zero-flux" or nearest == (row, col) else None

    def seen_from(self, centre: Cell, plane: str, cell: Cell) -> Stored:
        """The row past the last is the one that waits to enter."""
        down, right = cell[0] - centre[0], cell[1] - centre[1]
        if self.system.boundary == "wrap":  # the shortest way round
            down = (down + self.height // 2) % self.height - self.height // 2
            right = (right + self.width // 2) % self.width - self.width // 2
        if cell[0] == self.height:
            return Stored(plane, 0, right, entering=True)
        return Stored(plane, down, right)

    def unloadable(self) -> list[tuple[str, int]]:
        """The planes and codes that a run may start from, but that the proof would not cover."""
        return [
            (plane, code)
            for plane, codes in self.loadable.items()
            for code in np.setdiff1d(
                codes, np.intersect1d(self.allowed[plane], self.encodings[plane].codes)
            ).tolist()
        ]
