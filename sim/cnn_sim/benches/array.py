"""The bench for an array."""

from typing import Any

import cocotb
import numpy as np

from cnn_hdl.interface.manifest import ArrayManifest
from cnn_model.analysis.reach import reach
from cnn_sim.benches.session import Session
from cnn_sim.checking.lockstep import Lockstep
from cnn_sim.drivers.array import ArrayDriver
from cnn_sim.runner.job import Job

_PICTURES_WITH_CONTROLS = 96  # enough for each bit to be set when each kind of reset comes


@cocotb.test()
async def array_matches_the_model(dut: Any) -> None:
    with Session[ArrayManifest](dut) as session:
        array = ArrayDriver(dut, session.job.manifest, session.heartbeat)
        await _run(array, session)
        await _run_further(array, session)
        await _exercise_controls(array, session.job)


async def _run(array: ArrayDriver, session: Session[ArrayManifest]) -> None:
    """The user's picture: load it, compare every step, and read the result back."""
    job, model = session.job, session.model
    await array.clock("rst")
    await array.load(job.start)
    session.compare(await array.look())
    while model.step < job.steps:
        await array.clock("step")
        model.advance()
        session.compare(await array.look())
    session.finish(await array.read())
    await _step(array, model, "a step after reading back")


async def _run_further(array: ArrayDriver, session: Session[ArrayManifest]) -> None:
    random = np.random.default_rng(0)
    for number, model in enumerate(session.further_models()):
        await array.load_any_words(model.state, random)
        session.compare_further(model, await array.look())
        while model.step < session.further_steps:
            await array.clock("step")
            model.advance()
            session.compare_further(model, await array.look())
        if number < _PICTURES_WITH_CONTROLS:
            await array.clock()
            model.check(await array.read(), "holding and reading back a further picture")
            await array.clock("rst", *[(), array.shifts, ("step",)][number % 3])
            model = _after_reset(session.job)
            model.check(await array.look(), "a reset after a further picture")
            await _step(array, model, "a step after a reset")


async def _exercise_controls(array: ArrayDriver, job: Job[ArrayManifest]) -> None:
    """Load again without a reset, hold, and reset in mid-run, with `step` high throughout.

    The second load mixes all the values that a cell can reach, which a picture seldom does.
    """
    random, values = np.random.default_rng(0), reach(job.system).values
    mixed = {
        plane: random.choice(np.intersect1d(values[plane], each.codes), job.start[plane].shape)
        for plane, each in job.manifest.encodings.items()
    }
    model = job.model(job.start | mixed)
    await array.load(model.state, "step")
    model.check(await array.look(), "a second load, of random values")
    for _ in range(2):
        await array.clock()
        model.check(await array.look(), "holding random values with step low")
        await _step(array, model, "a second run, from random values")
    await array.clock("rst", "step", *array.shifts)
    model = _after_reset(job)
    model.check(await array.look(), "a reset in mid-run")
    await _step(array, model, "a step after a reset in mid-run")


def _after_reset(job: Job[ArrayManifest]) -> Lockstep:
    reset = {
        plane: np.full_like(job.start[plane], each.codes[job.manifest.reset[plane]])
        for plane, each in job.manifest.encodings.items()
    }
    return job.model(job.start | reset)


async def _step(array: ArrayDriver, model: Lockstep, during: str) -> None:
    await array.clock("step")
    model.advance()
    model.check(await array.look(), during)
