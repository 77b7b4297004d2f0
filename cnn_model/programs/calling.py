"""Running one call, on the engine that suits it and all that the run has done before."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import pairwise

from cnn_model.arguments import check_choice
from cnn_model.arithmetic import reference
from cnn_model.arithmetic.system import State, System
from cnn_model.fixed import whole
from cnn_model.programs.bits import BitEngine, NotBinary
from cnn_model.programs.cells import Cells
from cnn_model.running.engine import ENGINES, Engine, EngineChoice, plain_generations

_GENERATIONS_AT_ONCE = 1 << 16  # an engine lists the population of each
_BIT_STEPS_FOR_A_START = 24  # to unpack the pictures and lay them out for a kernel takes as long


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
                if done := self._on_bits(system, given, steps):
                    return done
        return self._on_codes(system, given, steps)

    def _on_bits(
        self, system: System, given: Mapping[str, Cells], steps: int | None
    ) -> tuple[Cells, int] | None:
        """None if the call is so long that a kernel is quicker, as it skips what is at rest."""
        engine, length = BitEngine(system, given), system.steps_per_generation
        height, width, _ = given["input"].grid
        words = height * width // 64
        most = plain_generations(system, words, self._engine) + _BIT_STEPS_FOR_A_START
        if steps is None:
            most = min(most, self._patience)
            if (generations := _settle(engine.fingerprints(most))) is None:
                self._spent[system] += most
                return None
            return engine.result(), generations * length
        if steps > most * length:
            return None
        for _ in range(steps):
            engine.step()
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
        for most in choice.attempts(self._patience, spent):
            running = choice.for_generations(spent + most)
            if generations := _settle(_fingerprints(running, most)):
                return running.state(), generations
        raise Unsettled(None)


def _fingerprints(engine: Engine, most: int) -> Iterator[bytes]:
    """Of the start, and of so many generations. The engine may be further on than the last."""
    yield engine.fingerprint()
    while most:
        seen = engine.watch(most)
        most -= len(seen)
        yield from (fingerprint for _, fingerprint in seen)


def _settle(fingerprints: Iterable[bytes]) -> int | None:
    """How many generations it takes for one to change nothing, if any of these does."""
    repeats = Repeats()
    for generation, (before, now) in enumerate(pairwise(fingerprints), 1):
        if now == before:
            return generation
        if period := repeats.period(now):
            raise Unsettled(period)
    return None
