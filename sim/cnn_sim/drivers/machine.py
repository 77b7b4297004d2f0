"""Works a program's frame engine through its ports, as its software would."""

from itertools import groupby
from typing import Any

from cnn_hdl.interface.program_manifest import ProgramFrameManifest
from cnn_hdl.interface.registers import BUSY, DONE, RUN, STATEMENT_BITS
from cnn_sim.checking.lockstep import Lockstep
from cnn_sim.checking.program_lockstep import ProgramLockstep
from cnn_sim.drivers.clock import clock_count
from cnn_sim.drivers.frame import FrameDriver
from cnn_sim.runner.job import Heartbeat, Job

_COMMAND_CLOCKS = 8  # round a run, which CLOCKS does not count
_PASSES_FOR_A_STEP = 24  # a step may end the rounds of eight loops, and begin eight more


class MachineDriver(FrameDriver):
    def __init__(
        self, dut: Any, job: Job[ProgramFrameManifest], heartbeat: Heartbeat, model: Lockstep
    ) -> None:
        super().__init__(dut, job, heartbeat, model)
        self._irq = dut.irq

    def follow(self, job: Job[Any]) -> None:
        super().follow(job)
        self._instructions, self.longest_pass = job.manifest.instructions, job.manifest.pass_clocks

    def most_passes(self, model: ProgramLockstep) -> int:
        """In a run like this model's, which has ended."""
        return model.work * _PASSES_FOR_A_STEP + len(self._instructions)

    async def run_program(self, model: ProgramLockstep) -> list[int] | None:
        """The statements that STATUS was seen to name, or None if irq did not rise in time.

        `model` has ended, and so tells how long the run may take.
        """
        allowed, before = self.most_passes(model) * self.longest_pass, clock_count()
        known, seen = {each.statement for each in self._instructions}, []
        await self.write("CONTROL", RUN)
        await self.video.wait_clocks(2)
        last_busy = started = clock_count()
        while not self._irq.value:
            if (asked := clock_count()) - started > allowed:
                return None
            status = await self.read("STATUS")
            if not status & (BUSY | DONE) or status >> STATEMENT_BITS not in {0, *known}:
                raise self.model.fault(f"STATUS is {status:#x} during a run")
            seen.append(status >> STATEMENT_BITS)
            last_busy = asked
            await self.video.wait_clocks(max(self.longest_pass // 2, (asked - started) // 16))
        least, most = last_busy - started - _COMMAND_CLOCKS, clock_count() - before
        if not least <= (clocks := await self.read("CLOCKS")) <= most:
            raise self.model.fault(f"CLOCKS is {clocks}, but the run took {least} to {most} clocks")
        return [statement for statement, _ in groupby(seen) if statement]

    async def expect_status(self, flags: int, when: str, statement: int = 0) -> None:
        await self.expect("STATUS", statement << STATEMENT_BITS | flags, when)
        if bool(self._irq.value) != bool(flags & DONE):
            raise self.model.fault(f"irq is {'high' if self._irq.value else 'low'} {when}")
