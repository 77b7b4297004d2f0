"""Move a picture through the user's own ports, as many cells a clock as `data` holds.

Cells go row by row, the first in the lowest bits. A cell of one bit is alive or dead, and a wider
one is a code in two's complement. With `pixels="grey8"`, a cell is an 8-bit pixel instead.
"""

from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from cnn_hdl.interface.pixels import KINDS
from cnn_model import InputError
from cnn_model.arguments import check_choice
from cnn_model.board import check_size
from cnn_model.fixed import whole
from cnn_sim.checking.grey import as_pixels
from cnn_sim.drivers.bits import pack, unpack

_WIDEST_CELL = 30  # bits


@dataclass
class _Port:
    clock: Any
    data: Any
    _: KW_ONLY
    bits: int = 1
    enable: Any = None
    address: Any = None
    timeout_clocks: int = 100_000
    pixels: str = "code"

    def __post_init__(self) -> None:
        check_choice(self.pixels, "pixels", KINDS)
        if self.pixels == "grey8":
            if self.bits not in (1, 8):
                raise InputError(f"a grey8 pixel has 8 bits, not {self.bits}; leave bits out")
            self.bits = 8

    def _beats(self, cells: int) -> int:
        lanes, spare = divmod(len(self.data), whole(self.bits, "bits", 1, _WIDEST_CELL))
        if spare or cells % lanes:
            raise InputError(
                f"{cells} cells of {self.bits} bit(s) do not make whole beats "
                f"on a port of {len(self.data)} bit(s)"
            )
        return cells // lanes

    async def _transfer(self, beat: int, handshake: Any) -> None:
        """Return at the rising edge where the beat passes."""
        if self.address is not None:
            self.address.value = beat
        self._set_enable(1)
        for _ in range(whole(self.timeout_clocks, "timeout_clocks", 1)):
            await self.clock.rising_edge
            level = "1" if handshake is None else str(handshake.value)
            if level == "1":
                return
            if level != "0":
                raise AssertionError(f"{handshake._name} is {level} at beat {beat}")
        raise TimeoutError(
            f"{handshake._name} stayed low for {self.timeout_clocks} clocks at beat {beat}"
        )

    def _set_enable(self, level: int) -> None:
        if self.enable is not None:
            self.enable.value = level


@dataclass(kw_only=True)
class PictureWriter(_Port):
    """Drives pictures onto `data`, in cells of `bits` bits. The other handles are optional.

    `enable` is high during a write, and `address` counts its beats from 0. A beat is held until
    `ready` is high, for at most `timeout_clocks`.
    """

    ready: Any = None

    async def write(self, codes: ArrayLike) -> None:
        """Take codes or pixels, such as a scoreboard's `u`. In one bit, a code above 0 is a 1."""
        cells = np.asarray(codes)
        beats = self._beats(cells.size)
        if self.pixels == "grey8":
            cells = as_pixels(cells, "the picture")
        elif self.bits == 1:
            cells = cells > 0
        elif cells.dtype.kind not in "iu":
            raise InputError(f"cells of {self.bits} bits take integer codes, not {cells.dtype}")
        elif not -(1 << self.bits - 1) <= cells.min() <= cells.max() < 1 << self.bits - 1:
            like_pixels = self.bits == 8 and cells.min() >= 0
            mend = '; for grey pixels, add pixels="grey8"' if like_pixels else ""
            raise InputError(
                f"codes from {cells.min()} to {cells.max()} do not fit in {self.bits} signed bits"
                f"{mend}"
            )
        for beat, words in enumerate(cells.astype(np.int64).reshape(beats, -1)):
            self.data.value = pack(words, self.bits)
            await self._transfer(beat, self.ready)
        self._set_enable(0)


@dataclass(kw_only=True)
class PictureReader(_Port):
    """Samples pictures from `data`, in cells of `bits` bits. The other handles are optional.

    `enable` is high while a beat is asked for, and `address` counts the beats from 0. The request
    stands until `valid` is high, for at most `timeout_clocks`. `data` is sampled at that rising
    edge, or `latency` clocks later.
    """

    valid: Any = None
    latency: int = 0

    async def read(self, size: tuple[int, int]) -> np.ma.MaskedArray[Any, Any]:
        """A picture of (width, height): pixels, codes, or booleans for one bit.

        X and Z are masked.
        """
        width, height = check_size(*size)
        beats, latency = [], whole(self.latency, "latency", 0)
        for beat in range(self._beats(width * height)):
            await self._transfer(beat, self.valid)
            self._set_enable(0)
            for _ in range(latency):
                await self.clock.rising_edge
            beats.append(unpack(self.data.value, self.bits))
        words = np.reshape(beats, (height, width))
        if self.pixels == "grey8":
            return np.ma.MaskedArray(words.astype(np.uint8), mask=words < 0)
        cells = words == 1 if self.bits == 1 else words - (words >> self.bits - 1 << self.bits)
        return np.ma.MaskedArray(cells, mask=words < 0)
