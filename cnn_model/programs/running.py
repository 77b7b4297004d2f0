"""Running a program's statements, one call after another."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import xxhash

from cnn_model.arithmetic import reference
from cnn_model.arithmetic.lowering import lower
from cnn_model.arithmetic.system import State, System
from cnn_model.errors import InputError
from cnn_model.fixed import Codes, Format, quantise
from cnn_model.language.changes import turned
from cnn_model.language.template import layers_of
from cnn_model.programs.statements import Block, Call, For, Statement, While, calls_in
from cnn_model.running.engine import EngineChoice
from cnn_model.running.history import run_for, run_to_rest


class Endless(InputError):
    """A call that does not settle, or a loop that does not end."""

    def __init__(self, statement: Statement, message: str) -> None:
        super().__init__(message)
        self.statement = statement


class Done(NamedTuple):
    """A call that has run, with its result."""

    call: Call
    codes: Codes
    steps: int


def patience(block: Block, format: Format, cells: int) -> int:
    """How many generations a call may take to settle, and how many rounds a loop to end.

    That is enough for a wave to wind through every cell, and for a grey to take every code.
    """
    layers = (layer for call in calls_in(block) for layer in layers_of(call.template).values())
    slowest = max(layer.time_step.denominator for layer in layers)
    return min(max(1000, cells, 4 * format.one) * slowest, (1 << 31) - 1)


@lru_cache(maxsize=256)
def system_for(call: Call, turns: int, format: Format) -> System:
    return lower(turned(call.template, turns), format)


@dataclass
class Execution:
    """One run of a program. `pictures` holds the inputs' codes at first, and grows as it goes."""

    block: Block
    format: Format
    pictures: dict[str, Codes]
    engine: str = "reference"
    threads: int | None = None

    def __post_init__(self) -> None:
        self._like = next(iter(self.pictures.values()))
        self._patience = patience(self.block, self.format, self._like.size)

    def __iter__(self) -> Iterator[Done]:
        return self._block(self.block, {})

    def _block(self, block: Block, variables: Mapping[str, int]) -> Iterator[Done]:
        for item in block:
            if isinstance(item, Call):
                yield self._call(item, variables)
            elif isinstance(item, For):
                for number in range(item.count):
                    yield from self._block(item.body, {**variables, item.variable: number})
            else:
                yield from self._while(item, variables)

    def _while(self, loop: While, variables: Mapping[str, int]) -> Iterator[Done]:
        if loop.test == "any" and not (self.pictures[loop.picture] > 0).any():
            return
        landmark = None  # an earlier state, moved up at each power of two, as in Brent's method
        for rounds in range(1, self._patience + 1):
            before = self.pictures[loop.picture]
            yield from self._block(loop.body, variables)
            after = self.pictures[loop.picture]
            if np.array_equal(before, after) if loop.test == "changing" else (after <= 0).all():
                return
            if (state := self._fingerprint(loop)) == landmark:
                raise Endless(loop.statement, "the loop never ends, as its pictures repeat")
            if rounds.bit_count() == 1:
                landmark = state
        raise Endless(loop.statement, f"the loop has not ended after {self._patience:,} rounds")

    def _fingerprint(self, loop: While) -> bytes:
        digest = xxhash.xxh3_128()
        for name in sorted({call.target for call in calls_in(loop.body)} & self.pictures.keys()):
            digest.update(np.ascontiguousarray(self.pictures[name], np.int16).data)
        return digest.digest()

    def _call(self, call: Call, variables: Mapping[str, int]) -> Done:
        system = system_for(call, call.turns(variables), self.format)
        given = {}
        for name, binary in system.inputs:
            codes = self._codes(call.arguments[name])
            one = np.int16(self.format.one)
            given[name] = np.where(codes > 0, one, -one) if binary else codes
        state, steps = self._run(call, system, system.start(given))
        self.pictures[call.target] = state[system.result]
        return Done(call, state[system.result], steps)

    def _codes(self, operand: str | Fraction) -> Codes:
        if isinstance(operand, str):
            return self.pictures[operand]
        return np.full_like(self._like, quantise(operand, self.format.signal_frac))

    def _run(self, call: Call, system: System, start: State) -> tuple[State, int]:
        choice, length = (
            EngineChoice(system, start, self.engine, self.threads),
            system.steps_per_generation,
        )
        if call.steps is not None:
            generations, rest = divmod(call.steps, length)
            running = choice.for_generations(generations)
            run_for(running, 0, generations, lambda _: None)
            return reference.run(system, running.state(), rest), call.steps
        for most in dict.fromkeys([min(choice.plain_generations, self._patience), self._patience]):
            running = choice.for_generations(most)
            history = run_to_rest(running, 0, most, lambda _: None)
            if history.period == 1:
                return running.state(), (len(history.population) - 1) * length
            if history.period is not None:
                fault = f"oscillates with period {history.period}"
                break
        else:
            fault = f"has not settled after {self._patience:,} generations"
        raise Endless(call.statement, f"{call.name} {fault}; give the call a length with steps=N")
