"""Checks every bit of a frame engine's registers."""

from cnn_hdl.interface.manifest import FrameManifest
from cnn_hdl.interface.registers import PRESET, RESUME, RUN, STOP
from cnn_sim.benches.bus import ALL_ONES, BusChecks
from cnn_sim.benches.session import Session
from cnn_sim.drivers.frame import FrameDriver

_BITS = 32
_PAST_8_BITS = 259


class RegisterChecks(BusChecks):
    """Each check leaves the engine idle, with the picture of `engine.model`."""

    def __init__(self, engine: FrameDriver, session: Session[FrameManifest]) -> None:
        super().__init__(engine, session)
        self._engine, self._manifest = engine, session.job.manifest

    async def check_reset_values(self) -> None:
        size = {"WIDTH": self._manifest.width, "HEIGHT": self._manifest.height}
        await self._engine.expect_all(dict.fromkeys(self._addresses, 0) | size, "after a reset")

    async def check_a_long_run_starts(self, steps: int) -> None:
        """An engine that loses the high bits of STEPS takes no step at all."""
        engine = self._engine
        await engine.write("STEPS", steps)
        await engine.write("CONTROL", RUN)
        await engine.video.wait_clocks(8)
        await engine.write("CONTROL", STOP)
        await engine.wait_for_run(1, 2 * engine.longest_pass)
        done = await engine.read("DONE")
        if not min(steps, engine.stages) <= done <= min(steps, 1000 * engine.stages):
            raise engine.model.fault(f"DONE is {done} after a run of {steps} steps was stopped")
        engine.model.advance(done)
        await engine.check_population()

    async def check_long_runs(self) -> None:
        engine = self._engine
        await engine.run(_PAST_8_BITS)
        await engine.expect("DONE", _PAST_8_BITS)
        engine.model.advance(_PAST_8_BITS)
        for bit in range(_BITS):
            await self.check_a_long_run_starts(1 << bit)
        await engine.check_picture("long runs")

    async def check_the_counters(self) -> None:
        """DONE and CLOCKS are preset to just below a carry into each bit, and to random values."""
        engine = self._engine
        carries = range(1, _BITS + 1) if self._thorough else (8, 16, 24, _BITS)
        starts = [(1 << bit) - 1 for bit in carries]
        starts += [self._random.getrandbits(_BITS) for _ in range(16 if self._thorough else 2)]
        for start in starts:
            count = self._random.randint(1, engine.stages + 1)
            await engine.write("STEPS", start)
            await engine.write("CONTROL", PRESET)
            await engine.write("STEPS", (start + count) & ALL_ONES)
            await engine.write("CONTROL", RUN | RESUME)
            await engine.wait_for_run(count, 3 * engine.longest_pass)
            after = f"after {count} more step(s) from {start}"
            await engine.expect("DONE", (start + count) & ALL_ONES, after)
            await engine.expect("CLOCKS", (start + engine.clocks_for(count)) & ALL_ONES, after)
            await engine.run(0)
            await engine.expect("DONE", 0, "after a run of no steps")
            engine.model.advance(count)
        await engine.check_picture("resumed runs")
