"""What the step of a video design is held to, for one of its systems."""

import numpy as np

from cnn_hdl.chain.layout import BEYOND, earlier
from cnn_hdl.interface.arithmetic import Arithmetic
from cnn_hdl.interface.encoding import Encoding
from cnn_hdl.interface.manifest import FrameManifest, VideoManifest
from cnn_hdl.proof.formula import Cell, CodeOf, Formula, Stored
from cnn_model import InputError
from cnn_model.analysis.reach import reach
from cnn_model.arithmetic.system import System

BYPASS = "bypass"


class StepFormula(Formula):
    """A cell is (0, its lane), in a picture without end whose other cells may be the boundary."""

    def __init__(
        self, system: System, arithmetic: Arithmetic, manifest: VideoManifest, mode: int
    ) -> None:
        _check_planes(system, arithmetic)
        steps = manifest.steps_per_clock
        super().__init__(system, reach(system).values, arithmetic.encodings, steps)
        self.arithmetic, self.module, self.mode = arithmetic, arithmetic.step.module, mode
        self.planes = [*system.updated, *arithmetic.carried]
        bypasses = isinstance(manifest, FrameManifest) and manifest.stages > 1
        self.stepping = {BYPASS: 0} if bypasses else {}
        self.controls, self.carried = list(self.stepping), arithmetic.carried
        for plane in system.updated:
            if (copy := earlier(plane)) in arithmetic.carried:
                self.encodings[copy] = self.encodings[plane]
                self.allowed[copy] = self.allowed[plane]
        self._bordered, self._flagged = set[str](), set[str]()
        if isinstance(system.boundary, int):
            for plane in self.loadable:
                has_a_word = system.boundary in self.encodings[plane].codes
                (self._bordered if has_a_word else self._flagged).add(plane)
            self.encodings[BEYOND], self.allowed[BEYOND] = Encoding(np.arange(2), 1), np.arange(2)

    def neighbour(self, cell: Cell, down: int, right: int) -> Cell:
        return cell[0] + down, cell[1] + right

    def seen_from(self, centre: Cell, plane: str, cell: Cell) -> Stored:
        return Stored(plane, cell[0] - centre[0], cell[1] - centre[1])

    def expected(self, plane: str, cell: Cell, code: CodeOf) -> str:
        if plane in self.carried:
            return code(self.carried[plane], cell, 0)
        stepped = code(plane, cell, self.steps_per_clock)
        return f"{BYPASS} ? {code(plane, cell, 0)} : {stepped}" if self.controls else stepped

    def may_be_border(self, word: Stored) -> bool:
        return word.plane in self._bordered and (word.down, word.right) != (0, 0)

    def flag_of(self, word: Stored) -> Stored | None:
        """The cell's own row is never beyond the top or the bottom."""
        return word._replace(plane=BEYOND) if word.plane in self._flagged and word.down else None


def _check_planes(system: System, arithmetic: Arithmetic) -> None:
    """Each stored plane is stepped or else carried, and an earlier copy is of its own plane."""
    stored, carried = arithmetic.encodings.keys(), arithmetic.carried.items()
    due = {(plane, plane) for plane in system.fixed if plane in stored}
    copies = {(earlier(plane), of) for plane in system.updated for of in (plane, earlier(plane))}
    has_the_planes = {*system.updated} <= stored <= {*system.updated, *system.fixed}
    if not has_the_planes or not due <= carried <= due | copies:
        raise InputError(
            f"{arithmetic.step.module} is not a step of this run's: it stores "
            f"{', '.join(stored)} and carries {', '.join(arithmetic.carried) or 'nothing'}, "
            f"where {', '.join(system.updated)} must be stepped"
        )
