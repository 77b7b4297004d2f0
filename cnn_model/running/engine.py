"""An engine holds a state and steps it. The reference engine is the plain one."""

import sys
from typing import Protocol

import numpy as np
import xxhash

from cnn_model.arithmetic import reference
from cnn_model.arithmetic.system import State, System
from cnn_model.errors import InputError
from cnn_model.fixed import whole

ENGINES = ("auto", "fast", "reference")

# The reference gets through this many terms while LLVM loads and compiles: a sixth of a second.
_PLAIN_TERMS = 8 * 10**7
_SAVING_ONCE_COMPILED = 16
_CELLS_FOR_A_CALL = 4000  # NumPy's own overhead, as so many more cells
_TERMS_FOR_AN_OUTPUT = 4

_COMPILED: set[int] = set()  # the hashes of the systems that this process has started a kernel for


class Engine(Protocol):
    def advance(self, generations: int) -> list[int]:
        """Run whole generations, and give the population after each."""

    def watch(self, most: int) -> list[tuple[int, bytes]]:
        """Run from 1 to `most` generations, and give the population and fingerprint after each."""

    def fingerprint(self) -> bytes:
        """128 bits that stand for the state, among those since the last `advance`."""

    def state(self) -> State:
        """In arrays that later steps leave alone."""


class ReferenceEngine:
    def __init__(self, system: System, state: State) -> None:
        self._system, self._state = system, state

    def advance(self, generations: int) -> list[int]:
        system, population = self._system, []
        for _ in range(generations):
            self._state = reference.run(system, self._state, system.steps_per_generation)
            population.append(int(np.count_nonzero(self._state[system.result] > 0)))
        return population

    def watch(self, most: int) -> list[tuple[int, bytes]]:
        return [(self.advance(1)[0], self.fingerprint())]

    def fingerprint(self) -> bytes:
        planes = np.array([self._state[plane] for plane in self._system.updated], order="C")
        return xxhash.xxh3_128_digest(planes.data)

    def state(self) -> State:
        return self._state


class EngineChoice:
    """Starts an engine that suits the length, so that small jobs never import or compile."""

    def __init__(self, system: System, state: State, name: str, threads: int | None) -> None:
        if name not in ENGINES:
            raise InputError(f"the engine must be one of {', '.join(ENGINES)}, not {name!r}")
        self._system, self._state = system, state
        self._threads = None if threads is None else whole(threads, "threads", 1, 1024)
        self._plain = plain_generations(system, state[system.result].size, name)

    def for_generations(self, generations: int) -> Engine:
        if generations <= self._plain:
            return ReferenceEngine(self._system, self._state)
        from cnn_model.running.kernels import FastEngine

        _COMPILED.add(hash(self._system))
        return FastEngine(self._system, self._state, self._threads)

    def attempts(self, most: int, spent: int = 0) -> list[int]:
        """The generations to give a run of unknown length, afresh each time. The last is `most`.

        The reference goes first only if it is likely to finish in what is left after `spent`.
        Where cells feed their neighbours, that means a wave's crossing of the board.
        """
        system = self._system
        reads = (term.read for term in system.terms)
        spreads = any(read.plane in system.updated and not read.at_centre for read in reads)
        likely = max(self._state[system.result].shape) if spreads else 2
        plain = self._plain - spent
        return [plain, most] if likely <= plain < most else [most]


def plain_generations(system: System, elements: int, engine: str) -> int:
    """How many to run in NumPy, on arrays of this size, rather than start a kernel."""
    terms = len(system.terms) + _TERMS_FOR_AN_OUTPUT * len(system.updates)
    work = (elements + _CELLS_FOR_A_CALL) * terms * system.steps_per_generation
    if hash(system) in _COMPILED:
        work *= _SAVING_ONCE_COMPILED
    return {"fast": 0, "auto": _PLAIN_TERMS // work, "reference": sys.maxsize}[engine]
