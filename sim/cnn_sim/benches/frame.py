"""The bench for a frame engine."""

from itertools import pairwise
from typing import Any

import cocotb
import numpy as np
from cocotb.triggers import ClockCycles, Timer
from cocotb.utils import get_sim_time
from cocotbext.axi import AxiLiteBus, AxiLiteMaster

from cnn_hdl.frame.registers import BUSY, ERROR, REGISTERS, RUN, SEND, SETTLED, STOP, UNTIL_SETTLED
from cnn_model.fixed import Codes
from cnn_sim.benches.session import Session
from cnn_sim.scoreboard import Lockstep
from cnn_sim.taps import StageTaps
from cnn_sim.video import CLOCK_NS, LARGEST_TO_EXERCISE, VideoPorts

_CELLS_IN_A_BATCH = 5 * 10**7  # of what the taps write before it is compared


class FrameDriver:
    """Works a frame engine through its ports. Faults are reported against `model`."""

    def __init__(self, dut: Any, session: Session) -> None:
        self.model, manifest = session.model, session.job.manifest
        self.video = VideoPorts(dut, manifest, session.heartbeat)
        self._bus = AxiLiteMaster(AxiLiteBus.from_prefix(dut, "s_axil"), dut.clk, dut.rst)
        self._stages, taps = manifest["stages"], manifest["taps"]
        sweep = (manifest["height"] + 2 * taps["halo"][0]) * taps["line_beats"]
        self._pass_clocks = 2 * (sweep + taps["links"][-1]["lag"] + self._stages) + 200

    async def read(self, register: str) -> int:
        reading = self._bus.read_dword(REGISTERS[register])
        return int(
            await self.video.within(200, reading, self.model, f"{register} could not be read")
        )

    async def write(self, register: str, value: int) -> None:
        writing = self._bus.write_dword(REGISTERS[register], value)
        await self.video.within(200, writing, self.model, f"{register} could not be written")

    async def expect(self, register: str, value: int) -> None:
        if (got := await self.read(register)) != value:
            raise self.model.fault(f"{register} is {got}, and should be {value}")

    async def load(self, lines: list[Any]) -> int:
        self.video.stall(source=True, sink=False)
        self.video.send(lines)
        await self.video.sent(self.model)
        self.video.stall(source=False, sink=False)
        return await self.wait(self.video.line_clocks + self._pass_clocks * 1000)

    async def run(self, count: int, flags: int = 0) -> int:
        await self.write("STEPS", count)
        await self.write("CONTROL", RUN | flags)
        return await self.wait((count + 1) * self._pass_clocks)

    async def wait(self, clocks: int) -> int:
        """The status, once the engine is not busy."""
        start = get_sim_time("ns")
        while (status := await self.read("STATUS")) & BUSY:
            waited = int(get_sim_time("ns") - start) // CLOCK_NS
            if waited > clocks:
                raise self.model.fault("the engine stayed busy")
            await Timer((waited // 16 + 1) * CLOCK_NS, "ns")
        return status

    async def picture(self) -> Codes:
        self.video.stall(source=False, sink=True)
        await self.write("CONTROL", SEND)
        pixels = await self.video.receive(self.model)
        self.video.stall(source=False, sink=False)
        await self.wait(self.video.line_clocks)
        return self.video.codes(pixels, self.model)

    async def check_population(self) -> None:
        await self.expect("POPULATION", int(np.count_nonzero(self.model.y > 0)))


@cocotb.test()
async def frame_matches_the_model(dut: Any) -> None:
    with Session(dut) as session:
        engine = FrameDriver(dut, session)
        await engine.video.start()
        taps = StageTaps(dut, session.job.manifest)
        await _run(engine, taps, session)
        await _run_further(engine, taps, session)
        if session.job.y.size <= LARGEST_TO_EXERCISE:
            await _exercise(dut, engine, session)


async def _run(engine: FrameDriver, taps: StageTaps, session: Session) -> None:
    job, model, stages = session.job, session.model, session.job.manifest["stages"]
    await engine.expect("WIDTH", job.manifest["width"])
    await engine.expect("HEIGHT", job.manifest["height"])
    await engine.load(engine.video.lines(job.y, job.u))
    session.compare(await engine.picture())
    await engine.check_population()
    batch = stages * max(_CELLS_IN_A_BATCH // job.y.size // stages, 1) if session.has_taps else 1
    session.outcome.clocks = 0
    while count := min(batch, (job.steps - model.step) // job.stride):
        await engine.run(count)
        if session.has_taps:
            await taps.collect()
        for number in range(count):
            model.advance()
            place = _place_of(number, count, stages)
            session.compare(taps.picture(*place) if session.has_taps else await engine.picture())
        await engine.expect("DONE", count)
        await engine.check_population()
        session.outcome.clocks += await engine.read("CLOCKS")
    session.finish(await engine.picture())
    await engine.expect("STATUS", 0)
    await engine.video.check_silence(model)


async def _run_further(engine: FrameDriver, taps: StageTaps, session: Session) -> None:
    count, stages = session.further_steps // session.job.stride, session.job.manifest["stages"]
    for model in session.further_models():
        engine.model = model
        await engine.load(engine.video.lines(model.y, model.u))
        await engine.run(count)
        if session.has_taps:
            await taps.collect()
        for number in range(count):
            model.advance()
            if session.has_taps and model.step < session.further_steps:
                session.compare_further(model, taps.picture(*_place_of(number, count, stages)))
        session.compare_further(model, await engine.picture())
        await engine.check_population()


def _place_of(number: int, count: int, stages: int) -> tuple[int, int]:
    """The pass and the stage that take this one of a run's `count` steps."""
    sweep, stage = divmod(number, stages)
    resting = max((sweep + 1) * stages - count, 0)  # the first stages, in a short pass
    return sweep, resting + stage


async def _exercise(dut: Any, engine: FrameDriver, session: Session) -> None:
    """Broken frames, runs in parts, running until settled, stopping, and a reset in mid-run."""
    job, video, stages = session.job, engine.video, session.job.manifest["stages"]
    y, u = job.y[::-1, ::-1], job.u[::-1, ::-1]

    async def load_again() -> None:
        engine.model = Lockstep(job.q, y, u, job.stride)
        if await engine.load(video.lines(y, u)):
            raise engine.model.fault("STATUS is not 0 after a good frame")

    async def check_after(during: str) -> list[Codes]:
        pictures = [engine.model.y]
        for _ in range(await engine.read("DONE")):
            engine.model.advance()
            pictures.append(engine.model.y)
        engine.model.check(await engine.picture(), f"{during}, on the picture turned round")
        await engine.check_population()
        return pictures

    broken = video.broken_frames(y, u)
    if not await engine.load(broken.pop("a line that is too long")) & ERROR:
        raise engine.model.fault("STATUS shows no error after a line that is too long")
    video.send([line for lines in broken.values() for line in lines])
    await load_again()
    for count in (1, 2 * stages + 1, 0):
        await engine.run(count)
        await engine.expect("DONE", count)
        await check_after("a run in parts")

    await load_again()
    per_generation = job.q.template.steps_per_generation // job.stride
    most = per_generation * (2 * stages + 6)
    settled = bool(await engine.run(most, UNTIL_SETTLED) & SETTLED)
    generations = (await check_after("a run until settled"))[::per_generation]
    still = [np.array_equal(*pair) for pair in pairwise(generations)]
    overshoot = stages if per_generation == 1 else 1
    if (
        not still
        or settled != still[-1]
        or sum(still) > overshoot
        or (not settled and len(still) * per_generation != most)
    ):
        raise engine.model.fault("a run until settled stopped at the wrong step")

    await engine.write("STEPS", 1 << 31)
    await engine.write("CONTROL", RUN)
    await engine.write("CONTROL", STOP)
    await engine.wait(4 * video.line_clocks * job.manifest["height"])
    await check_after("a run that was stopped")

    await engine.write("CONTROL", RUN)
    await ClockCycles(dut.clk, 11)
    await video.reset()
    await load_again()
    await engine.run(stages)
    await check_after("a run after a reset in mid-run")
