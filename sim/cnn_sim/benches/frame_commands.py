"""Checks each of a frame engine's commands, on the job's picture turned round."""

from itertools import pairwise

from cnn_hdl.interface.manifest import FrameManifest
from cnn_hdl.interface.registers import BUSY, ERROR, RESUME, RUN, SETTLED, STOP, UNTIL_SETTLED
from cnn_model.arithmetic.system import State, are_equal
from cnn_sim.benches.session import Session
from cnn_sim.drivers.frame import FrameDriver

_ENDLESS = 1 << 31


class CommandChecks:
    def __init__(self, engine: FrameDriver, session: Session[FrameManifest]) -> None:
        self._engine, self._video, self._job = engine, engine.video, session.job
        self._start = session.job.turned_round

    async def check_loads_and_runs(self) -> None:
        engine = self._engine
        broken = self._video.broken_frames(self._start)
        if not await engine.load(broken.pop("a line that is too long")) & ERROR:
            raise engine.model.fault("STATUS shows no error after a line that is too long")
        self._video.send([line for lines in broken.values() for line in lines])
        await self.load(self._start)
        for count in (1, 2 * engine.stages + 1, 0, *self._job.manifest.middle_counts):
            await engine.run(count)
            await engine.expect("DONE", count)
            await self._follow("a run in parts")
        await self.load(self._start)
        await self.check_settling()
        await self._stop_a_run()
        await self._follow("a run that was stopped")
        await self._reset_in_mid_run()

    async def check_stop_and_resume(self) -> None:
        engine, lines = self._engine, self._video.lines(self._start)
        if len(lines) > 1:
            await engine.send(lines[:-1])
            await self._video.wait_clocks(self._video.frame_beats + 20)
            await engine.expect("STATUS", BUSY, "while a load waits for its last line")
            await engine.write("CONTROL", STOP)
            await engine.wait_for_load()
            await engine.expect("STATUS", ERROR, "after a load was given up")
        await self.load(self._start)
        await self._stop_a_run()
        total = await engine.read("DONE") + engine.stages + 1
        await engine.write("STEPS", total)
        await engine.write("CONTROL", RUN | RESUME)
        await engine.wait(3 * engine.longest_pass)
        await engine.expect("DONE", total, "after a run was stopped and resumed")
        await self._follow("a run that was stopped and resumed")

    async def load(self, start: State) -> None:
        engine = self._engine
        engine.model = self._job.model(start)
        if await engine.load(self._video.lines(start)):
            raise engine.model.fault("STATUS is not 0 after a good frame")

    async def check_settling(self) -> None:
        """The engine must be at the start of a generation."""
        engine = self._engine
        per_generation = self._job.system.steps_per_generation // self._job.steps_at_a_time
        most = per_generation * (2 * engine.stages + 6)
        settled = bool(await engine.run(most, UNTIL_SETTLED) & SETTLED)
        generations = (await self._follow("a run until settled"))[::per_generation]
        still = [are_equal(*pair) for pair in pairwise(generations)]
        overshoot = engine.stages if per_generation == 1 else 1
        if (
            not still
            or settled != still[-1]
            or sum(still) > overshoot
            or (not settled and len(still) * per_generation != most)
        ):
            raise engine.model.fault("a run until settled stopped at the wrong step")

    async def _stop_a_run(self) -> None:
        engine = self._engine
        await engine.write("STEPS", _ENDLESS)
        await engine.write("CONTROL", RUN)
        await self._video.wait_clocks(8)
        await engine.write("CONTROL", STOP)
        await engine.wait(2 * engine.longest_pass)

    async def _reset_in_mid_run(self) -> None:
        engine = self._engine
        await engine.write("CONTROL", RUN)
        await self._video.wait_clocks(11)
        await self._video.reset()
        await self.load(self._start)
        await engine.run(engine.stages)
        await self._follow("a run after a reset in mid-run")

    async def _follow(self, during: str) -> list[State]:
        """Take the model as far as DONE says, and compare. Give its states on the way."""
        engine = self._engine
        states = [engine.model.state]
        if (done := await engine.read("DONE")) > 1000 * engine.stages:
            raise engine.model.fault(f"DONE is {done} after {during}")
        for _ in range(done):
            engine.model.advance()
            states.append(engine.model.state)
        await engine.check_picture(during)
        return states
