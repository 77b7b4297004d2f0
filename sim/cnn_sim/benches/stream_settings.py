"""Checks that a stream takes its settings, and only between frames."""

from dataclasses import replace
from itertools import cycle
from typing import Any

import cocotb
import numpy as np

from cnn_hdl.interface.manifest import StreamManifest
from cnn_model.arithmetic.system import Plane, State
from cnn_model.fixed import Codes
from cnn_sim.benches.bus import ALL_ONES, BusChecks
from cnn_sim.benches.session import TINY, Session
from cnn_sim.benches.settings import SettingChecks
from cnn_sim.checking.lockstep import Lockstep
from cnn_sim.drivers.registers import RegisterDriver
from cnn_sim.drivers.video import VideoPorts
from cnn_sim.runner.job import Job

_ERROR = 1  # in STATUS
_AROUND_A_START = range(-6, 3)  # clocks from a frame's first beat to the start of a write
_RANDOM_LEVELS = 40
_RACE = "new settings at each clock around a frame's start, and resets during bus transfers"


async def check_stream_settings(video: VideoPorts, session: Session[StreamManifest]) -> None:
    if session.job.others is not None:
        engine = RegisterDriver(video, session.job.manifest, session.model)
        await BusChecks(engine, session).check_the_bus()
        await _Checks(engine, session).run()


class _Checks(SettingChecks[RegisterDriver]):
    _stalls = cycle([(False, False), (False, True), (False, False), (True, False), (True, True)])

    def _own_reset_values(self) -> dict[str, int]:
        return {"HOLD": 0}

    async def _check_job(self, job: Job[Any], following: Job[Any] | None) -> None:
        video = self._video
        video.stall(*next(self._stalls))
        video.send([line for start in (job.start, *job.further) for line in video.lines(start)])
        for start in (job.start, *job.further):
            await video.expect(_ended(job, start), job.about)
        video.stall(source=False, sink=False)
        await self._engine.expect("STATUS", 0, f"after {job.about}")
        pixels = video.noise()
        first, *rest = video.lines_of(pixels)
        video.send([first])
        await video.sent(self._engine.model)
        await video.write_words(self._setting_words(following))
        video.send(rest)
        await self._expect(job, pixels, "a frame during which other settings were written")

    async def _check_the_levels(self, job: Job[Any]) -> None:
        """BOUNDARY and INITIAL are clipped, as a pixel is."""
        one, random = job.system.format.one, np.random.default_rng(0)
        ends = [-2 * one, -one - 1, -one, 1 - one, -1, 0, one - 1, one, one + 1, 2 * one - 1]
        codes = [*ends, *(one + (1 << bit) for bit in range(one.bit_length() - 1))]
        codes += random.integers(-2 * one, 2 * one, _RANDOM_LEVELS).tolist()
        codes = codes if self._thorough else [ends[0], ends[-1]]
        await self._engine.set_up(job)
        for pair in zip(codes, codes[::-1], strict=True):
            for name, code in zip(("BOUNDARY", "INITIAL"), pair, strict=True):
                await self._engine.write(name, code & ALL_ONES)
            boundary, initial = np.clip(pair, -one, one).tolist()
            planes = Plane("y", initial), *job.system.planes[1:]
            clipped = replace(job, system=replace(job.system, boundary=boundary, planes=planes))
            await self._pass_noise(clipped, "BOUNDARY = {} and INITIAL = {}".format(*pair))

    async def _expect(self, job: Job[Any], pixels: Codes, during: str) -> None:
        model = _ended(job, self._video.start_of(pixels))
        await self._video.expect(model, f"{during} ({job.about})")

    async def _pass_noise(self, job: Job[Any], during: str) -> None:
        self._video.follow(job)
        self._video.send(self._video.lines_of(pixels := self._video.noise()))
        await self._expect(job, pixels, during)

    async def _check_more(self) -> None:
        if self._others.levels is not None:
            await self._check_the_levels(self._others.levels)
        if (job := self._others.after_a_reset) is not None:
            self._video.follow(job)
            await self._video.reset_and_send(self._video.lines_of(pixels := self._video.noise()))
            await self._expect(job, pixels, "a frame in the clock after a reset")
        await self._check_the_error_flag()
        if len(loaded := self._others.loaded) > 1:
            await self._check_holding(loaded[0], loaded[-1])
            await self._check_holding(loaded[-1], loaded[1])
        small = [job for job in loaded if job.manifest.cells <= TINY]
        if not self._thorough:
            return self._session.skip(_RACE, "only the built-in stimulus tries that")
        if len(small) < 2:
            return self._session.skip(_RACE, f"no two settings have up to {TINY:,} cells")
        alike = [job for job in small if _size(job) == _size(small[0])]
        unlike = list({job.manifest.width: job for job in small}.values())
        for jobs in (alike, unlike):
            if len(jobs) > 1:
                await self._race(jobs)
        await self._reset_during_transfers()

    async def _check_the_error_flag(self) -> None:
        await self._engine.set_up(self._session.job)
        self._video.send([self._video.stray_beat()])
        await self._video.sent(self._engine.model)
        await self._video.wait_clocks(4)
        await self._engine.expect("STATUS", _ERROR, "after a beat outside any frame")

    async def _check_holding(self, old: Job[Any], new: Job[Any]) -> None:
        """HOLD keeps all the old settings, and so does a size that is not legal."""
        engine, video = self._engine, self._video
        await engine.set_up(old)
        await self._pass_noise(old, "a frame before HOLD")
        await video.write_words(new.words[:-1])
        await self._pass_noise(old, "a frame while HOLD is 1")
        for name, value in self._illegal_sizes():
            await engine.write(name, value)
            await engine.write("HOLD", 0)
            await self._pass_noise(old, f"a frame while {name} is {value}")
            await video.write_words(new.words[:-1])
        await engine.write("HOLD", 0)
        await self._pass_noise(new, "a frame after HOLD")

    async def _race(self, jobs: list[Job[Any]]) -> None:
        """HOLD falls near the start of the first or the second of two frames, back to back."""
        ring = cycle(jobs)
        await self._engine.set_up(old := next(ring))
        await self._pass_noise(old, "a frame before HOLD")
        for frame in (0, 1):
            for offset in _AROUND_A_START:
                period = self._video.frame_beats + old.manifest.blanking
                await self._change_after(frame * period + offset, old, new := next(ring))
                old = new

    async def _change_after(self, clocks: int, old: Job[Any], new: Job[Any]) -> None:
        engine, video, during = self._engine, self._video, "a frame that began as HOLD fell"
        await video.wait_clocks(old.manifest.blanking)
        await video.write_words(new.words[:-1])
        frames = [video.noise(), video.noise()]

        async def let_go() -> None:
            await video.wait_clocks(clocks)
            engine.bus.write_words(new.words[-1:])

        writing = cocotb.start_soon(let_go())
        await video.wait_clocks(-clocks)
        video.send([line for pixels in frames for line in video.lines_of(pixels)])
        has_changed = False
        for pixels in frames:
            if _size(old) == _size(new):
                got = await video.receive(engine.model)
                video.follow(old)
                model = _ended(old, video.start_of(pixels))
                if has_changed or not np.array_equal(
                    got, old.manifest.pixels.to_port(model.result)
                ):
                    video.follow(new)
                    has_changed, model = True, _ended(new, video.start_of(pixels))
                    mixed = f"{during}, which has neither the old settings nor {new.about}"
                    model.check(video.shown(got, model), mixed)
            elif has_changed or await video.beats_in_next_line(engine.model) != old.manifest.beats:
                has_changed = True
                video.follow(new)
                await video.receive(engine.model)  # it went in at the wrong size
            else:
                await self._expect(old, pixels, during)
        await writing
        await video.written(engine.model)
        await self._pass_noise(new, "a frame after HOLD")

    async def _reset_during_transfers(self) -> None:
        """Neither a write nor a response may outlast a reset."""
        for clocks in range(1, 5):
            self._engine.bus.offer_and_leave(self._generated.registers["HOLD"], 1)
            await self._video.wait_clocks(clocks)
            await self._video.reset(loads=False)
            await self._engine.expect("HOLD", 0, "after a reset during a write")


def _size(job: Job[Any]) -> tuple[int, int]:
    return job.manifest.width, job.manifest.height


def _ended(job: Job[Any], start: State) -> Lockstep:
    model = job.model(start, job.steps)
    model.advance()
    return model
