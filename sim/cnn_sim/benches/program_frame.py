"""The bench for a program's frame engine."""

from itertools import pairwise
from typing import Any

import cocotb

from cnn_hdl.interface.program_manifest import ProgramFrameManifest
from cnn_hdl.interface.registers import ACKNOWLEDGE, DONE, ERROR, GAVE_UP, RUN, SEND, STOP, STOPPED
from cnn_model.fixed import Codes
from cnn_sim.benches.bus import BusChecks
from cnn_sim.benches.frame_settings import ProgramSettingChecks
from cnn_sim.benches.instruction_store import MachineSettingChecks
from cnn_sim.benches.program_session import ProgramSession
from cnn_sim.benches.session import SMALL
from cnn_sim.checking.program_lockstep import ProgramLockstep
from cnn_sim.drivers.machine import MachineDriver
from cnn_sim.drivers.taps import TapFiles

_LONG_RESET = 8  # clocks


@cocotb.test()
async def frame_matches_the_program(dut: Any) -> None:
    with ProgramSession[ProgramFrameManifest](dut) as session:
        bench = _Bench(dut, session)
        await bench.engine.video.reset()
        await bench.check_reset_values()
        course = await bench.run(session.program_model)
        await BusChecks(bench.engine, session).check_the_bus()
        await bench.run_unattended("a second run, with no reset before it")
        await bench.check_giving_up(course)
        if session.can_try("a stop, a broken frame and a reset in mid-run", largest=SMALL):
            await bench.check_interruptions()
        for model in session.further_programs():
            await bench.run(model)
        if (settings := session.job.manifest.settings) is not None:
            checks = MachineSettingChecks if settings.store else ProgramSettingChecks
            await checks(bench.engine, session).run()
        await bench.engine.video.reset(_LONG_RESET)
        await bench.check_reset_values()
        await bench.engine.video.check_silence(session.model)


class _Bench:
    def __init__(self, dut: Any, session: ProgramSession[ProgramFrameManifest]) -> None:
        self._session, self._manifest = session, session.job.manifest
        self._instructions = self._manifest.instructions
        self.engine = MachineDriver(dut, session.job, session.heartbeat, session.model)
        self._taps = TapFiles(dut, self._manifest)
        self._lines = self.engine.video.lines(session.job.start)
        session.skip_statements_but({each.statement for each in self._instructions})

    async def check_reset_values(self) -> None:
        manifest = self._manifest
        values = {"LIMIT": manifest.limit, "ID": manifest.identity, "CLOCKS": 0}
        for name, value in (values | {"WIDTH": manifest.width, "HEIGHT": manifest.height}).items():
            await self.engine.expect(name, value, "after a reset")
        await self.engine.expect_status(0, "after a reset")

    async def run(self, model: ProgramLockstep) -> list[int]:
        """Compare every call and the result. Give the instructions' numbers as they ran."""
        engine, session = self.engine, self._session
        engine.model = model
        await engine.load(engine.video.lines(model.state))
        if session.has_taps:
            await self._taps.collect()  # of runs that are done with
        named = await engine.run_program(model.ended())
        course = []
        if session.has_taps:
            await self._taps.collect()
            course = self._taps.numbers(len(self._manifest.memories))
            self._compare_calls(model, course)
        else:
            model.advance()
        if named is None:
            raise model.fault("the run did not end")
        running = (self._instructions[number].statement for number in course)
        if session.has_taps and not (named and all(each in running for each in named)):
            raise model.fault(
                f"STATUS named the statements {named}, which did not run in that order"
            )
        await engine.expect_status(DONE, "after a run")
        clocks = await engine.read("CLOCKS")
        stated = sum(self._instructions[n].clocks for n in course) + self._manifest.closing_clocks
        if session.has_taps and clocks != stated:
            raise model.fault(f"CLOCKS is {clocks}, but the run's instructions take {stated}")
        if model is session.model:
            session.outcome.clocks = clocks
        session.finish_program(model, await engine.picture())
        await engine.write("CONTROL", ACKNOWLEDGE)
        await engine.expect_status(0, "once the run has been acknowledged")
        return course

    def _compare_calls(self, model: ProgramLockstep, course: list[int]) -> None:
        """A call's picture is the last that the RTL shows before it begins the next."""
        if any(number >= len(self._instructions) for number in course):
            raise model.fault("the sequencer ran an instruction that the program does not have")
        passes = [each for number in course if (each := self._instructions[number]).has_a_pass]
        starts = [place for place, each in enumerate(passes) if each.begins is not None]
        in_hardware = {each.begins for each in self._instructions}
        spans = pairwise([*starts, len(passes)])
        for done in model.calls():
            if model.numbers[done.call] not in in_hardware:
                continue
            first, stop = next(spans, (0, 0))
            if first == stop or passes[first].begins != model.numbers[done.call]:
                went = f"went to statement {passes[first].statement}" if first < stop else "ended"
                raise model.fault_at(done.call.statement, f"this was due, but the sequencer {went}")
            shown = [place for place in range(first, stop) if passes[place].shows is not None]
            if not shown:
                raise model.fault_at(done.call.statement, "the call did not end")
            self._session.compare_call(
                model, done, self._written(shown[-1], passes[shown[-1]].shows)
            )
        if (extra := next(spans, None)) is not None:
            raise model.fault(f"the sequencer went on to statement {passes[extra[0]].statement}")

    def _written(self, place: int, memory: int | None) -> Codes:
        assert memory is not None
        return self._taps.picture(memory - 1, place, self._manifest.memories[memory - 1])

    async def run_unattended(self, during: str) -> None:
        """The user's picture again. Its run and its send are ordered while it still loads."""
        engine = self.engine
        engine.model = model = self._session.program_model
        first_line, *lines = self._lines
        first_beat = engine.video.beats_out
        engine.video.stop_the_sink()
        await engine.send([first_line])
        await engine.write("CONTROL", RUN | SEND)
        await engine.send(lines)
        await engine.wait_for_a_beat(passes=engine.most_passes(model))
        model.check(await engine.receive(first_beat), during)
        await engine.expect_status(DONE, f"after {during}")

    async def check_giving_up(self, course: list[int]) -> None:
        """With a LIMIT of 1, the run must end at the first loop that went round again."""
        engine, instructions = self.engine, self._instructions
        if not any(each.may_give_up for each in instructions):
            return
        again = (a for a, b in pairwise(course) if instructions[a].may_give_up and b <= a)
        if (first := next(again, None)) is None:
            reason = "none went round again on this picture" if course else "the design has no taps"
            return self._session.skip("a loop that gives up", reason)
        await engine.write("LIMIT", 1)
        await engine.load(self._lines)
        await engine.run_program(self._session.program_model)
        await engine.expect_status(
            DONE | GAVE_UP, "with a LIMIT of 1", instructions[first].statement
        )
        await engine.write("LIMIT", self._manifest.limit)
        await self.run_unattended("a run after one that gave up")

    async def check_interruptions(self) -> None:
        engine, (first_line, *lines) = self.engine, self._lines
        if lines:  # or else the load is over before the commands come
            await engine.send([first_line])
            await engine.write("CONTROL", RUN)
            await engine.write("CONTROL", STOP)
            await engine.wait_for_load()
            first = self._instructions[0].statement
            await engine.expect_status(DONE | STOPPED | ERROR, "after a load was given up", first)
            await self.run_unattended("a run after a stop")
        await engine.load(self._lines)
        await engine.write("CONTROL", RUN | SEND)
        await engine.video.wait_clocks(self._instructions[0].clocks // 2)
        await engine.video.reset()
        await self.check_reset_values()
        await self.run_unattended("a run after a reset in mid-run")
