"""What is checked of every design with settings, whatever its architecture."""

from collections.abc import Iterator
from typing import Any, Generic, TypeVar

from cnn_hdl.interface.buses import DATA_BITS
from cnn_hdl.interface.manifest import VideoManifest
from cnn_model.programs.program import MAX_INPUTS
from cnn_sim.benches.bus import BusChecks, as_read
from cnn_sim.benches.session import Session
from cnn_sim.drivers.registers import RegisterDriver
from cnn_sim.runner.job import Job

_Driver = TypeVar("_Driver", bound=RegisterDriver)

_SIZES_IN_FULL = 64  # up to here, the built-in stimulus tries every value


class SettingChecks(Generic[_Driver]):
    """`run` leaves the design idle, with the user's settings and no picture."""

    def __init__(self, engine: _Driver, session: Session[VideoManifest]) -> None:
        job = session.job
        assert isinstance(job.generated, VideoManifest) and job.generated.settings and job.others
        self._engine, self._video, self._session = engine, engine.video, session
        self._generated, self._settings = job.generated, job.generated.settings
        self._others, self._thorough = job.others, bool(job.further)
        session.outcome.skipped += job.others.skipped

    async def run(self) -> None:
        engine, loaded = self._engine, self._others.loaded
        await BusChecks(engine, self._session).scramble()
        await self._video.reset(loads=False)
        await self._check_after_a_reset()
        for job, following in zip(loaded, [*loaded[1:], self._session.job], strict=False):
            await engine.set_up(job)
            await self._check_job(job, following)
            self._session.outcome.other_settings.append(job.about)
        if self._settings.resizing is not None:
            await self._check_the_size_flag()
        await self._check_more()
        await self._video.reset()
        engine.follow(self._session.job)
        engine.model = self._session.model

    async def _check_job(self, job: Job[Any], following: Job[Any] | None) -> None:
        """The design has the job's settings. Those of `following` are written while it works."""
        raise NotImplementedError

    async def _check_more(self) -> None:
        raise NotImplementedError

    async def _check_after_a_reset(self) -> None:
        values = {
            name: as_read(each, each.reset) for name, each in self._settings.registers.items()
        }
        values |= {"WIDTH": self._generated.width, "HEIGHT": self._generated.height, "STATUS": 0}
        await self._engine.expect_all(values | self._own_reset_values(), "after a reset")
        if (job := self._others.after_a_reset) is not None:
            self._engine.follow(job)
            await self._check_job(job, None)

    def _own_reset_values(self) -> dict[str, int]:
        return {}

    def _setting_words(self, job: Job[Any] | None) -> list[tuple[int, int]]:
        """Without the commands, HOLD and LIMIT."""
        places = {self._generated.registers[name] for name in self._settings.registers}
        return [word for word in (job.words if job else ()) if word[0] in places]

    def _legal_sizes(self) -> dict[str, range]:
        generated, resizing, store = self._generated, self._settings.resizing, self._settings.store
        if resizing is None:
            return {}
        lanes, (width, height) = generated.lanes, resizing.smallest
        legal = {
            "WIDTH": range(-(-width // lanes) * lanes, generated.width + 1, lanes),
            "HEIGHT": range(height, generated.height + 1),
        }
        if store is not None and "INPUTS" in generated.registers:
            legal["INPUTS"] = range(1, min(store.memories, MAX_INPUTS) + 1)
        return legal

    def _illegal_sizes(self) -> Iterator[tuple[str, int]]:
        for name, legal in self._legal_sizes().items():
            yield from ((name, value) for value in (legal[0] - 1, legal[-1] + legal.step))

    async def _check_the_size_flag(self) -> None:
        engine, resizing = self._engine, self._settings.resizing
        assert resizing is not None
        for name, legal in self._legal_sizes().items():
            values = [0, legal[0] - 1, legal[0] + 1, legal[-1] - 1, legal[-1] + 1, legal[-1]]
            values += [legal[0] ^ 1 << bit for bit in range(DATA_BITS)]
            values += range(min(2 * legal[-1] + 2, _SIZES_IN_FULL) if self._thorough else 0)
            for value in [*values, legal[0]]:
                await engine.write(name, value)
                await self._video.wait_clocks(1)
                if bool(await engine.read("STATUS") & resizing.bad_size) == (value in legal):
                    level = "high" if value in legal else "low"
                    raise engine.model.fault(f"bad_size is {level} when {name} is {value}")
