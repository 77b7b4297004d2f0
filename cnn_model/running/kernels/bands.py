"""Shares sweeps among threads, each with a band of lines."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np

from cnn_model.running.kernels.compiler import Compiled
from cnn_model.running.kernels.layout import Array, Layout
from cnn_model.running.kernels.sweeps import BUFFERS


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
    the next band's results. The seams are then filled in, each from nothing to its full width.
    """

    def take(shrink: int, first: int, stop: int, tallies: Array) -> None:
        where = {"first": first, "stop": stop, "shrink": shrink}
        counts = {"sweeps": len(tallies), "tallies": tallies.ctypes.data}
        sweeps({**arguments, **buffers.addresses(), **where, **counts})

    if threads == 1:
        take(0, 0, layout.lines, tallies)
        buffers.swap(len(tallies))
        return
    edges = [layout.lines * n // threads for n in range(threads + 1)]
    at_once = max(layout.lines // threads // max(2 * layout.margin, 1), 1)
    by_thread = np.zeros((threads, *tallies.shape), tallies.dtype)
    with ThreadPoolExecutor(threads - 1) as pool:  # a lasting one would not survive a fork
        for done in range(0, len(tallies), at_once):
            own, *others = by_thread[:, done : done + at_once]
            for shrink, firsts in ((layout.margin, edges[:-1]), (-layout.margin, edges[1:])):
                running = pool.map(partial(take, shrink), firsts[1:], edges[2:], others)
                take(shrink, firsts[0], edges[1], own)
                list(running)
            buffers.swap(len(own))
    tallies += by_thread.sum(axis=0)
