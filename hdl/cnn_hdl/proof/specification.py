"""What an array is held to: its arithmetic, its geometry, and the values that it may store."""

from cnn_hdl.interface.manifest import ArrayManifest
from cnn_hdl.proof.formula import Cell, CodeOf, Formula, Stored
from cnn_hdl.proof.plain import number
from cnn_model.analysis.reach import reach
from cnn_model.arithmetic.system import System


class Specification(Formula):
    def __init__(self, system: System, manifest: ArrayManifest) -> None:
        super().__init__(system, reach(system).values, manifest.encodings, manifest.steps_per_clock)
        self.width, self.height = manifest.width, manifest.height
        self.in_rows = manifest.layout == "rows"
        self.planes, self.shifts = list(manifest.encodings), manifest.shifts
        self.controls = list(dict.fromkeys(["rst", "shift", "step", *self.shifts.values()]))
        self.stepping = {"step": 1, "shift": 0, "rst": 0}
        self.carried = {plane: plane for plane in self.planes if plane not in system.updated}

    @property
    def cells(self) -> list[Cell]:
        return [(row, col) for row in range(self.height) for col in range(self.width)]

    def neighbour(self, cell: Cell, down: int, right: int) -> Cell | None:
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

    def expected(self, plane: str, cell: Cell, code: CodeOf) -> str:
        """The code that the datasheet promises after a clock."""
        (row, col), reset = cell, number(int(self.loadable[plane][0]))
        own, below = code(plane, cell, 0), code(plane, (row + 1, col), 0)
        stepped = code(plane, cell, self.steps_per_clock)
        return f"rst ? {reset} : {self.shifts[plane]} ? {below} : step ? {stepped} : {own}"
