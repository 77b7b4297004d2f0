"""The model, stepped beside the RTL."""

import numpy as np

from cnn_hdl.interface.encoding import NO_CODE
from cnn_model.arithmetic import reference
from cnn_model.arithmetic.quantised import Quantised
from cnn_model.fixed import Codes
from cnn_sim.checking.report import Mismatch, side_by_side


class Differs(Exception):
    """Ends a bench at the first mismatch."""

    def __init__(self, mismatch: Mismatch) -> None:
        self.mismatch = mismatch


class Lockstep:
    def __init__(self, q: Quantised, y: Codes, u: Codes, stride: int = 1) -> None:
        """`stride` is how many steps the hardware takes at a time."""
        self.q, self.y, self.u, self._stride = q, y, u, stride
        self.step = 0
        self._before: Codes | None = None

    def advance(self) -> None:
        self._before = self.y
        for _ in range(self._stride):
            self.y = reference.step(self.q, self.y, self.u)
        self.step += self._stride

    def fault(self, what: str, row: int = 0) -> Differs:
        """For a fault of the ports or the control, which is not about one cell's value."""
        return Differs(Mismatch(self.step, row, 0, int(self.y[row, 0]), None, fault=what))

    def check(self, got: Codes, during: str) -> None:
        if np.array_equal(got, self.y):
            return
        row, col = map(int, np.argwhere(got != self.y)[0])
        pictures = {"u": self.u} if any(tap.plane == "u" for tap in self.q.taps) else {}
        if self._before is not None:
            pictures[f"y at step {self.step - self._stride}"] = self._before
        pictures |= {"model": self.y, "RTL": got}
        view = side_by_side(pictures, row, col, max(self.q.radius, 1))
        value = None if got[row, col] == NO_CODE else int(got[row, col])
        raise Differs(Mismatch(self.step, row, col, int(self.y[row, col]), value, during, view))
