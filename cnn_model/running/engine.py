"""An engine holds a state and steps it. The reference engine is the plain one."""

import sys
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from cnn_model.arithmetic import reference
from cnn_model.arithmetic.system import State, System
from cnn_model.errors import InputError
from cnn_model.fixed import whole

ENGINES = ("auto", "fast", "reference")

# The reference takes about half a second for this many terms, which is what Numba takes to load.
_PLAIN_TERMS = 2 * 10**8
_CELLS_FOR_A_CALL = 4000  # NumPy's own overhead, as so many more cells
_TERMS_FOR_AN_OUTPUT = 4


class Engine(Protocol):
    def advance(self, generations: int) -> list[int]:
        """Run whole generations, and give the population after each."""

    def state(self) -> State:
        """In arrays that later steps leave alone."""

    def memory(self) -> NDArray[Any]:
        """A contiguous array that is the same whenever the state is, and cheap to get."""


class ReferenceEngine:
    def __init__(self, system: System, state: State) -> None:
        self._system, self._state = system, state

    def advance(self, generations: int) -> list[int]:
        system, population = self._system, []
        for _ in range(generations):
            self._state = reference.run(system, self._state, system.steps_per_generation)
            population.append(int(np.count_nonzero(self._state[system.result] > 0)))
        return population

    def state(self) -> State:
        return self._state

    def memory(self) -> NDArray[Any]:
        return np.array([self._state[plane] for plane in self._system.updated])


class EngineChoice:
    """Starts an engine that suits the length, so that small jobs never import or compile."""

    def __init__(self, system: System, state: State, name: str, threads: int | None) -> None:
        if name not in ENGINES:
            raise InputError(f"the engine must be one of {', '.join(ENGINES)}, not {name!r}")
        self._system, self._state = system, state
        self._threads = None if threads is None else whole(threads, "threads", 1, 1024)
        cells = state[system.result].size + _CELLS_FOR_A_CALL
        terms = len(system.terms) + _TERMS_FOR_AN_OUTPUT * len(system.updates)
        work = cells * terms * system.steps_per_generation
        affordable = {"fast": 0, "auto": _PLAIN_TERMS // work, "reference": sys.maxsize}
        self.plain_generations = affordable[name]

    def for_generations(self, generations: int) -> Engine:
        if generations <= self.plain_generations:
            return ReferenceEngine(self._system, self._state)
        from cnn_model.running.kernels import FastEngine

        return FastEngine(self._system, self._state, self._threads)
