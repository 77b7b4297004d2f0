"""Runs a kernel back and forth between two buffers, with the kind of sweep that suits the board."""

from collections.abc import Mapping, Sequence
from itertools import count

import numpy as np
from numpy.typing import NDArray

from cnn_model.running.kernels.bands import Buffers, sweep_in_bands
from cnn_model.running.kernels.layout import Array, Layout
from cnn_model.running.kernels.sweeps import TALLIES, Kernel, compiled_sweeps
from cnn_model.support.machine import cores

_BYTES_FOR_A_THREAD = 1 << 20  # with less, waking the thread costs more than it saves
# Ctrl-C is heard only between calls of a kernel, so a thread is given this much work at a time.
_BYTES_FOR_A_CALL = 1 << 27
_MOST_SWEEPS_IN_A_CALL = 1 << 16  # each has its tallies to keep
_SKEW = 2048  # half a page, since buffers that lie alike in their pages slow each other
_BUSY_SHARE = 1 / 6  # if more of the segments change, most have a neighbour that does
# The least work between two looks at whether a busy board has calmed down.
_LEAST_PLAIN_SWEEPS, _LEAST_PLAIN_BYTES = 16, 1 << 24

_SERIAL_NUMBERS = count()


class Stepper:
    """An engine, but for `state`. Its fingerprints are sums of changes since the start."""

    def __init__(
        self,
        kernel: Kernel,
        layout: Layout,
        start: Sequence[Array],
        *,
        population: int,
        sweeps_each: int,
        fixed: Mapping[str, Array | int],
        threads: int | None,
    ) -> None:
        """A generation is `sweeps_each`, and `fixed` has the kernel's own parameters."""
        self._kernel, self._layout, self._sweeps_each = kernel, layout, sweeps_each
        self._fixed, self._threads = fixed, threads  # the arrays must outlive their addresses
        cells = layout.stacked(start, kernel.bits, kernel.boundary)
        spare = layout.blank(kernel.planes, kernel.bits, _SKEW)
        spare[:] = cells
        self._buffers = Buffers(cells, spare, layout.lines)

        shift = (max(-(-layout.length // 64), layout.lanes) - 1).bit_length()
        self._segments = -(-layout.length >> shift)
        every = (1 << self._segments) - 1
        self._arguments = layout.sizes | {
            "segment_shift": shift,
            "every_segment": every,
            "end_segments": 1 | every ^ every >> 2,  # the last may be shorter than the margin
        }
        for name, each in fixed.items():
            self._arguments[name] = each if isinstance(each, int) else each.ctypes.data

        self._tally = np.array([population, next(_SERIAL_NUMBERS), 0], np.int64)
        self._changing = 1.0  # the share of the segments that did, as far as is known
        self._least_plain = max(_LEAST_PLAIN_SWEEPS, _LEAST_PLAIN_BYTES // cells.nbytes)
        self._done, self._plain_until, self._watched_since = 0, self._least_plain, 0

    @property
    def planes(self) -> Array:
        """Later sweeps write over them."""
        return self._layout.inside(self._buffers.current)

    def advance(self, generations: int) -> list[int]:
        """Each look at a busy board is put off for longer, so that looking costs little."""
        population, end = [], self._done + generations * self._sweeps_each
        while left := end - self._done:
            if self._done < self._plain_until:
                tallies = self._sweep(min(left, self._plain_until - self._done), watchful=False)
                self._watched_since = self._done
            else:
                calm_for = self._done - self._watched_since
                tallies = self._sweep(min(left, calm_for + 1), watchful=True)
                if self._changing > _BUSY_SHARE:
                    self._plain_until = 2 * self._done + self._least_plain
            population += tallies[:, 0].tolist()
        return population

    def watch(self, most: int) -> list[tuple[int, bytes]]:
        """It takes more at a time as the run grows, so that little is done past the run's end."""
        sweeps = min(self._done // 8, self._sweeps_in_a_call())
        end = self._done + min(sweeps // self._sweeps_each + 1, most) * self._sweeps_each
        seen: list[tuple[int, bytes]] = []
        while left := end - self._done:
            tallies = self._sweep(left, watchful=True, fingerprints=True)
            fingerprints = tallies[:, 1:].view("V16").ravel().tolist()
            seen += zip(tallies[:, 0].tolist(), fingerprints, strict=True)
        return seen

    def fingerprint(self) -> bytes:
        return self._tally[1:].tobytes()

    def _sweep(self, most: int, *, watchful: bool, fingerprints: bool = False) -> NDArray[np.int64]:
        """Take some sweeps, and give the tallies of those that end a generation."""
        if not watchful:
            self._changing = 1.0
        tallies = np.zeros((min(most, self._sweeps_in_a_call()), TALLIES), np.int64)
        sweeps = compiled_sweeps(self._kernel, self._layout.lanes, watchful)
        arguments = self._arguments | {"fingerprints": fingerprints}
        sweep_in_bands(sweeps, arguments, self._buffers, self._layout, self._bands(), tallies)
        changes = self._buffers.changes
        if watchful:
            tallies = self._tally + tallies.cumsum(axis=0)
            self._changing = int(np.bitwise_count(changes).sum()) / (changes.size * self._segments)
        else:
            changes[:] = ~np.uint64(0)
        first_to_end = -(self._done + 1) % self._sweeps_each
        self._tally, self._done = tallies[-1], self._done + len(tallies)
        return tallies[first_to_end :: self._sweeps_each]

    def _bands(self) -> int:
        busy_bytes = self._buffers.current.nbytes * min(self._changing / _BUSY_SHARE, 1)
        worthwhile = int(busy_bytes) // _BYTES_FOR_A_THREAD
        threads = self._threads or (min(cores(), worthwhile) if worthwhile else 1)
        return min(threads, self._layout.lines)

    def _sweeps_in_a_call(self) -> int:
        affordable = _BYTES_FOR_A_CALL * self._bands() // self._buffers.current.nbytes
        return min(max(affordable, 1), _MOST_SWEEPS_IN_A_CALL)
