"""Shares sweeps among threads, each with a band of lines."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from cnn_model.running.kernels.compiler import Compiled
from cnn_model.running.kernels.layout import Array, Layout
from cnn_model.running.kernels.sweeps import BUFFERS

_MOST_SWEEPS_AT_ONCE = 32
_SEAM_SHARE = 16  # a band is this many times as deep as its seams, which take one thread


class Buffers:
    """The cells, and which segments of each line have changed. At first any may have."""

    def __init__(self, current: Array, spare: Array, lines: int) -> None:
        changes = np.full((2, lines), ~np.uint64(0))
        self._arrays = [current, spare, changes[0], changes[1]]
        self._addresses = [array.ctypes.data for array in self._arrays]  # which are slow to get
        self._turn = 0

    @property
    def current(self) -> Array:
        return self._arrays[self._turn]

    @property
    def changes(self) -> Array:
        return self._arrays[2 + self._turn]

    def addresses(self) -> dict[str, int]:
        return {name: self._addresses[n ^ self._turn] for n, name in enumerate(BUFFERS)}

    def swap(self, times: int) -> None:
        self._turn ^= times % 2


def sweep_in_bands(
    sweeps: Compiled,
    arguments: Mapping[str, int],
    buffers: Buffers,
    layout: Layout,
    threads: int,
    tallies: Array,
) -> None:
    """Take a sweep for each row of `tallies`, without making the threads wait after each.

    A band leaves out a margin more at either edge with every sweep, since those lines would need
    the next band's results. One thread then fills in these seams.
    """
    lines, margin = layout.lines, layout.margin

    def sweep(band: tuple[int, int], tallies: Array, shrink: int = margin) -> None:
        where = {"first": band[0], "stop": band[1], "shrink": shrink}
        counts = {"sweeps": len(tallies), "tallies": tallies.ctypes.data}
        sweeps({**arguments, **buffers.addresses(), **where, **counts})

    if threads == 1:
        sweep((0, lines), tallies, shrink=0)
        buffers.swap(len(tallies))
        return
    bands = [(lines * n // threads, lines * (n + 1) // threads) for n in range(threads)]
    at_once = min(lines // threads // (_SEAM_SHARE * max(margin, 1)) + 1, _MOST_SWEEPS_AT_ONCE)
    by_band = np.zeros((threads, *tallies.shape), tallies.dtype)
    with ThreadPoolExecutor(threads - 1) as pool:  # a lasting one would not survive a fork
        for done in range(0, len(tallies), at_once):
            own, *others = by_band[:, done : done + at_once]
            running = pool.map(sweep, bands[1:], others)
            sweep(bands[0], own)
            list(running)
            buffers.swap(1)
            for n in range(1, len(own)):
                for first, stop in bands:
                    sweep((first, first + n * margin), own[n : n + 1])
                    sweep((stop - n * margin, stop), own[n : n + 1])
                buffers.swap(1)
    tallies += by_band.sum(axis=0)
