"""The model, stepped beside the RTL."""

from collections.abc import Callable, Mapping

import numpy as np

from cnn_hdl.interface.encoding import NO_CODE
from cnn_model.arithmetic import reference
from cnn_model.arithmetic.system import State, System
from cnn_model.fixed import Codes
from cnn_sim.checking.coverage import Tally
from cnn_sim.checking.report import Mismatch, side_by_side

Shown = Callable[[Codes], Codes]


class Differs(Exception):
    """Ends a bench at the first mismatch."""

    def __init__(self, mismatch: Mismatch) -> None:
        self.mismatch = mismatch


class Lockstep:
    def __init__(
        self, system: System, state: State, steps_at_a_time: int = 1, tally: Tally | None = None
    ) -> None:
        """With a `tally`, the steps count towards coverage."""
        self.system, self.state, self.step = system, state, 0
        self._steps_at_a_time, self._tally = steps_at_a_time, tally
        self._before: tuple[int, State] | None = None

    @property
    def result(self) -> Codes:
        return self.state[self.system.result]

    def advance(self, times: int = 1) -> None:
        if times:
            self._before = self.step, self.state
        for _ in range(times):
            after = reference.run(self.system, self.state, self._steps_at_a_time)
            if self._tally is not None:
                self._tally.count_step(self.step, self.state, after)
            self.state, self.step = after, self.step + self._steps_at_a_time

    def fault(self, what: str, row: int = 0) -> Differs:
        """For a fault of the ports or the control, which is not about one cell's value."""
        return Differs(Mismatch(self.step, row, 0, int(self.result[row, 0]), None, fault=what))

    def check(self, got: Mapping[str, Codes], during: str, shown: Shown = np.asarray) -> None:
        """`got` has those planes that the RTL shows, and `shown` turns codes into what it shows."""
        for plane, codes in got.items():
            if not np.array_equal(codes, shown(self.state[plane])):
                raise Differs(self._mismatch(plane, codes, during, shown))

    def _mismatch(self, plane: str, got: Codes, during: str, shown: Shown) -> Mismatch:
        system, expected = self.system, shown(self.state[plane])
        row, col = map(int, np.argwhere(got != expected)[0])
        update = system.updates[system.updated.index(plane)]
        read = {plane} | update.planes_read
        pictures = {name: self.state[name] for name in system.fixed if name in read}
        if self._before is not None:
            step, before = self._before
            pictures |= {f"{p} at step {step}": before[p] for p in system.updated if p in read}
        pictures = {title: shown(codes) for title, codes in pictures.items()}
        pictures |= {"model": expected, "RTL": got}
        view = side_by_side(pictures, row, col, max(system.radius, 1))
        value = None if got[row, col] == NO_CODE else int(got[row, col])
        return Mismatch(
            self.step, row, col, int(expected[row, col]), value, during, view, layer=update.layer
        )
