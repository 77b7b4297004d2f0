"""Works a frame engine through its ports, as its software would."""

from typing import Any

import numpy as np

from cnn_hdl.frame.control import PLANNING_CLOCKS
from cnn_hdl.interface.manifest import FrameManifest
from cnn_hdl.interface.registers import BUSY, RUN, SEND
from cnn_model.arithmetic.system import State
from cnn_sim.checking.lockstep import Lockstep
from cnn_sim.drivers.axi_stream import Line
from cnn_sim.drivers.clock import clock_count
from cnn_sim.drivers.registers import RegisterDriver
from cnn_sim.drivers.video import VALID_MAY_NOT_WAIT, VideoPorts
from cnn_sim.runner.job import Heartbeat, Job

_COMMAND_CLOCKS = 4  # for which the engine is busy with a run command, and CLOCKS does not count


class FrameDriver(RegisterDriver):
    def __init__(
        self, dut: Any, job: Job[FrameManifest], heartbeat: Heartbeat, model: Lockstep
    ) -> None:
        super().__init__(VideoPorts(dut, job, heartbeat), job.manifest, model)
        self.stages = job.manifest.stages
        self._last_busy = 0  # the clock at which the last read that said busy was sent
        self.follow(job)

    def follow(self, job: Job[Any]) -> None:
        super().follow(job)
        manifest: FrameManifest = job.manifest
        sweep = (manifest.height + 2 * manifest.halo[0]) * manifest.line_beats
        self._manifest, self.longest_pass = manifest, 2 * (sweep + manifest.lag + self.stages) + 200

    async def send(self, lines: list[Line]) -> None:
        """Return once the engine has taken these lines."""
        self.video.send(lines, gaps=True)
        await self.video.sent(self.model)

    async def load(self, lines: list[Line]) -> int:
        await self.send(lines)
        return await self.wait_for_load()

    async def wait_for_load(self) -> int:
        """A broken frame is filled up at the rate of the port."""
        return await self.wait(self.video.line_clocks + 2 * self.video.frame_beats)

    async def run(self, count: int, flags: int = 0) -> int:
        """The status after a run of up to `count` steps, whose CLOCKS are checked."""
        await self.write("STEPS", count)
        before = clock_count()
        await self.write("CONTROL", RUN | flags)
        self._last_busy = commanded = clock_count()
        status = await self.wait_for_run(count if not flags else 1, (count + 1) * self.longest_pass)
        least, most = self._last_busy - commanded - _COMMAND_CLOCKS, clock_count() - before
        if not least <= (clocks := await self.read("CLOCKS")) <= most:
            raise self.model.fault(f"CLOCKS is {clocks}, but the run took {least} to {most} clocks")
        if not flags and self._manifest.port_revision >= 2:
            await self.expect("CLOCKS", self.clocks_for(count), f"after a run of {count}")
        return status

    def clocks_for(self, count: int) -> int:
        """As the datasheet has it."""
        return -(-count // self.stages) * self._manifest.pass_clocks + PLANNING_CLOCKS

    async def wait_for_run(self, steps: int, clocks: int) -> int:
        """As `wait`, for a run that has just begun, and is likely to take at least `steps`."""
        likely = self.clocks_for(steps) if self._manifest.port_revision >= 2 else 0
        return await self.wait(clocks, likely)

    async def wait(self, clocks: int, likely: int = 0) -> int:
        """The status, once the engine is not busy. It is read most often near `likely` clocks."""
        asked = start = clock_count()
        while (status := await self.read("STATUS")) & BUSY:
            self._last_busy, waited = asked, clock_count() - start
            if waited > clocks:
                raise self.model.fault("the engine stayed busy")
            await self.video.wait_clocks(max((likely - waited) * 7 // 8, (waited - likely) // 6))
            asked = clock_count()
        return status

    async def wait_for_a_beat(self, passes: int = 1) -> None:
        """Stop the sink, and wait for a picture that follows a load and so many passes."""
        patience = passes * self.longest_pass + 2 * self.video.frame_beats + self.video.line_clocks
        start = clock_count()
        self.video.stop_the_sink()
        while not self.video.offers_a_beat:
            if (waited := clock_count() - start) > patience:
                raise self.model.fault(f"the picture never came out ({VALID_MAY_NOT_WAIT})")
            await self.video.wait_clocks(waited // 8 + 1)

    async def picture(self) -> State:
        first_beat = self.video.beats_out
        await self.write("CONTROL", SEND)
        return await self.receive(first_beat)

    async def receive(self, first_beat: int) -> State:
        """The picture that has been asked for. m_axis had sent `first_beat` beats before it."""
        video, end = self.video, first_beat + self.video.frame_beats
        video.stall_to_the_end(end)
        if self._manifest.port_revision >= 2:
            await self._watch_busy_until(end)
        pixels = await video.receive(self.model)
        video.stall(source=False, sink=False)
        await self.wait(video.line_clocks)
        return video.shown(pixels, self.model)

    async def _watch_busy_until(self, last_beat: int) -> None:
        """If the beats stop coming, it leaves that for `receive` to report."""
        video, seen, since = self.video, self.video.beats_out, clock_count()
        while seen < last_beat and clock_count() - since < video.line_clocks:
            if not await self.read("STATUS") & BUSY and (unsent := last_beat - video.beats_out) > 0:
                raise self.model.fault(f"busy fell with {unsent} beat(s) of the picture unsent")
            await video.wait_clocks((last_beat - video.beats_out) // 4)
            if video.beats_out > seen:
                seen, since = video.beats_out, clock_count()

    async def check_population(self) -> None:
        await self.expect("POPULATION", int(np.count_nonzero(self.model.result > 0)))

    async def check_picture(self, during: str) -> None:
        self.model.check(await self.picture(), during)
        await self.check_population()
