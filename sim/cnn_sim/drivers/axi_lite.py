"""An AXI4-Lite master that takes every liberty of the protocol."""

import random
import struct
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from cnn_sim.drivers.player import Player
from cnn_sim.runner.traffic import READS, WORDS_FILE, WRITES

LONGEST_DELAY = 40  # clocks
_DELAYS = (0, 0, 0, 0, 1, 1, 2, 3, 5, LONGEST_DELAY)
_NOT_BEFORE_A_RESET, _OFFERS_TILL_A_RESET = 255, 8  # clocks
_WRITE, _READ = struct.Struct(">3BIBI"), struct.Struct(">2BI")


class Write(NamedTuple):
    address: int
    data: int
    strobes: int = 0b1111


class AxiLiteMaster:
    """Transfers are queued, and begin at once. `writes` and `reads` tell when they have ended."""

    def __init__(self, dut: Any) -> None:
        self.writes, self.reads = Player(dut, WRITES), Player(dut, READS)
        self.dawdles = False  # whether each channel waits at random, apart from the others
        self._random = random.Random(0)

    def write(self, writes: Sequence[Write]) -> None:
        """Each is offered as soon as its channel is free, without waiting for a response."""
        records = (
            _WRITE.pack(self._delay(), self._delay(), self._response_delay(), at, strobes, data)
            for at, data, strobes in writes
        )
        self.writes.play(b"".join(records))

    def write_words(self, words: Sequence[tuple[int, int]]) -> None:
        self.write([Write(*word) for word in words])

    def read(self, addresses: Sequence[int]) -> None:
        records = (_READ.pack(self._delay(), self._response_delay(), at) for at in addresses)
        self.reads.play(b"".join(records))

    def words_read(self, count: int) -> list[int]:
        """The answers to the last reads."""
        words = self._words.read().split()
        return [int(word, 16) for word in words[len(words) - count :]]

    def offer_and_leave(self, address: int, data: int) -> None:
        """Writes and reads whose responses are never taken. A reset must follow soon."""
        write = _WRITE.pack(0, 0, _NOT_BEFORE_A_RESET, address, 0b1111, data)
        self.writes.play(write * _OFFERS_TILL_A_RESET)
        self.reads.play(_READ.pack(0, _NOT_BEFORE_A_RESET, address) * _OFFERS_TILL_A_RESET)

    @cached_property
    def _words(self) -> BinaryIO:
        return Path(WORDS_FILE).open("rb")

    def _delay(self) -> int:
        return self._random.choice(_DELAYS) if self.dawdles else 0

    def _response_delay(self) -> int:
        """Any delay waits for valid first, since a slave may not wait for ready."""
        return 1 + self._delay() if self.dawdles and self._random.random() < 0.7 else 0
