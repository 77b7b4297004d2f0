"""An array at the far end of a link."""

import numpy as np

from cnn_hdl.devboard.protocol import COUNT_BYTES, LOADS, Command, row_bytes
from cnn_hdl.interface.manifest import Manifest
from cnn_model.arithmetic.system import State
from cnn_model.fixed import Codes
from cnn_sim.devboard.link import Link
from cnn_sim.drivers.bits import pack

_LONGEST_RUN = (1 << 8 * COUNT_BYTES) - 1


class RemoteArray:
    """Loads and runs the array on a board, in codes."""

    def __init__(self, link: Link, manifest: Manifest) -> None:
        self._link, self._row_bytes = link, row_bytes(manifest)
        self._encodings, self._result = manifest.encodings, manifest.result
        self._width, self._height = manifest.width, manifest.height

    def load(self, state: State) -> None:
        for plane, encoding in self._encodings.items():
            length = self._row_bytes[plane]
            for row in encoding.encode(state[plane]):
                self._link.ask(LOADS[plane], pack(row, encoding.bits).to_bytes(length, "little"))

    def run(self, clocks: int) -> State:
        """Step on this many clocks, and give the result."""
        size = self._height * self._row_bytes[self._result]
        while True:
            burst = min(clocks, _LONGEST_RUN)
            picture = self._link.ask(Command.RUN, burst.to_bytes(COUNT_BYTES, "little"), size)
            if not (clocks := clocks - burst):
                return {self._result: self._decode(picture)}

    def _decode(self, picture: bytes) -> Codes:
        encoding = self._encodings[self._result]
        rows = np.frombuffer(picture, np.uint8).reshape(self._height, -1)
        digits = np.unpackbits(rows, axis=1, count=self._width * encoding.bits, bitorder="little")
        words = digits.reshape(self._height, self._width, -1) @ (1 << np.arange(encoding.bits))
        return encoding.decode(words)
