"""Checks that a frame engine takes a size as a load begins, and all else as a run begins."""

from typing import Any, TypeVar

from cnn_hdl.interface.program_manifest import ProgramFrameManifest
from cnn_hdl.interface.registers import DONE, RUN
from cnn_sim.benches.settings import SettingChecks
from cnn_sim.checking.program_lockstep import ProgramLockstep
from cnn_sim.drivers.frame import FrameDriver
from cnn_sim.drivers.machine import MachineDriver
from cnn_sim.runner.job import Job

_Driver = TypeVar("_Driver", bound=FrameDriver)


class _EngineChecks(SettingChecks[_Driver]):
    async def _load(self, job: Job[Any], following: Job[Any] | None) -> None:
        """Another size is written after the first line."""
        engine = self._engine
        engine.model = job.model(job.start)
        first, *rest = self._video.lines(job.start)
        await engine.send([first])
        places = {self._generated.registers[name] for name in self._legal_sizes()}
        words = self._setting_words(following)
        await self._video.write_words([word for word in words if word[0] in places])
        await engine.load(rest)

    async def _check_more(self) -> None:
        """With a size that is not legal, the last legal one holds."""
        if not (loaded := self._others.loaded):
            return
        job = min(loaded, key=lambda each: (each.manifest.cells == 1, each.manifest.cells))
        for name, value in self._illegal_sizes():
            await self._engine.set_up(job)
            await self._engine.write(name, value)
            await self._check_job(job, None)


class FrameSettingChecks(_EngineChecks[FrameDriver]):
    async def _check_job(self, job: Job[Any], following: Job[Any] | None) -> None:
        engine, count = self._engine, job.steps // job.steps_at_a_time
        await self._load(job, following)
        await engine.check_population()
        await engine.run(count)
        engine.model.advance(count)
        await engine.check_picture(job.about)


class ProgramSettingChecks(_EngineChecks[MachineDriver]):
    def _own_reset_values(self) -> dict[str, int]:
        assert isinstance(self._generated, ProgramFrameManifest)
        return {"LIMIT": self._generated.limit}

    async def _check_job(self, job: Job[Any], following: Job[Any] | None) -> None:
        engine, resizing = self._engine, self._settings.resizing
        await self._load(job, following)
        model = engine.model
        assert isinstance(model, ProgramLockstep)
        model.advance()
        await engine.write("CONTROL", RUN)
        await self._video.wait_clocks(4)
        await self._video.write_words(self._setting_words(following))
        status = await engine.wait(engine.most_passes(model) * engine.longest_pass)
        if status & ~(resizing.bad_size if resizing else 0) != DONE:
            raise model.fault(f"STATUS is {status:#x} after {job.about}")
        model.check(await engine.picture(), job.about)
