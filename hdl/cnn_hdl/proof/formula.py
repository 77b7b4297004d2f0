"""What any cell's logic is held to: a system, and the values that its words may stand for."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from cnn_hdl.interface.encoding import Encoding
from cnn_model.arithmetic.system import System
from cnn_model.fixed import Codes

Cell = tuple[int, int]  # (row, column)
CodeOf = Callable[[str, Cell, int], str]  # Verilog for a plane's code in a cell, after some steps


class Stored(NamedTuple):
    """A word as one cell sees it. Cells that see alike can then share a proof."""

    plane: str
    down: int = 0
    right: int = 0
    entering: bool = False  # on the plane's input port, and not yet in a register

    def __str__(self) -> str:
        where = "in" if self.entering else self.down
        return f"{self.plane}_{where}_{self.right}".replace("-", "m")


class Formula(ABC):
    """An architecture adds its geometry, and what its controls do."""

    planes: list[str]  # those whose next words the logic gives
    controls: list[str]
    stepping: dict[str, int]  # the values of those that matter, when they ask for a step
    carried: dict[str, str]  # each of the planes that a step leaves, and the plane it then equals

    def __init__(
        self,
        system: System,
        reached: Mapping[str, Codes],
        encodings: Mapping[str, Encoding],
        steps_per_clock: int,
    ) -> None:
        self.system, self.steps_per_clock = system, steps_per_clock
        self.radius = system.radius * steps_per_clock
        self.loadable = {plane: system.codes_of(start) for plane, start in system.planes}
        # These sets are mere proposals, since the proof shows that nothing leads out of them.
        self.allowed = dict(reached)
        if steps_per_clock > 1:
            binary = np.array([-system.format.one, system.format.one])
            self.allowed |= dict.fromkeys(system.updated, binary)
        # The plain arithmetic still reads a plane that the design does not store, to show that
        # leaving it out is right.
        self.encodings = {
            plane: Encoding.evenly_spaced(system.format, self.loadable[plane])
            for plane in system.fixed
        } | dict(encodings)

    @abstractmethod
    def neighbour(self, cell: Cell, down: int, right: int) -> Cell | None:
        """None stands for a constant boundary."""

    @abstractmethod
    def seen_from(self, centre: Cell, plane: str, cell: Cell) -> Stored: ...

    @abstractmethod
    def expected(self, plane: str, cell: Cell, code: CodeOf) -> str:
        """Verilog for the code that the logic must give."""

    def may_be_border(self, word: Stored) -> bool:
        """Whether it may hold the code of a constant boundary, allowed or not."""
        return False

    def flag_of(self, word: Stored) -> Stored | None:
        """The bit, if there is one, that puts a constant boundary in the word's place."""
        return None

    def words_at(self, word: Stored) -> Codes:
        """All that it is assumed to hold."""
        border = [self.system.boundary] if self.may_be_border(word) else []
        return self.encodings[word.plane].words_for(np.append(self.allowed[word.plane], border))

    def unloadable(self) -> list[tuple[str, int]]:
        """The planes and codes that a run may start from, but that the proof would not cover."""
        return [
            (plane, code)
            for plane, codes in self.loadable.items()
            for code in np.setdiff1d(
                codes, np.intersect1d(self.allowed[plane], self.encodings[plane].codes)
            ).tolist()
        ]
