"""A part that stands for a whole rectangle of cells, so that its size costs nothing."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from cnn_hdl.logic.module import Container, Module

Position = tuple[int, int]  # (down, right)


def stored_bit(plane: str, place: int) -> str:
    """In an array of rows, the nets that hold this bit of a plane: one for each row."""
    return f"{plane}_bit{place}"


@dataclass
class Shared:
    """An output of every cell, and the inputs at which its neighbours take it."""

    port: str
    width: int
    outside: int  # its value beyond a constant boundary
    inputs: dict[Position, str] = field(default_factory=dict)


@dataclass(frozen=True, eq=False, kw_only=True)
class Grid(Container):
    """Each of the `controls` is a pin that goes to every cell.

    For each plane P that is `stored`, a cell has an output P, and an input P_below from the cell
    under it. The pin P_in is the row under the last, and P_out, if there is one, is the first row.

    With `paired`, the cells of a row go in twos. A module combines both cells' shared output for
    their input `pair`, and `outer` has that output from the neighbour on the other side.
    """

    cell: Module
    width: int
    height: int
    boundary: str  # "wrap", "zero-flux" or "constant"
    controls: tuple[str, ...]
    stored: Mapping[str, int]  # bits
    shared: tuple[Shared, ...]
    paired: tuple[Shared, Module] | None

    @property
    def modules(self) -> list[Module]:
        return [self.cell, self.paired[1]] if self.paired else [self.cell]

    def neighbour(self, row: int, col: int, down: int, right: int) -> tuple[int, int] | None:
        """None stands for a constant boundary."""
        row, col = row + down, col + right
        if self.boundary == "wrap":
            return row % self.height, col % self.width
        nearest = min(max(row, 0), self.height - 1), min(max(col, 0), self.width - 1)
        return nearest if self.boundary == "zero-flux" or nearest == (row, col) else None
