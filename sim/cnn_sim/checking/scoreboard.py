"""The golden model, for a test that drives its own RTL."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cnn_hdl.interface.encoding import NO_CODE
from cnn_hdl.interface.pixels import KINDS, PixelFormat
from cnn_model import InputError, Network
from cnn_model.arguments import check_choice, check_instance
from cnn_model.fixed import Codes
from cnn_model.language.layers import unknown_layer
from cnn_model.language.template import layers_of
from cnn_model.network import asked_length, first_state, fitted, system_of
from cnn_model.running.start import CALLED, Picture, Pictures
from cnn_sim.checking.grey import as_pixels, grey_board, pixels_in
from cnn_sim.checking.lockstep import Differs, Lockstep
from cnn_sim.checking.report import Mismatch, MismatchError, Report


class Scoreboard:
    """Steps the plain model from `board`, and compares pictures from your RTL with it.

    Pictures go out and come back as codes. With `pixels="grey8"` they are 8-bit pixels instead,
    from 0 for black to 255 for white, and so is every array of integers given here.
    """

    def __init__(
        self,
        network: Network,
        board: Picture,
        *,
        initial: Picture | None = None,
        bias_map: Picture | None = None,
        mask: Picture | None = None,
        pixels: str = "code",
    ) -> None:
        check_instance(network, Network)
        check_choice(pixels, "pixels", KINDS)
        self._pixels, self._given_pixels = pixels, None
        pictures = Pictures(board, initial, bias_map, mask)
        if pixels == "grey8":
            self._given_pixels = pixels_in(board, "the picture")
            named = pictures._asdict().items()
            pictures = Pictures(*(grey_board(each, f"the {CALLED[name]}") for name, each in named))
        self._network, self._system = network, system_of(fitted(network, pictures))
        self._model = Lockstep(self._system, first_state(network, pictures))
        self._cells_compared = 0

    @property
    def y(self) -> NDArray[Any]:
        """The model's output now, row by row."""
        return self._shown(self._model.result)

    def y_of(self, layer: str) -> NDArray[Any]:
        """As `y`, but of any layer."""
        return self._shown(self._model.state[self._plane(layer)])

    @property
    def u(self) -> NDArray[Any]:
        """The input picture. Pixels are as they were given, even if the model keeps fewer bits."""
        if self._given_pixels is not None:
            return self._given_pixels.copy()
        return self._shown(self._system.pictures_in(self._model.state)["input"])

    @property
    def step(self) -> int:
        """How many steps the model has taken."""
        return self._model.step

    def advance(self, *, steps: int | None = None, generations: int | None = None) -> None:
        """Move the model on. With no length, that is by one generation."""
        length = asked_length(self._network.template, steps, generations)
        self._model.advance(self._system.steps_per_generation if length is None else length)

    def check(self, got: ArrayLike, *, layer: str | None = None) -> None:
        """Raise MismatchError, which fails a cocotb test, unless `got` is the model's y.

        Integers are codes or pixels, and booleans are +1 and -1. A masked cell stands for X or Z.
        `layer` names another layer than the result.
        """
        plane = self._system.result if layer is None else self._plane(layer)
        cells = self._comparable(got)
        self._cells_compared += cells.size
        try:
            self._model.check({plane: cells}, "the run" if self.step else "loading", self._shown)
        except Differs as error:
            raise MismatchError(self._report(error.mismatch)) from None

    def _plane(self, layer: str) -> str:
        planes = dict(zip(layers_of(self._network.template), self._system.updated, strict=True))
        if str(layer) not in planes:  # the layers of a .tem file are numbered
            raise InputError(unknown_layer(layer, list(planes)))
        return planes[str(layer)]

    def _shown(self, codes: Codes) -> NDArray[Any]:
        if self._pixels == "code":
            return codes.copy()
        return PixelFormat("grey8", self._system.format.signal_frac).to_port(codes).astype(np.uint8)

    def _comparable(self, got: ArrayLike) -> Codes:
        cells, one = np.asarray(got), self._system.format.one
        if cells.shape != self._model.result.shape:
            raise InputError(
                f"the model's (rows, columns) are {self._model.result.shape}, "
                f"but this picture's are {cells.shape}"
            )
        unknown = np.ma.asarray(got).mask
        if cells.dtype.kind == "b":
            cells = self._shown(np.where(cells, one, -one))
        elif self._pixels == "grey8":
            cells = as_pixels(np.where(unknown, 0, cells), "this picture")
        elif cells.dtype.kind not in "iu":
            raise InputError(f"give booleans or integer codes, not {cells.dtype}")
        return np.where(unknown, NO_CODE, cells.astype(np.int64))

    def _report(self, mismatch: Mismatch) -> Report:
        return Report(
            steps=self.step,
            cells_compared=self._cells_compared,
            population=[],
            first_mismatch=replace(mismatch, pixels=self._pixels),
            compared_at="ports",
            clocks=None,
            board=None,
        )
