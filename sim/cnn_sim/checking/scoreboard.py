"""The golden model, for a test that drives its own RTL."""

import numpy as np
from numpy.typing import ArrayLike

from cnn_hdl.interface.encoding import NO_CODE
from cnn_model import InputError, Network
from cnn_model.arguments import check_instance
from cnn_model.fixed import Codes
from cnn_model.network import asked_length, first_state, fitted, system_of
from cnn_model.running.start import Picture, Pictures
from cnn_sim.checking.lockstep import Differs, Lockstep
from cnn_sim.checking.report import Mismatch, MismatchError, Report


class Scoreboard:
    """Steps the plain model from `board`, and compares pictures from your RTL with it."""

    def __init__(
        self,
        network: Network,
        board: Picture,
        *,
        initial: Picture | None = None,
        bias_map: Picture | None = None,
        mask: Picture | None = None,
    ) -> None:
        check_instance(network, Network)
        pictures = Pictures(board, initial, bias_map, mask)
        self._network, self._system = network, system_of(fitted(network, pictures))
        self._model = Lockstep(self._system, first_state(network, pictures))
        self._cells_compared = 0

    @property
    def y(self) -> Codes:
        """The model's output now, as codes, row by row."""
        return self._model.result.copy()

    @property
    def u(self) -> Codes:
        """The input picture, as codes."""
        return self._system.pictures_in(self._model.state)["input"].copy()

    @property
    def step(self) -> int:
        """How many steps the model has taken."""
        return self._model.step

    def advance(self, *, steps: int | None = None, generations: int | None = None) -> None:
        """Move the model on. With no length, that is by one generation."""
        length = asked_length(self._network.template, steps, generations)
        self._model.advance(self._system.steps_per_generation if length is None else length)

    def check(self, got: ArrayLike) -> None:
        """Raise MismatchError, which fails a cocotb test, unless `got` is the model's y.

        Integers are codes, and booleans are +1 and -1. A masked cell stands for X or Z.
        """
        codes = self._codes(got)
        self._cells_compared += codes.size
        try:
            self._model.check({self._system.result: codes}, "the run" if self.step else "loading")
        except Differs as error:
            raise MismatchError(self._report(error.mismatch)) from None

    def _codes(self, got: ArrayLike) -> Codes:
        cells, one = np.asarray(got), self._system.format.one
        if cells.shape != self._model.result.shape:
            raise InputError(
                f"the model's (rows, columns) are {self._model.result.shape}, "
                f"but this picture's are {cells.shape}"
            )
        if cells.dtype.kind not in "biu":
            raise InputError(f"give booleans or integer codes, not {cells.dtype}")
        codes = np.where(cells, one, -one) if cells.dtype.kind == "b" else cells.astype(np.int64)
        return np.where(np.ma.asarray(got).mask, NO_CODE, codes)

    def _report(self, mismatch: Mismatch) -> Report:
        return Report(
            steps=self.step,
            cells_compared=self._cells_compared,
            population=[],
            first_mismatch=mismatch,
            compared_at="ports",
            clocks=None,
            board=None,
        )
