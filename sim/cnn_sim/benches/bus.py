"""Checks an AXI4-Lite port, and every bit of the registers that hold what is written to them."""

import random

from cnn_hdl.interface.buses import DATA_BITS
from cnn_hdl.interface.manifest import VideoManifest
from cnn_hdl.interface.registers import Register, RegisterMap
from cnn_sim.benches.session import Session
from cnn_sim.drivers.axi_lite import Write
from cnn_sim.drivers.registers import RegisterDriver

ALL_ONES = (1 << DATA_BITS) - 1
_BURSTS = 24
_COMMAND_BITS = 0xFF  # the rest of CONTROL means nothing
_OWN = {"STEPS": DATA_BITS, "LIMIT": DATA_BITS, "HOLD": 1}  # a design has one, beside its settings


class BusChecks:
    def __init__(self, engine: RegisterDriver, session: Session[VideoManifest]) -> None:
        manifest = session.job.manifest
        self._driver, self._addresses = engine, manifest.registers
        self._thorough, self._random = bool(session.job.further), random.Random(0)
        settings = manifest.settings
        own = (Register(name, "both", bits=_OWN[name]) for name in _OWN if name in self._addresses)
        self._kept = {each.name: each for each in own} | dict(
            settings.registers if settings else {}
        )
        # A size that is written shows in STATUS.
        moving = [*self._kept, *(["STATUS"] if settings and settings.resizing else [])]
        self._still = [name for name in self._addresses if name not in moving]
        every = RegisterMap([Register(name, "read") for name in self._addresses])
        # Earlier designs made no promise about odd addresses, or about those with no register.
        self._unused = range(
            4 * len(self._addresses), 1 << every.address_bits if settings else 0, 4
        )
        self._offsets = range(4 if settings else 1)

    async def check_the_bus(self) -> None:
        """Bursts of writes, of which only the strobed bytes of a kept register may have an effect.

        The registers are left as they were.
        """
        engine, names = self._driver, [*self._kept, *self._still]
        before = {name: await engine.read(name) for name in names}
        values = dict(before)
        await self._check_every_bit(values)
        engine.bus.dawdles = True
        for _ in range(_BURSTS * (4 if self._thorough else 1)):
            writes = [self._harmless_write() for _ in range(self._random.randint(1, 4))]
            await self._write_and_compare(writes, values)
        await engine.expect_all(values, "after writes that should not change it")
        engine.bus.dawdles = False
        if any(await engine.read_all(self._unused)):
            raise engine.model.fault("an address with no register did not read as 0")
        await engine.video.write_words([(self._addresses[n], before[n]) for n in self._kept])
        await engine.video.check_silence(engine.model)

    async def scramble(self) -> None:
        """Invert every kept bit, so that one that misses the next reset shows."""
        words = [(self._addresses[n], await self._driver.read(n) ^ ALL_ONES) for n in self._kept]
        await self._driver.video.write_words(words)

    async def _check_every_bit(self, values: dict[str, int]) -> None:
        """Each byte alone is inverted, twice. Then each register gets a word of its own."""
        places = [self._addresses[name] for name in self._kept]
        for _ in range(2):
            for byte in range(4):
                writes = [
                    Write(self._addresses[name], values[name] ^ ALL_ONES, 1 << byte)
                    for name in self._kept
                ]
                await self._write_and_compare(writes, values)
        for _ in range(4 if self._thorough else 1):
            writes = [Write(at, self._random.getrandbits(DATA_BITS)) for at in places]
            await self._write_and_compare(writes, values)
            if self._thorough:
                await self._write_and_compare([Write(at, ALL_ONES) for at in self._unused], values)
                await self._driver.expect_all(values, "after writes to addresses with no register")

    def _harmless_write(self) -> Write:
        idle = [name for name in self._still if name != "PROGRAM"]
        name = self._random.choice(idle if self._random.random() < 0.5 and idle else [*self._kept])
        data, strobes = self._random.getrandbits(DATA_BITS), self._random.getrandbits(4)
        if name == "CONTROL" and strobes & 1:
            data &= ~_COMMAND_BITS
        return Write(self._addresses[name] + self._random.choice(self._offsets), data, strobes)

    async def _write_and_compare(self, writes: list[Write], values: dict[str, int]) -> None:
        """Other registers are read while the writes are under way. `values` is kept up to date."""
        engine, name_at = self._driver, {self._addresses[name]: name for name in self._kept}
        written = [(name_at[at], each) for each in writes if (at := each.address & ~3) in name_at]
        others = [name for name in values if name not in dict(written)]
        others = self._random.sample(others, min(len(others), 3))
        engine.bus.write(writes)
        await engine.expect_all({name: values[name] for name in others}, "during writes")
        await engine.video.written(engine.model)
        for name, write in written:
            mask = sum(0xFF << 8 * byte for byte in range(4) if write.strobes >> byte & 1)
            values[name] = as_read(self._kept[name], values[name] & ~mask | write.data & mask)
        changed = {name: values[name] for name, _ in written}
        await engine.expect_all(changed, "after writes with byte strobes")


def as_read(register: Register, word: int) -> int:
    """Its own bits of the word, and above them its sign, if it has one."""
    span = register.span
    return ((word - span.start) % len(span) + span.start) & ALL_ONES
