"""What an array is held to: its arithmetic, its geometry, and the values that it may store."""

from typing import Any, NamedTuple

import numpy as np

from cnn_hdl.interface.encoding import Encoding
from cnn_hdl.interface.manifest import encodings_of
from cnn_model.analysis.reach import reach
from cnn_model.arithmetic.quantised import Quantised
from cnn_model.fixed import Codes

Cell = tuple[int, int]  # (row, column)


class Stored(NamedTuple):
    """A word as one cell sees it. Cells that see alike can then share a proof."""

    plane: str
    down: int = 0
    right: int = 0
    entering: bool = False  # on the port y_in or u_in, and not yet in a register

    def __str__(self) -> str:
        where = "in" if self.entering else self.down
        return f"{self.plane}_{where}_{self.right}".replace("-", "m")


class Specification:
    def __init__(self, q: Quantised, manifest: dict[str, Any]) -> None:
        self.q = q
        self.width: int = manifest["width"]
        self.height: int = manifest["height"]
        self.steps_per_clock: int = manifest["steps_per_clock"]
        self.radius = q.radius * self.steps_per_clock
        one, stored = q.format.one, encodings_of(manifest)
        self.planes = [plane for plane in ("y", "u") if plane in stored]
        binary = np.array([-one, one])
        pictures = binary if q.template.input == "binary" else np.arange(-one, one + 1)
        start = pictures if isinstance(q.initial, str) else np.array([q.initial])
        self.loadable: dict[str, Codes] = {"y": start, "u": pictures}
        self.reset = {"y": int(start[0]), "u": -one}
        # The set for y is a mere proposal, since the proof shows that nothing leads out of it.
        proposed = binary if self.steps_per_clock > 1 else reach(q).y
        self.allowed: dict[str, Codes] = {"y": proposed, "u": pictures}
        # Where the design stores no u, the plain arithmetic still reads one, to show it is right.
        self.encodings = {"u": Encoding(pictures, int(pictures[1] - pictures[0])), **stored}

    @property
    def cells(self) -> list[Cell]:
        return [(row, col) for row in range(self.height) for col in range(self.width)]

    def neighbour(self, cell: Cell, down: int, right: int) -> Cell | None:
        """None stands for a constant boundary."""
        row, col = cell[0] + down, cell[1] + right
        if self.q.boundary == "wrap":
            return row % self.height, col % self.width
        nearest = min(max(row, 0), self.height - 1), min(max(col, 0), self.width - 1)
        return nearest if self.q.boundary == "zero-flux" or nearest == (row, col) else None

    def seen_from(self, centre: Cell, plane: str, cell: Cell) -> Stored:
        """The row past the last is the one that waits to enter."""
        down, right = cell[0] - centre[0], cell[1] - centre[1]
        if self.q.boundary == "wrap":  # the shortest way round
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
