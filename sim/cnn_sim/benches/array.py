"""The bench for an array."""

from typing import Any

import cocotb
import numpy as np
from cocotb.triggers import Timer

from cnn_hdl.interface.manifest import encodings_of
from cnn_model.analysis.reach import reach
from cnn_model.fixed import Codes
from cnn_sim.benches.session import Session
from cnn_sim.checking.lockstep import Lockstep
from cnn_sim.drivers.bits import pack, unpack
from cnn_sim.runner.job import Heartbeat, Job

_PICTURES_WITH_CONTROLS = 96  # enough for each bit to be set when each kind of reset comes


class ArrayDriver:
    """Works an array through its ports, in codes."""

    def __init__(self, dut: Any, manifest: dict[str, Any], heartbeat: Heartbeat) -> None:
        self._dut, self._heartbeat = dut, heartbeat
        self._shape = manifest["height"], manifest["width"]
        self._encodings = encodings_of(manifest)
        self._controls = ["rst", "shift", "step", *["u_shift"] * ("u" in self._encodings)]
        self._has_taps = hasattr(dut, "snapshot")

    async def clock(self, *high: str) -> None:
        """One clock with these controls high and the others low."""
        self._dut.clk.value = 0
        for control in self._controls:
            self._dut[control].value = int(control in high)
        await Timer(5, "ns")
        self._dut.clk.value = 1
        await Timer(5, "ns")
        self._heartbeat.beat()

    async def load(self, y: Codes, u: Codes, *also_high: str) -> None:
        words = {
            plane: each.encode({"y": y, "u": u}[plane]) for plane, each in self._encodings.items()
        }
        await self._shift_in(words, *also_high)

    async def load_any_words(self, y: Codes, u: Codes, random: np.random.Generator) -> None:
        """Where several words stand for one code, any of them must do."""
        words = {}
        for plane, each in self._encodings.items():
            codes, order = {"y": y, "u": u}[plane], np.argsort(each.codes, kind="stable")
            first = np.searchsorted(each.codes[order], codes)
            beyond = np.searchsorted(each.codes[order], codes, "right")
            words[plane] = order[random.integers(first, beyond)]
        await self._shift_in(words)

    async def _shift_in(self, words: dict[str, Codes], *also_high: str) -> None:
        for row in range(self._shape[0]):
            for plane, each in self._encodings.items():
                self._dut[f"{plane}_in"].value = pack(words[plane][row], each.bits)
            await self.clock("shift", "u_shift", *also_high)

    async def read(self) -> Codes:
        """Shift the rows out, and round again, so that the picture stays."""
        rows = []
        for _ in range(self._shape[0]):
            self._dut.y_in.value = row = self._dut.y_out.value
            rows.append(self._decode(row))
            await self.clock("shift")
        return np.array(rows)

    async def look(self) -> Codes:
        """Every y, through the taps if there are any."""
        if not self._has_taps:
            return await self.read()
        for level in (0, 1):
            self._dut.sample.value = level
            await Timer(1, "ns")
        return self._decode(self._dut.snapshot.value).reshape(self._shape)

    def _decode(self, vector: Any) -> Codes:
        return self._encodings["y"].decode(unpack(vector, self._encodings["y"].bits))


@cocotb.test()
async def array_matches_the_model(dut: Any) -> None:
    with Session(dut) as session:
        array = ArrayDriver(dut, session.job.manifest, session.heartbeat)
        await _run(array, session)
        await _run_further(array, session)
        await _exercise_controls(array, session.job)


async def _run(array: ArrayDriver, session: Session) -> None:
    """The user's picture: load it, compare every step, and read the result back."""
    job, model = session.job, session.model
    await array.clock("rst")
    await array.load(job.y, job.u)
    session.compare(await array.look())
    while model.step < job.steps:
        await array.clock("step")
        model.advance()
        session.compare(await array.look())
    session.finish(await array.read())
    await _step(array, model, "a step after reading back")


async def _run_further(array: ArrayDriver, session: Session) -> None:
    random = np.random.default_rng(0)
    for number, model in enumerate(session.further_models()):
        await array.load_any_words(model.y, model.u, random)
        session.compare_further(model, await array.look())
        while model.step < session.further_steps:
            await array.clock("step")
            model.advance()
            session.compare_further(model, await array.look())
        if number < _PICTURES_WITH_CONTROLS:
            await array.clock()
            model.check(await array.read(), "holding and reading back a further picture")
            await array.clock("rst", *[(), ("shift", "u_shift"), ("step",)][number % 3])
            model = _after_reset(session.job)
            model.check(await array.look(), "a reset after a further picture")
            await _step(array, model, "a step after a reset")


async def _exercise_controls(array: ArrayDriver, job: Job) -> None:
    """Load again without a reset, hold, and reset in mid-run, with `step` high throughout.

    The second load mixes all the values that a cell can reach, which a picture seldom does.
    """
    random, values = np.random.default_rng(0), vars(reach(job.q))
    mixed = {"y": job.y, "u": job.u}
    for plane, each in encodings_of(job.manifest).items():
        mixed[plane] = random.choice(np.intersect1d(values[plane], each.codes), job.y.shape)
    model = Lockstep(job.q, mixed["y"], mixed["u"], job.stride)
    await array.load(model.y, model.u, "step")
    model.check(await array.look(), "a second load, of random values")
    for _ in range(2):
        await array.clock()
        model.check(await array.look(), "holding random values with step low")
        await _step(array, model, "a second run, from random values")
    await array.clock("rst", "shift", "u_shift", "step")
    model = _after_reset(job)
    model.check(await array.look(), "a reset in mid-run")
    await _step(array, model, "a step after a reset in mid-run")


def _after_reset(job: Job) -> Lockstep:
    reset = {
        plane: np.full_like(job.y, each.codes[job.manifest["reset"][plane]])
        for plane, each in encodings_of(job.manifest).items()
    }
    return Lockstep(job.q, reset["y"], reset.get("u", job.u), job.stride)


async def _step(array: ArrayDriver, model: Lockstep, during: str) -> None:
    await array.clock("step")
    model.advance()
    model.check(await array.look(), during)
