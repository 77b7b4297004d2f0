"""Running one call, on the engine that suits it and all that the run has done before."""

from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

import xxhash
from numpy.typing import NDArray

from cnn_model.arguments import check_choice
from cnn_model.arithmetic import reference
from cnn_model.arithmetic.system import State, System
from cnn_model.fixed import whole
from cnn_model.programs.bits import BitEngine, NotBinary
from cnn_model.programs.cells import Cells
from cnn_model.running.engine import ENGINES, EngineChoice

_GENERATIONS_AT_ONCE = 1 << 16  # an engine lists the population of each


class Unsettled(Exception):
    """`period` is None if the call only ran out of time."""

    def __init__(self, period: int | None) -> None:
        self.period = period


class Repeats:
    """Finds a cycle of any length in constant memory, by Brent's method."""

    def __init__(self) -> None:
        self._count = self._marked_at = 0
        self._mark: bytes | None = None

    def period(self, fingerprint: bytes) -> int | None:
        """Give each state in turn."""
        self._count += 1
        if fingerprint == self._mark:
            return self._count - self._marked_at
        if self._count.bit_count() == 1:
            self._mark, self._marked_at = fingerprint, self._count
        return None


class Caller:
    """`patience` is how many generations a call may take to settle."""

    def __init__(self, engine: str, threads: int | None, patience: int) -> None:
        check_choice(engine, "the engine", ENGINES)
        self._threads = None if threads is None else whole(threads, "threads", 1, 1024)
        self._engine, self._patience = engine, patience
        # Generations so far, since many short calls are worth compiling for as one long one is.
        self._spent: Counter[System] = Counter()

    def run(
        self, system: System, given: Mapping[str, Cells], steps: int | None
    ) -> tuple[Cells, int]:
        """The result and the steps taken. With no `steps`, the last generation changes nothing."""
        if self._engine != "reference" and steps != 0:
            with suppress(NotBinary):
                return self._on_bits(system, given, steps)
        return self._on_codes(system, given, steps)

    def _on_bits(
        self, system: System, given: Mapping[str, Cells], steps: int | None
    ) -> tuple[Cells, int]:
        engine, length = BitEngine(system, given), system.steps_per_generation

        def advance(steps: int = length) -> None:
            for _ in range(steps):
                engine.step()

        if steps is None:
            steps = _settle(advance, engine.memory, self._patience) * length
        else:
            advance(steps)
        return engine.result(), steps

    def _on_codes(
        self, system: System, given: Mapping[str, Cells], steps: int | None
    ) -> tuple[Cells, int]:
        start = system.start(
            {
                name: given[name].binary_codes if binary else given[name].codes
                for name, binary in system.inputs
            }
        )
        choice = EngineChoice(system, start, self._engine, self._threads)
        if steps is None:
            state, generations = self._to_rest(choice, self._spent[system])
            steps = generations * system.steps_per_generation
        else:
            generations, rest = divmod(steps, system.steps_per_generation)
            running = choice.for_generations(generations and self._spent[system] + generations)
            for done in range(0, generations, _GENERATIONS_AT_ONCE):
                running.advance(min(generations - done, _GENERATIONS_AT_ONCE))
            state = reference.run(system, running.state(), rest)
        self._spent[system] += generations
        return Cells(given["input"].grid, state[system.result]), steps

    def _to_rest(self, choice: EngineChoice, spent: int) -> tuple[State, int]:
        """On the reference while that is cheap, and if that is not enough, afresh on a kernel."""

        def attempt(most: int) -> tuple[State, int]:
            running = choice.for_generations(spent + most)
            generations = _settle(lambda: running.advance(1), running.memory, most)
            return running.state(), generations

        if 0 < (plain := choice.plain_generations - spent) < self._patience:
            try:
                return attempt(plain)
            except Unsettled as unsettled:
                if unsettled.period is not None:
                    raise
        return attempt(self._patience)


def _settle(advance: Callable[[], object], memory: Callable[[], NDArray[Any]], most: int) -> int:
    """How many generations it takes for one to change nothing."""
    repeats, before = Repeats(), xxhash.xxh3_128_digest(memory().data)
    for generation in range(1, most + 1):
        advance()
        if (now := xxhash.xxh3_128_digest(memory().data)) == before:
            return generation
        if period := repeats.period(now):
            raise Unsettled(period)
        before = now
    raise Unsettled(None)
