"""What the benches of programs do beyond any other: compare the picture after each call."""

from collections.abc import Collection, Iterator
from typing import Any, TypeVar

import numpy as np

from cnn_hdl.interface.program_manifest import ProgramManifest
from cnn_model.arithmetic.system import State
from cnn_model.fixed import Codes
from cnn_model.programs.program import line_in_file
from cnn_model.programs.running import Done
from cnn_model.programs.statements import RESULT
from cnn_sim.benches.session import FURTHER, Session
from cnn_sim.checking.program_lockstep import ProgramLockstep
from cnn_sim.runner.job import append_frame

_Manifest = TypeVar("_Manifest", bound=ProgramManifest, covariant=True)


class ProgramSession(Session[_Manifest]):
    def __init__(self, dut: Any) -> None:
        super().__init__(dut)
        assert self.job.program is not None and isinstance(self.model, ProgramLockstep)
        self.program, self.program_model = self.job.program, self.model
        if not self.has_taps:
            self.skip("the pictures before the result", "the design has no taps")

    def further_programs(self) -> Iterator[ProgramLockstep]:
        return (model for model in self.further_models() if isinstance(model, ProgramLockstep))

    def skip_statements_but(self, in_hardware: Collection[int]) -> None:
        """By their numbers. The others are left out of the design."""
        statements = {call.statement for call in self.program_model.numbers}
        left_out = sorted(each.line for each in statements if each.number not in in_hardware)
        if lines := [str(line_in_file(self.program, line)) for line in left_out]:
            self.skip(
                f"line {', '.join(lines)}", "the result does not need it, so it has no hardware"
            )

    def compare_call(self, model: ProgramLockstep, done: Done, got: Codes) -> None:
        self.outcome.cells_compared += got.size
        if model is not self.model:
            return model.check_call(done, got, FURTHER)
        self.outcome.steps = model.step
        self.heartbeat.reach(model.step)
        model.check_call(done, got, "the run")
        if self.job.keep_frames:
            append_frame(got)

    def finish_program(self, model: ProgramLockstep, final: State) -> None:
        """The result, as the ports gave it."""
        if model is not self.model:
            return self.finish_further(model, final)
        self.outcome.steps = model.step
        if not self.has_taps:
            self.outcome.cells_compared += final[RESULT].size
        self.finish(final)
        self.outcome.population = [int(np.count_nonzero(final[RESULT] > 0))]
        if self.job.keep_frames:
            append_frame(final[RESULT])
