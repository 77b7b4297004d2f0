"""Reads back what the harness wrote of each stage's output."""

from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
from cocotb.triggers import Timer

from cnn_hdl.interface.encoding import NO_CODE
from cnn_hdl.interface.manifest import VideoManifest
from cnn_model.arithmetic.system import State
from cnn_model.fixed import Codes
from cnn_sim.drivers.bits import words_of
from cnn_sim.runner.harness import RESTART, TAP_FILE


class StageTaps:
    def __init__(self, dut: Any, manifest: VideoManifest) -> None:
        self._dut, self._manifest = dut, manifest
        self._read = dict.fromkeys(product(range(manifest.stages), manifest.updated), 0)
        self._passes: dict[tuple[int, str], list[bytes]] = {}

    async def collect(self) -> None:
        """Take in the frames or passes that began since the last call."""
        for level in (0, 1):
            self._dut.sample.value = level
            await Timer(1, "ps")
        for (stage, plane), start in self._read.items():
            with Path(TAP_FILE.format(stage=stage, plane=plane)).open("rb") as file:
                file.seek(start)
                self._passes[stage, plane] = file.read().split(f"{RESTART}\n".encode())[1:]
                self._read[stage, plane] = file.tell()

    def state(self, number: int, stage: int) -> State:
        """The codes that left a stage in one of those passes. Any that never came are NO_CODE."""
        return {plane: self._codes(number, stage, plane) for plane in self._manifest.updated}

    def _codes(self, number: int, stage: int, plane: str) -> Codes:
        manifest, encoding = self._manifest, self._manifest.encodings[plane]
        height, lanes, line = manifest.height, manifest.lanes, manifest.line_beats
        rows, beats = manifest.halo
        text = b"".join(self._passes[stage, plane][number : number + 1])
        digits = np.frombuffer(text, np.uint8).reshape(-1, lanes * encoding.bits + 1)
        digits = digits[manifest.taps[stage].lag + rows * line + beats :][: height * line]
        codes = np.full(height * line * lanes, NO_CODE, np.int16)
        codes[: len(digits) * lanes] = encoding.decode(words_of(digits[:, -2::-1], encoding.bits))
        return codes.reshape(height, -1)[:, : manifest.width]
