"""The bench's ends of the two AXI4-Stream ports, which deal in whole lines."""

import os
from bisect import bisect
from collections import deque
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cnn_sim.drivers.player import Player
from cnn_sim.runner.traffic import COUNT_BITS, LINES_FILE, Queue

_NEVER = (1 << COUNT_BITS) - 1
_TLAST, _TUSER = 1, 2
_RUNS, _FLICKERS, _LONG_GAP = (1, 1, 2, 3, 5, 40), (1, 1, 2), 150


class Line(NamedTuple):
    beats: NDArray[np.uint8]  # by beat and byte, with the low byte first
    starts_a_frame: bool = False


class Source(Player):
    def __init__(self, dut: Any, queue: Queue) -> None:
        super().__init__(dut, queue)
        self.beat_bytes = queue.payload_bytes - 1
        self._line_ends: list[int] = []
        self._random = np.random.default_rng(0)

    def send(self, lines: Sequence[Line], has_gaps: bool) -> None:
        if not lines:
            return
        lengths = np.array([len(line.beats) for line in lines])
        ends = np.cumsum(lengths)
        records = np.zeros((ends[-1], 2 + self.beat_bytes), np.uint8)
        gaps, flags, data = records[:, 0], records[:, 1], records[:, :1:-1]
        np.concatenate([line.beats for line in lines], out=data)
        flags[ends - lengths] = [_TUSER * line.starts_a_frame for line in lines]
        flags[ends - 1] |= _TLAST
        if has_gaps:
            self._draw(gaps)
        self._line_ends += (self.queued + ends).tolist()
        self.play(records.tobytes())

    @property
    def lines_left(self) -> int:
        del self._line_ends[: bisect(self._line_ends, self.queued - self.left)]
        return len(self._line_ends)

    def _draw(self, gaps: NDArray[np.uint8]) -> None:
        """Mostly flickers, and now and then a gap that is long enough to empty any FIFO."""
        places = np.cumsum(self._random.choice(_RUNS, len(gaps))) - 1
        places = places[places < len(gaps)]
        is_long = self._random.random(len(places)) < 0.01
        gaps[places] = np.where(is_long, _LONG_GAP, self._random.choice(_FLICKERS, len(places)))


class Sink:
    """`lines` has those that were collected: for each beat, tuser and then tdata, in binary."""

    def __init__(self, dut: Any, beat_digits: int) -> None:
        self._dut, self._beat_digits = dut, beat_digits
        self._collected = self._digits_collected = 0
        self.lines: deque[bytes] = deque()
        self.pace()
        self.want(1)

    def pace(self, *, stalls: bool = False, slow_from: int = _NEVER, slow_clocks: int = 0) -> None:
        """Each beat from `slow_from` on waits `slow_clocks`. Before it, `stalls` are random."""
        dut = self._dut
        dut.stalls.value, dut.stalls_from.value = stalls, self.beats if stalls else 0
        dut.slow_from.value, dut.slow_clocks.value = max(slow_from, 0), slow_clocks

    def stop(self) -> None:
        self.pace(slow_from=0, slow_clocks=_NEVER)

    @property
    def beats(self) -> int:
        """Since the last reset."""
        return int(self._dut.beats_out.value)

    def want(self, lines: int) -> None:
        """Have the harness tell when there are so many, with those in hand."""
        self._dut.lines_wanted.value = self._collected - len(self.lines) + lines

    def collect(self) -> bool:
        """Whether there is a line now."""
        for _ in range(int(self._dut.lines_out.value) - self._collected):
            self.lines.append(line := self._file.readline()[:-1])
            self._collected += 1
            self._digits_collected += len(line)
        return bool(self.lines)

    def is_empty(self) -> bool:
        """Whether every beat that came has been taken from `lines`."""
        return not self.collect() and self._digits_collected == self.beats * self._beat_digits

    def clear(self) -> None:
        """After a reset."""
        self.lines.clear()
        self._collected = self._digits_collected = 0
        self._file.seek(0, os.SEEK_END)

    @cached_property
    def _file(self) -> BinaryIO:
        return Path(LINES_FILE).open("rb")
