"""A program's model, run call by call beside the RTL."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from cnn_hdl.interface.encoding import NO_CODE
from cnn_model import Program
from cnn_model.arithmetic.system import State, System
from cnn_model.fixed import Codes
from cnn_model.programs.program import block_of, line_in_file, place_of
from cnn_model.programs.running import Done, Execution
from cnn_model.programs.statements import RESULT, TEMPORARY, Statement, calls_in
from cnn_sim.checking.coverage import Tally
from cnn_sim.checking.lockstep import Differs, Lockstep
from cnn_sim.checking.report import Mismatch, side_by_side


class ProgramLockstep(Lockstep):
    """`system` has the inputs and the result. `step` adds up the steps of the calls so far."""

    def __init__(
        self, program: Program, system: System, state: State, tally: Tally | None = None
    ) -> None:
        super().__init__(system, state, tally=tally)
        self._program = program
        self.numbers = {call: number for number, call in enumerate(calls_in(block_of(program)))}
        self.work = 0  # the calls so far, and their steps
        self._operands: dict[str, Codes] = {}
        self._sets_result = next(iter(self.numbers)).statement

    def calls(self) -> Iterator[Done]:
        """Run the program, with a pause after each call."""
        pictures = self.system.pictures_in(self.state)
        execution = Execution(block_of(self._program), self._program.format, dict(pictures))
        if self._tally is not None:
            self._tally.count_step(0, self.state, self.state)
        for done in execution:
            self.step += done.steps
            self.work += done.steps + 1
            self._operands = {name: pictures[name] for name in done.call.pictures_read}
            pictures[done.call.target] = done.codes
            if done.call.target == RESULT:
                self.state, self._sets_result = (
                    self.state | {RESULT: done.codes},
                    done.call.statement,
                )
            if self._tally is not None:
                self._tally.count_call(self.numbers[done.call], done.codes, not self._operands)
            yield done

    def advance(self, times: int = 1) -> None:
        """The whole program."""
        for _ in self.calls():
            pass

    def ended(self) -> "ProgramLockstep":
        """A twin that has run to its end."""
        twin = ProgramLockstep(self._program, self.system, self.state)
        twin.advance()
        return twin

    def check(self, got: Mapping[str, Codes], during: str, shown: object = None) -> None:
        self._compare(self._sets_result, self.result, got[RESULT], during, {})

    def check_call(self, done: Done, got: Codes, during: str) -> None:
        """`done` is the call that `calls` has just given."""
        operands = {
            "an operand" if name.startswith(TEMPORARY) else name: codes
            for name, codes in self._operands.items()
        }
        self._compare(done.call.statement, done.codes, got, during, operands)

    def fault_at(self, statement: Statement, what: str) -> Differs:
        """For a fault of the sequencer."""
        return Differs(Mismatch(self.step, 0, 0, 0, None, fault=what, **self._where(statement)))

    def _compare(
        self, statement: Statement, expected: Codes, got: Codes, during: str, operands: State
    ) -> None:
        for row, col in np.argwhere(got != expected)[:1].tolist():
            panels = {f"{name}, before": codes for name, codes in operands.items()}
            view = side_by_side(panels | {"model": expected, "RTL": got}, row, col, 1)
            value = None if got[row, col] == NO_CODE else int(got[row, col])
            wanted, where = int(expected[row, col]), self._where(statement)
            raise Differs(Mismatch(self.step, row, col, wanted, value, during, view, **where))

    def _where(self, statement: Statement) -> dict[str, Any]:
        place = f"{place_of(self._program, statement.line)} ({statement.text})"
        return {"line": line_in_file(self._program, statement.line), "statement": place}
