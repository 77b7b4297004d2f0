"""Reads back what the harness wrote of each stage's output."""

from pathlib import Path
from typing import Any

import numpy as np
from cocotb.triggers import Timer

from cnn_hdl.interface.encoding import NO_CODE
from cnn_hdl.interface.manifest import encodings_of
from cnn_model.fixed import Codes
from cnn_sim.drivers.bits import words_of
from cnn_sim.runner.harness import RESTART, TAP_FILE


class StageTaps:
    def __init__(self, dut: Any, manifest: dict[str, Any]) -> None:
        self._dut, self._manifest = dut, manifest
        self._encoding = encodings_of(manifest)["y"]
        self._read = [0] * manifest["stages"]
        self._sweeps: list[list[bytes]] = []

    async def collect(self) -> None:
        """Take in the sweeps, frames or passes, that began since the last call."""
        for level in (0, 1):
            self._dut.sample.value = level
            await Timer(1, "ps")
        self._sweeps = []
        for stage, start in enumerate(self._read):
            with Path(TAP_FILE.format(stage)).open("rb") as file:
                file.seek(start)
                self._sweeps.append(file.read().split(f"{RESTART}\n".encode())[1:])
                self._read[stage] = file.tell()

    def picture(self, sweep: int, stage: int) -> Codes:
        """The codes that left a stage. Any that never came are NO_CODE."""
        manifest, taps = self._manifest, self._manifest["taps"]
        height, width, lanes = manifest["height"], manifest["width"], manifest["lanes"]
        (rows, beats), line = taps["halo"], taps["line_beats"]
        text = b"".join(self._sweeps[stage][sweep : sweep + 1])
        digits = np.frombuffer(text, np.uint8).reshape(-1, lanes * self._encoding.bits + 1)
        digits = digits[taps["links"][stage]["lag"] + rows * line + beats :][: height * line]
        codes = np.full(height * line * lanes, NO_CODE, np.int16)
        codes[: len(digits) * lanes] = self._encoding.decode(
            words_of(digits[:, -2::-1], self._encoding.bits)
        )
        return codes.reshape(height, -1)[:, :width]
