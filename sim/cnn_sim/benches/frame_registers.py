"""Checks a frame engine's AXI4-Lite port, and every bit of its registers."""

import random

from cocotb import start_soon

from cnn_hdl.interface.manifest import FrameManifest
from cnn_hdl.interface.registers import PRESET, RESUME, RUN, STOP
from cnn_sim.benches.session import Session
from cnn_sim.drivers.axi_lite import Write
from cnn_sim.drivers.frame import FrameDriver

_BITS = 32
_ALL_ONES = (1 << _BITS) - 1
_BURSTS = 24
_PAST_8_BITS = 259
_COMMAND_BITS = 0xFF  # the rest of CONTROL means nothing


class BusChecks:
    """For any frame engine. `setting` is its one register that can be written and read."""

    def __init__(
        self, engine: FrameDriver, session: Session[FrameManifest], setting: str = "STEPS"
    ) -> None:
        self._engine, self._manifest = engine, session.job.manifest
        self._addresses = self._manifest.registers
        self._thorough = bool(session.job.further)
        self._setting = setting
        settings = self._manifest.settings
        live = ["PROGRAM", *(settings.registers if settings else ())]
        self._idle = [name for name in self._addresses if name not in live]
        self._random = random.Random(0)

    async def check_the_bus(self) -> None:
        """Bursts of writes, of which only the strobed bytes of the setting may have an effect."""
        engine = self._engine
        values = {name: await engine.read(name) for name in self._addresses}
        engine.bus.dawdles = True
        for pattern in (_ALL_ONES, 0):
            for byte in range(4):
                await self._write_and_compare(
                    [Write(self._addresses[self._setting], pattern, 1 << byte)], values
                )
        for _ in range(_BURSTS * (4 if self._thorough else 1)):
            writes = [self._harmless_write() for _ in range(self._random.randint(1, 4))]
            await self._write_and_compare(writes, values)
        await self._expect_all(values, "after writes that should not change it")
        engine.bus.dawdles = False
        await engine.video.check_silence(engine.model)

    def _harmless_write(self) -> Write:
        name = self._random.choice([*self._idle, *[self._setting] * 4, "CONTROL"])
        data, strobes = self._random.getrandbits(_BITS), self._random.getrandbits(4)
        if name == "CONTROL" and strobes & 1:
            data &= ~_COMMAND_BITS
        return Write(self._addresses[name], data, strobes)

    async def _write_and_compare(self, writes: list[Write], values: dict[str, int]) -> None:
        """Other registers are read while the writes are under way. `values` is kept up to date."""
        engine = self._engine
        others = self._random.sample([name for name in self._addresses if name != self._setting], 3)
        writing = start_soon(engine.bus.write(writes))
        await self._expect_all({name: values[name] for name in others}, "during writes")
        await engine.answered(writing, len(writes), "write")
        for write in writes:
            if write.address == self._addresses[self._setting]:
                mask = sum(0xFF << 8 * byte for byte in range(4) if write.strobes >> byte & 1)
                values[self._setting] = values[self._setting] & ~mask | write.data & mask
        await engine.expect(self._setting, values[self._setting], "after writes with byte strobes")

    async def _expect_all(self, values: dict[str, int], when: str) -> None:
        read = await self._engine.read_all([self._addresses[name] for name in values])
        for (name, value), got in zip(values.items(), read, strict=True):
            if got != value:
                raise self._engine.model.fault(f"{name} is {got}, and should be {value} {when}")


class RegisterChecks(BusChecks):
    """Each check leaves the engine idle, with the picture of `engine.model`."""

    async def check_reset_values(self) -> None:
        size = {"WIDTH": self._manifest.width, "HEIGHT": self._manifest.height}
        await self._expect_all(dict.fromkeys(self._addresses, 0) | size, "after a reset")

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
            await engine.write("STEPS", (start + count) & _ALL_ONES)
            await engine.write("CONTROL", RUN | RESUME)
            await engine.wait_for_run(count, 3 * engine.longest_pass)
            after = f"after {count} more step(s) from {start}"
            await engine.expect("DONE", (start + count) & _ALL_ONES, after)
            await engine.expect("CLOCKS", (start + engine.clocks_for(count)) & _ALL_ONES, after)
            await engine.run(0)
            await engine.expect("DONE", 0, "after a run of no steps")
            engine.model.advance(count)
        await engine.check_picture("resumed runs")
