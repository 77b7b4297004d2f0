"""What the built-in stimulus does to a frame engine's ports, beyond sending pictures."""

import random

import numpy as np

from cnn_hdl.interface.manifest import FrameManifest
from cnn_hdl.interface.registers import BUSY, ERROR, PRESET, RUN, SEND, SETTLED, STOP, UNTIL_SETTLED
from cnn_model.arithmetic.system import are_equal
from cnn_model.fixed import Codes
from cnn_sim.benches.frame_commands import CommandChecks
from cnn_sim.benches.frame_registers import RegisterChecks
from cnn_sim.benches.session import Session
from cnn_sim.drivers.frame import FrameDriver
from cnn_sim.drivers.video import first_line_of

_CELLS_FOR_EACH_PART, _MOST_REPEATS = 1500, 32


class Stress:
    def __init__(self, engine: FrameDriver, session: Session[FrameManifest]) -> None:
        self._engine, self._video, self._job = engine, engine.video, session.job
        self._commands = CommandChecks(engine, session)
        self._registers = RegisterChecks(engine, session)
        self._repeats = min(-(-_CELLS_FOR_EACH_PART // self._job.manifest.cells), _MOST_REPEATS)
        self._random = random.Random(0)

    async def run(self) -> None:
        for _ in range(self._repeats // 4 + 1):
            await self._load_noise("a frame of pixels with any bits")
            await self._command_during_a_run()
            await self._load_during_a_send()
        await self._fill_the_fifo()
        await self._send_to_a_slow_sink()
        await self._settle_sparse_pictures()
        await self._break_frames()
        await self._reset_at_many_moments()

    def _expect_to_hold(self, pixels: Codes) -> None:
        self._engine.model = self._job.model(self._video.start_of(pixels))

    async def _load_noise(self, during: str) -> None:
        engine, pixels = self._engine, self._video.noise()
        self._expect_to_hold(pixels)
        self._video.send(self._video.lines_of(pixels))
        await self._video.sent(engine.model)
        if await engine.wait_for_load():
            raise engine.model.fault(f"STATUS is not 0 after {during}")
        await engine.check_picture(during)

    async def _command_during_a_run(self) -> None:
        """A stop before it, and a second run or a preset during it, must have no effect."""
        engine, count = self._engine, 4 * self._engine.stages + self._random.randrange(3)
        first_beat = self._video.beats_out
        self._video.stop_the_sink()
        await engine.write("CONTROL", STOP)
        await engine.write("STEPS", count)
        await engine.write("CONTROL", RUN)
        await engine.write("STEPS", self._random.getrandbits(32))
        await engine.write("CONTROL", RUN | UNTIL_SETTLED | PRESET | SEND)
        await engine.wait_for_a_beat(passes=6)
        await engine.expect("DONE", count, "after commands during a run")
        await engine.expect("CLOCKS", engine.clocks_for(count), "after commands during a run")
        engine.model.advance(count)
        engine.model.check(await engine.receive(first_beat), "a send that waited for a run")

    async def _load_during_a_send(self) -> None:
        engine, video, pixels = self._engine, self._video, self._video.noise()
        await engine.write("CONTROL", SEND)
        await engine.wait_for_a_beat()
        video.send(video.lines_of(pixels))
        await video.wait_clocks(self._random.randrange(video.frame_beats + 1))
        await self._expect_frames(1, "a send that a load waits for")
        self._expect_to_hold(pixels)
        await video.sent(engine.model)
        await engine.wait_for_load()
        await engine.check_picture("a load that waited for a send")

    async def _fill_the_fifo(self) -> None:
        """With the sink stopped, a second send follows the first or waits behind it."""
        engine, video = self._engine, self._video
        for _ in range(3):  # from several places in the FIFO
            video.stop_the_sink()
            for _ in range(2):
                await engine.write("CONTROL", SEND)
                await video.wait_clocks(2 * video.frame_beats + 50)
                await engine.expect("STATUS", BUSY, "while the sink is stopped")
            await self._expect_frames(2, "emptying a full FIFO")
            await engine.wait(video.line_clocks)

    async def _send_to_a_slow_sink(self) -> None:
        """It keeps the FIFO full, so the send pauses at every place in the picture."""
        engine, video = self._engine, self._video
        for period in (2, 3, 4):
            await engine.write("CONTROL", SEND)
            await engine.wait_for_a_beat()
            await engine.write("CONTROL", SEND)
            video.take_one_beat_in(period)
            for _ in range(2):
                await video.expect(engine.model, "a send to a slow sink")
            video.stall(source=False, sink=False)
            await engine.wait(video.line_clocks)

    async def _expect_frames(self, count: int, during: str) -> None:
        video, model = self._video, self._engine.model
        video.stall(source=False, sink=True)
        for _ in range(count):
            await video.expect(model, during)
        video.stall(source=False, sink=False)

    async def _settle_sparse_pictures(self) -> None:
        """In a plain picture with one odd cell, that cell alone decides whether it has changed."""
        engine, job = self._engine, self._job
        one = job.system.format.one
        cells = self._random.sample(
            range(job.manifest.cells), min(job.manifest.cells, 2 * self._repeats)
        )
        for number, cell in enumerate(cells):
            plain = np.full_like(job.start[job.system.result], one if number % 8 == 7 else -one)
            plain.flat[cell] *= -1
            pictures = {each.name: plain for each in job.system.inputs}
            await self._commands.load(job.system.start(pictures))
            await engine.check_population()
            await self._settle_in_one_generation()
            if number % 8 == 0:
                await self._commands.check_settling()
                if await engine.run(2 * engine.stages + 1) & SETTLED:
                    raise engine.model.fault("STATUS says settled after a plain run")
                await engine.expect("DONE", 2 * engine.stages + 1, "after a plain run")

    async def _settle_in_one_generation(self) -> None:
        engine, before = self._engine, self._engine.model.state
        count = self._job.system.steps_per_generation // self._job.steps_at_a_time
        settled = bool(await engine.run(count, UNTIL_SETTLED) & SETTLED)
        engine.model.advance(count)
        if settled != are_equal(before, engine.model.state):
            raise engine.model.fault("STATUS is wrong about whether a generation changed a cell")

    async def _break_frames(self) -> None:
        engine, video, pixels = self._engine, self._video, self._video.noise()
        for fault, lines in video.broken_frames(self._job.start).items():
            await engine.send(lines)
            await video.wait_clocks(8)
            await engine.write("CONTROL", STOP)  # the only way to see a frame that is too short
            await engine.wait_for_load()
            await engine.expect("STATUS", ERROR, f"after {fault}")
            await self._load_noise(f"the frame after {fault}")
        await engine.load([video.stray_beat()])
        await engine.expect("STATUS", ERROR, "after a beat outside any frame")
        await engine.check_picture("a beat outside any frame")
        if len(pixels) > 1:
            await engine.send(video.lines_of(pixels)[:1])
            first_beat = video.beats_out
            await engine.write("CONTROL", SEND)
            video.send(video.lines_of(pixels))
            self._expect_to_hold(first_line_of(pixels))
            await engine.wait_for_a_beat()
            engine.model.check(await engine.receive(first_beat), "a short frame's zeros")
            await video.sent(engine.model)
            await engine.wait_for_load()

    async def _reset_at_many_moments(self) -> None:
        """A register that misses the reset shows only if it held something else just then."""
        engine, video = self._engine, self._video
        span = 2 * video.frame_beats + engine.clocks_for(engine.stages) + 20
        for number in range(self._repeats):
            broken = video.broken_frames(self._job.start)["a line that is too long"]
            await engine.write("STEPS", self._random.getrandbits(32))
            await engine.write("CONTROL", PRESET)
            if number % 2:
                await engine.write("STEPS", engine.stages)
            video.send(broken if number % 4 == 3 else video.lines_of(video.noise()))
            await engine.write("CONTROL", RUN | SEND | UNTIL_SETTLED)
            await video.wait_clocks(span * number // self._repeats + self._random.randrange(3))
            await video.reset()
            await self._registers.check_reset_values()
            await self._load_noise("the frame after a reset")
            await engine.run(1)
            engine.model.advance(1)
            await engine.check_population()
