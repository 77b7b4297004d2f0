"""Runs a kernel back and forth between two buffers, in bands of rows if there are threads."""

import os
import threading
from concurrent.futures import ThreadPoolExecutor
from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import NDArray

CONSTANT, WRAP, ZERO_FLUX = range(3)  # the frames know the boundaries by these numbers

_BYTES_FOR_A_THREAD = 1 << 20  # with less, waking the thread costs more than it saves


def border_mode(boundary: int | str) -> int:
    return {"wrap": WRAP, "zero-flux": ZERO_FLUX}.get(str(boundary), CONSTANT)


class Stepper:
    def __init__(
        self,
        kernel: ModuleType,
        start: NDArray[Any],
        height: int,
        fixed: tuple[object, ...],
        threads: int | None,
    ) -> None:
        """`fixed` are the kernel's arguments that stay the same for the whole run."""
        self.current, self._spare = start, start.copy()
        self._kernel, self._fixed = kernel, fixed
        if threads is None:
            threads = min(_cores(), max(start.nbytes // _BYTES_FOR_A_THREAD, 1))
        threads = min(threads, height)
        self._bands = [(height * n // threads, height * (n + 1) // threads) for n in range(threads)]

    def sweep(self, times: int) -> list[int]:
        """The number of cells above zero after each sweep."""
        alive = np.zeros((len(self._bands), times), np.int64)
        if len(self._bands) == 1:
            self._kernel.sweeps(self.current, self._spare, *self._bands[0], self._fixed, alive[0])
        else:
            self._in_threads(alive)
        if times % 2:
            self.current, self._spare = self._spare, self.current
        return alive.sum(axis=0).tolist()

    def _in_threads(self, alive: NDArray[np.int64]) -> None:
        """Plain threads, since Numba's own pools are unsafe after a fork or from two threads."""
        all_done = threading.Barrier(len(self._bands))

        def work(band: int) -> None:
            old, new = self.current, self._spare
            try:
                for sweep in range(alive.shape[1]):
                    self._kernel.sweeps(
                        old, new, *self._bands[band], self._fixed, alive[band, sweep : sweep + 1]
                    )
                    all_done.wait()
                    old, new = new, old
            except BaseException:
                all_done.abort()
                raise

        with ThreadPoolExecutor(len(self._bands) - 1) as pool:
            others = pool.map(work, range(1, len(self._bands)))
            work(0)
            list(others)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
