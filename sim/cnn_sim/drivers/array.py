"""Works an array through its ports, in codes."""

from typing import Any

import numpy as np
from cocotb.triggers import Timer

from cnn_hdl.interface.manifest import ArrayManifest
from cnn_model.arithmetic.system import State
from cnn_model.fixed import Codes
from cnn_sim.drivers.bits import characters_of, pack, unpack, words_by_place
from cnn_sim.runner.job import Heartbeat


class ArrayDriver:
    def __init__(self, dut: Any, manifest: ArrayManifest, heartbeat: Heartbeat) -> None:
        self._dut, self._heartbeat = dut, heartbeat
        self._shape = manifest.height, manifest.width
        self._encodings, self._updated = manifest.encodings, manifest.updated
        self.shifts = list(dict.fromkeys(manifest.shifts.values()))
        self._has_taps, self._in_rows = hasattr(dut, "sample"), manifest.layout == "rows"
        self._controls, self._half_period = ("rst", "step", *self.shifts), Timer(5, "ns")
        self._levels = {"sample": False}
        if self._has_taps:
            dut.sample.value = False

    async def clock(self, *high: str) -> None:
        """One clock with these controls high and the others low."""
        levels = {"clk": False, **{name: name in high for name in self._controls}}
        # From one step to the next, `look` has already waited with these levels.
        if high != ("step",) or not levels.items() <= self._levels.items():
            await self._settle(**levels)
        await self._settle(clk=True)
        self._heartbeat.beat()

    async def load(self, state: State, *also_high: str) -> None:
        words = {plane: each.encode(state[plane]) for plane, each in self._encodings.items()}
        await self._shift_in(words, *also_high)

    async def load_any_words(self, state: State, random: np.random.Generator) -> None:
        """Where several words stand for one code, any of them must do."""
        words = {}
        for plane, each in self._encodings.items():
            order = np.argsort(each.codes, kind="stable")
            first = np.searchsorted(each.codes[order], state[plane])
            beyond = np.searchsorted(each.codes[order], state[plane], "right")
            words[plane] = order[random.integers(first, beyond)]
        await self._shift_in(words)

    async def read(self) -> State:
        """Shift the rows out, and round again, so that the picture stays."""
        rows: dict[str, list[Codes]] = {plane: [] for plane in self._updated}
        for _ in range(self._shape[0]):
            for plane in rows:
                self._dut[f"{plane}_in"].value = row = self._dut[f"{plane}_out"].value
                rows[plane].append(self._decode(plane, row))
            await self.clock("shift")
        return {plane: np.array(each) for plane, each in rows.items()}

    async def look(self) -> State:
        """Every updated plane, through the taps if there are any."""
        if not self._has_taps:
            return await self.read()
        await self._settle(clk=False, sample=not self._levels["sample"])  # at either edge
        return {plane: self._snapshot(plane) for plane in self._updated}

    async def _shift_in(self, words: dict[str, Codes], *also_high: str) -> None:
        for row in range(self._shape[0]):
            for plane, each in self._encodings.items():
                self._dut[f"{plane}_in"].value = pack(words[plane][row], each.bits)
            await self.clock(*self.shifts, *also_high)

    async def _settle(self, **levels: bool) -> None:
        """Half a clock with these levels. Only those that change are written."""
        for port, level in levels.items():
            if self._levels.get(port) != level:
                self._dut[port].value = self._levels[port] = level
        await self._half_period

    def _snapshot(self, plane: str) -> Codes:
        encoding, (height, width) = self._encodings[plane], self._shape
        digits = characters_of(self._dut[f"{plane}_snapshot"].value)
        if self._in_rows:
            places = digits.reshape(height, encoding.bits, width).swapaxes(0, 1)
        else:
            places = np.moveaxis(digits.reshape(height, width, encoding.bits), 2, 0)
        return encoding.decode(words_by_place(places))

    def _decode(self, plane: str, vector: Any) -> Codes:
        encoding = self._encodings[plane]
        return encoding.decode(unpack(vector, encoding.bits))
