"""An engine holds a board and steps it. The reference engine is the plain one."""

import sys
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from cnn_model.arithmetic import reference
from cnn_model.arithmetic.quantised import Quantised
from cnn_model.errors import InputError
from cnn_model.fixed import Codes, whole

ENGINES = ("auto", "fast", "reference")

# The reference takes about half a second for this many taps, which is what Numba takes to load.
_PLAIN_TAPS = 2 * 10**8
_CELLS_FOR_A_CALL = 4000  # NumPy's own overhead, as so many more cells


class Engine(Protocol):
    def advance(self, generations: int) -> list[int]:
        """Run whole generations, and give the population after each."""

    def codes(self) -> Codes:
        """y, in an array that later steps leave alone."""

    def state(self) -> NDArray[Any]:
        """A contiguous array that is the same whenever y is, and cheap to get."""


class ReferenceEngine:
    def __init__(self, q: Quantised, y: Codes, u: Codes) -> None:
        self._q, self._y, self._u = q, y, u

    def advance(self, generations: int) -> list[int]:
        population = []
        for _ in range(generations):
            for _ in range(self._q.template.steps_per_generation):
                self._y = reference.step(self._q, self._y, self._u)
            population.append(int(np.count_nonzero(self._y > 0)))
        return population

    def codes(self) -> Codes:
        return self._y

    def state(self) -> NDArray[Any]:
        return np.ascontiguousarray(self._y)


class EngineChoice:
    """Starts an engine that suits the length, so that small jobs never import or compile."""

    def __init__(self, q: Quantised, y: Codes, u: Codes, name: str, threads: int | None) -> None:
        if name not in ENGINES:
            raise InputError(f"the engine must be one of {', '.join(ENGINES)}, not {name!r}")
        self._start = q, y, u
        self._threads = None if threads is None else whole(threads, "threads", 1, 1024)
        taps = (y.size + _CELLS_FOR_A_CALL) * (len(q.taps) + 4) * q.template.steps_per_generation
        affordable = {"fast": 0, "auto": _PLAIN_TAPS // taps, "reference": sys.maxsize}
        self.plain_generations = affordable[name]

    def for_generations(self, generations: int) -> Engine:
        if generations <= self.plain_generations:
            return ReferenceEngine(*self._start)
        from cnn_model.running.kernels import FastEngine

        return FastEngine(*self._start, self._threads)
