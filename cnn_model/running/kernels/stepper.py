"""Runs a kernel back and forth between two buffers, in bands of rows if there are threads."""

from concurrent.futures import ThreadPoolExecutor
from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cnn_model.support.machine import cores

CONSTANT, WRAP, ZERO_FLUX = range(3)  # the loops know the boundaries by these numbers

_BYTES_FOR_A_THREAD = 1 << 20  # with less, waking the thread costs more than it saves
_MOST_SWEEPS_AT_ONCE = 32  # more would leave too much to the seams, which take one thread
# Ctrl-C is heard only between calls of a kernel, so a thread is given this much work at a time.
_BYTES_FOR_A_CALL = 1 << 26
_MOST_SWEEPS_IN_A_CALL = 1 << 16  # each has a count to keep


def border_mode(boundary: int | str) -> int:
    return {"wrap": WRAP, "zero-flux": ZERO_FLUX}.get(str(boundary), CONSTANT)


class Stepper:
    def __init__(
        self,
        kernel: ModuleType,
        start: NDArray[Any],
        height: int,
        radius: int,
        fixed: tuple[object, ...],
        threads: int | None,
    ) -> None:
        """`fixed` are the kernel's arguments that stay the same for the whole run."""
        self.current, self._spare = start, start.copy()
        self._kernel, self._radius, self._fixed = kernel, radius, fixed
        if threads is None:
            threads = min(cores(), max(start.nbytes // _BYTES_FOR_A_THREAD, 1))
        threads = min(threads, height)
        self._bands = [(height * n // threads, height * (n + 1) // threads) for n in range(threads)]
        self._sweeps_at_once = min(
            height // threads // (2 * max(radius, 1)) + 1, _MOST_SWEEPS_AT_ONCE
        )
        affordable = _BYTES_FOR_A_CALL * threads // start.nbytes
        self._sweeps_in_a_call = min(max(affordable, 1), _MOST_SWEEPS_IN_A_CALL)

    def advance(self, generations: int, sweeps_each: int) -> list[int]:
        """The number of cells above zero after each generation."""
        population, total = [], generations * sweeps_each
        for done in range(0, total, self._sweeps_in_a_call):
            alive = self._sweep(min(self._sweeps_in_a_call, total - done))
            next_to_end = sweeps_each - 1 - done % sweeps_each
            population += alive[next_to_end::sweeps_each]
        return population

    def _sweep(self, times: int) -> list[int]:
        """The number of cells above zero after each sweep."""
        alive = np.zeros((len(self._bands), times), np.int64)
        if len(self._bands) == 1:
            self._kernel.sweeps(
                self.current, self._spare, *self._bands[0], 0, self._fixed, alive[0]
            )
            self._swap(times)
        else:
            # Plain threads, since Numba's own pools are unsafe after a fork or from two threads.
            with ThreadPoolExecutor(len(self._bands) - 1) as pool:
                for done in range(0, times, self._sweeps_at_once):
                    self._in_bands(pool, alive[:, done : done + self._sweeps_at_once])
        return alive.sum(axis=0).tolist()

    def _in_bands(self, pool: ThreadPoolExecutor, alive: NDArray[np.int64]) -> None:
        """Take several sweeps without making the threads wait for one another.

        Each band leaves out `radius` more rows at either edge with every sweep, since those would
        need the next band's results. One thread then fills in these seams.
        """
        sweeps, radius, fixed = self._kernel.sweeps, self._radius, self._fixed

        def run_ahead(band: int) -> None:
            sweeps(self.current, self._spare, *self._bands[band], radius, fixed, alive[band])

        others = pool.map(run_ahead, range(1, len(self._bands)))
        run_ahead(0)
        list(others)
        for sweep in range(1, alive.shape[1]):
            self._swap(1)
            for first, stop in self._bands:
                for rows in ((first, first + sweep * radius), (stop - sweep * radius, stop)):
                    sweeps(self.current, self._spare, *rows, 0, fixed, alive[0, sweep : sweep + 1])
        self._swap(1)

    def _swap(self, times: int) -> None:
        if times % 2:
            self.current, self._spare = self._spare, self.current
