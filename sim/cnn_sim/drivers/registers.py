"""Reads and writes a design's registers by name."""

from collections.abc import Mapping, Sequence
from typing import Any

from cnn_hdl.interface.manifest import VideoManifest
from cnn_sim.checking.lockstep import Lockstep
from cnn_sim.drivers.axi_lite import Write
from cnn_sim.drivers.video import VideoPorts
from cnn_sim.runner.job import Job


class RegisterDriver:
    """Faults are reported against `model`."""

    def __init__(self, video: VideoPorts, manifest: VideoManifest, model: Lockstep) -> None:
        self.video, self.bus, self.model = video, video.bus, model
        self._addresses = manifest.registers

    def follow(self, job: Job[Any]) -> None:
        """From now on, take the design to have this job's settings."""
        self.video.follow(job)

    async def set_up(self, job: Job[Any]) -> None:
        await self.video.write_words(job.words)
        self.follow(job)

    async def read_all(self, addresses: Sequence[int]) -> list[int]:
        return await self.video.read_words(addresses, self.model)

    async def read(self, register: str) -> int:
        return (await self.read_all([self._addresses[register]]))[0]

    async def write(self, register: str, value: int) -> None:
        self.bus.write([Write(self._addresses[register], value)])
        await self.video.written(self.model)

    async def expect(self, register: str, value: int, after: str = "") -> None:
        await self.expect_all({register: value}, after)

    async def expect_all(self, values: Mapping[str, int], when: str) -> None:
        read = await self.read_all([self._addresses[name] for name in values])
        for (name, value), got in zip(values.items(), read, strict=True):
            if got != value:
                raise self.model.fault(f"{name} is {got}, and should be {value} {when}".strip())
