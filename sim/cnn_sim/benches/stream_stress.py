"""What the built-in stimulus does to a stream's ports, beyond sending pictures."""

from typing import Any

import cocotb
import numpy as np

from cnn_hdl.interface.manifest import StreamManifest
from cnn_model.fixed import Codes
from cnn_sim.benches.session import Session
from cnn_sim.drivers.video import VideoPorts, first_line_of, rises

_PIXELS_FOR_EACH_PART, _MOST_REPEATS = 1500, 48


class Stress:
    def __init__(self, dut: Any, video: VideoPorts, session: Session[StreamManifest]) -> None:
        self._dut, self._video = dut, video
        self._job, self._model = session.job, session.model
        self._repeats = min(-(-_PIXELS_FOR_EACH_PART // self._job.manifest.cells), _MOST_REPEATS)

    async def run(self) -> None:
        self._video.stall(source=False, sink=False)
        raised = cocotb.start_soon(rises(self._dut.error))
        for _ in range(self._repeats):
            await self._pass_noise("a frame of pixels with any bits")
        if raised.done():
            raise self._model.fault("error rose during good frames")
        for _ in range(2):  # from two places in the FIFO
            await self._fill_and_empty()
        if self._job.manifest.height > 1:
            for gap in (0, 10):
                await self._cut_a_frame_short(gap)
            await self._fill_with_short_frames()
        await self._send_a_long_line()
        await self._send_a_stray_beat()
        await self._reset_at_many_moments()

    async def _expect(self, pixels: Codes, during: str) -> None:
        job, video = self._job, self._video
        model = job.model(video.start_of(pixels), job.steps)
        model.advance()
        await video.expect(model, during)

    def _expect_error(self, level: bool, after: str) -> None:
        if bool(self._dut.error.value) != level:
            raise self._model.fault(f"error is {'low' if level else 'high'} after {after}")

    async def _pass_noise(self, during: str) -> None:
        self._video.send(self._video.lines_of(pixels := self._video.noise()))
        await self._expect(pixels, during)
        self._expect_error(False, during)

    async def _fill_and_empty(self) -> None:
        video = self._video
        frames = await video.fill_up(video.lines_of(pixels := video.noise()), self._model)
        video.stall(source=False, sink=True)
        for _ in range(frames):
            await self._expect(pixels, "emptying a full FIFO")
        video.stall(source=False, sink=False)

    async def _cut_a_frame_short(self, gap: int) -> None:
        video, pixels = self._video, self._video.noise()
        video.send(video.lines_of(pixels)[:1])
        if gap:
            await video.sent(self._model)
            await video.wait_clocks(gap)
        video.send(video.lines_of(pixels))
        await self._expect(first_line_of(pixels), "a short frame's zeros")
        await self._expect(pixels, "the frame after a short one")

    async def _fill_with_short_frames(self) -> None:
        """The zeros that fill a frame up must wait for room too."""
        video, pixels = self._video, self._video.noise()
        frames = await video.fill_up(video.lines_of(pixels)[:1], self._model)
        video.stall(source=False, sink=False)
        video.send(video.lines_of(pixels))
        for _ in range(frames):
            await self._expect(first_line_of(pixels), "emptying a FIFO full of short frames")
        await self._expect(pixels, "the frame after short ones")

    async def _send_a_long_line(self) -> None:
        """The flag must rise at once, and not only when the frame has been filled up."""
        job, video, fault = self._job, self._video, "a line that is too long"
        video.send(video.broken_frames(job.start)[fault][:1])
        await video.sent(self._model)
        await video.wait_clocks(2)
        self._expect_error(True, fault)
        await video.receive(self._model)
        await self._pass_noise(f"the frame after {fault}")

    async def _send_a_stray_beat(self) -> None:
        self._video.send([self._video.stray_beat()])
        await self._video.sent(self._model)
        await self._video.check_silence(self._model)
        self._expect_error(True, "a beat outside any frame")

    async def _reset_at_many_moments(self) -> None:
        """A register that misses the reset shows only if it held something else just then."""
        job, video = self._job, self._video
        await video.fill_up(video.broken_frames(job.start)["a line that is too long"], self._model)
        video.stall(source=False, sink=False)
        await self._reset()
        clocks = job.manifest.line_beats * job.manifest.height + job.manifest.lag + 10
        for moment in np.random.default_rng(0).permutation(clocks)[: self._repeats]:
            video.send(video.lines_of(video.noise()))
            await video.wait_clocks(int(moment))
            await self._reset()

    async def _reset(self) -> None:
        await self._video.reset()
        self._expect_error(False, "a reset")
        await self._pass_noise("the frame after a reset")
