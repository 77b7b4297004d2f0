"""Reads back what the harness wrote of each tap."""

from itertools import takewhile
from pathlib import Path
from typing import Any

import numpy as np
from cocotb.triggers import Timer

from cnn_hdl.interface.encoding import NO_CODE, Encoding
from cnn_hdl.interface.manifest import VideoManifest
from cnn_model.arithmetic.system import State
from cnn_model.fixed import Codes
from cnn_sim.drivers.bits import words_of
from cnn_sim.runner.harness import RESTART, TAP_FILE


class TapFiles:
    def __init__(self, dut: Any, manifest: VideoManifest) -> None:
        self._dut, self._manifest = dut, manifest
        self._read = {(n, plane): 0 for n, tap in enumerate(manifest.taps) for plane in tap.planes}
        self._passes: dict[tuple[int, str], list[bytes]] = {}

    async def collect(self) -> None:
        """Take in the frames or passes that began since the last call."""
        for level in (0, 1):
            self._dut.sample.value = level
            await Timer(1, "ps")
        for (tap, plane), start in self._read.items():
            with Path(TAP_FILE.format(stage=tap, plane=plane)).open("rb") as file:
                file.seek(start)
                self._passes[tap, plane] = file.read().split(f"{RESTART}\n".encode())[1:]
                self._read[tap, plane] = file.tell()

    def state(self, number: int, stage: int) -> State:
        """The codes that left a stage in one of those passes. Any that never came are NO_CODE."""
        manifest, (rows, beats) = self._manifest, self._manifest.halo
        line, first = manifest.line_beats, rows * manifest.line_beats + beats
        return {
            plane: self._codes(stage, plane, number, manifest.encodings[plane], first, line)
            for plane in manifest.updated
        }

    def picture(self, tap: int, number: int, bits: int) -> Codes:
        """The same for a program's picture, whose words are evenly spaced from -1 to +1."""
        manifest, one = self._manifest, 1 << self._manifest.signal_frac
        encoding = Encoding(np.array([-one, one]) if bits == 1 else np.arange(-one, one + 1))
        return self._codes(
            tap, "picture", number, encoding, 0, -(-manifest.width // manifest.lanes)
        )

    def numbers(self, tap: int) -> list[int]:
        """What a tap on a counter showed after its last restart, up to any X."""
        lines = b"".join(self._passes[tap, "picture"][-1:]).split()
        return [int(line, 2) for line in takewhile(bytes.isdigit, lines)]

    def _codes(
        self, tap: int, plane: str, number: int, encoding: Encoding, first: int, line: int
    ) -> Codes:
        """The picture begins `first` beats after the tap's lag, and a row takes `line` beats."""
        height, lanes, passes = (
            self._manifest.height,
            self._manifest.lanes,
            self._passes[tap, plane],
        )
        text = passes[number] if -len(passes) <= number < len(passes) else b""
        digits = np.frombuffer(text, np.uint8).reshape(-1, lanes * encoding.bits + 1)
        digits = digits[self._manifest.taps[tap].lag + first :][: height * line]
        codes = np.full(height * line * lanes, NO_CODE, np.int16)
        codes[: len(digits) * lanes] = encoding.decode(words_of(digits[:, -2::-1], encoding.bits))
        return codes.reshape(height, -1)[:, : self._manifest.width]
