"""The bench's end of a queue that the harness plays."""

from pathlib import Path
from typing import Any

from cnn_sim.runner.traffic import Queue


class Player:
    def __init__(self, dut: Any, queue: Queue) -> None:
        self._file, self._record_bytes = Path(queue.file).open("ab"), queue.record_bytes  # noqa: SIM115
        self._queued, self._played = dut[f"{queue.name}_queued"], dut[f"{queue.name}_played"]
        self.queued = self._file.tell() // self._record_bytes
        self.play(b"")

    def play(self, records: bytes) -> None:
        self._file.write(records)
        self._file.flush()
        self.queued += len(records) // self._record_bytes
        self._queued.value = self.queued

    @property
    def left(self) -> int:
        return self.queued - int(self._played.value)

    def is_idle(self) -> bool:
        return not self.left
