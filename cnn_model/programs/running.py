"""Running a program's statements, one call after another."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import xxhash

from cnn_model.arithmetic.lowering import lower
from cnn_model.arithmetic.system import System
from cnn_model.errors import InputError
from cnn_model.fixed import Codes, Format, quantise
from cnn_model.language.changes import turned
from cnn_model.language.template import layers_of
from cnn_model.programs.calling import Caller, Repeats, Unsettled
from cnn_model.programs.cells import Cells, FlatCells, Grid
from cnn_model.programs.statements import (
    TEMPORARY,
    Block,
    Call,
    For,
    Operand,
    Statement,
    While,
    calls_in,
)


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


_Ran = tuple[Call, int]  # a call that has run, and its steps


@dataclass
class Execution:
    """One run of a program. `pictures` holds the inputs' codes at first, and grows as it goes."""

    block: Block
    format: Format
    pictures: dict[str, Codes]
    engine: str = "reference"
    threads: int | None = None

    def __post_init__(self) -> None:
        height, width = next(iter(self.pictures.values())).shape
        self._grid = Grid(height, width, self.format.one)
        self._cells = {name: Cells(self._grid, codes) for name, codes in self.pictures.items()}
        self._patience = patience(self.block, self.format, height * width)
        self._caller = Caller(self.engine, self.threads, self._patience)

    def __iter__(self) -> Iterator[Done]:
        for call, steps in self._block(self.block, {}):
            codes = self.pictures[call.target] = self._cells[call.target].codes
            yield Done(call, codes, steps)

    def quickly(self) -> Iterator[_Ran]:
        """As iterating, but what is packed stays so. `pictures` gets the named ones at the end."""
        yield from self._block(self.block, {})
        for name, cells in self._cells.items():
            if not name.startswith(TEMPORARY):
                self.pictures[name] = cells.codes

    def _block(self, block: Block, variables: Mapping[str, int]) -> Iterator[_Ran]:
        for item in block:
            if isinstance(item, Call):
                yield item, self._call(item, variables)
            elif isinstance(item, For):
                for number in range(item.count):
                    yield from self._block(item.body, {**variables, item.variable: number})
            else:
                yield from self._while(item, variables)

    def _while(self, loop: While, variables: Mapping[str, int]) -> Iterator[_Ran]:
        if loop.test == "any" and not self._cells[loop.picture].any():
            return
        repeats, changed = Repeats(), sorted({call.target for call in calls_in(loop.body)})
        for _ in range(self._patience):
            before = self._cells[loop.picture]
            yield from self._block(loop.body, variables)
            after = self._cells[loop.picture]
            if after.same_as(before) if loop.test == "changing" else not after.any():
                return
            if repeats.period(self._fingerprint(changed)):
                fault = "never ends, as its pictures repeat"
                break
        else:
            fault = f"has not ended after {self._patience:,} rounds"
        raise Endless(loop.statement, f"the loop {fault}; mend it, or write for _ in range(N):")

    def _fingerprint(self, names: list[str]) -> bytes:
        digest = xxhash.xxh3_128()
        for name in names:
            if name in self._cells:
                digest.update(xxhash.xxh3_128_digest(self._cells[name].memory.data))
        return digest.digest()

    def _call(self, call: Call, variables: Mapping[str, int]) -> int:
        system = system_for(call, call.turns(variables), self.format)
        given = {name: self._operand(call.arguments[name]) for name, _ in system.inputs}
        try:
            self._cells[call.target], steps = self._caller.run(system, given, call.steps)
        except Unsettled as unsettled:
            fault = f"has not settled after {self._patience:,} generations"
            if unsettled.period is not None:
                fault = f"oscillates with period {unsettled.period}"
            mend = "give the call a length with steps=N"
            raise Endless(call.statement, f"{call.name} {fault}; {mend}") from None
        return steps

    def _operand(self, operand: Operand) -> Cells:
        if isinstance(operand, str):
            return self._cells[operand]
        return FlatCells(self._grid, quantise(operand, self.format.signal_frac))
