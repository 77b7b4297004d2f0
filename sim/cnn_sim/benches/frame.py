"""The bench for a frame engine."""

from typing import Any

import cocotb

from cnn_hdl.interface.manifest import FrameManifest
from cnn_hdl.interface.registers import RUN, SEND
from cnn_sim.benches.frame_commands import CommandChecks
from cnn_sim.benches.frame_registers import RegisterChecks
from cnn_sim.benches.frame_settings import FrameSettingChecks
from cnn_sim.benches.frame_stress import Stress
from cnn_sim.benches.session import SMALL, TINY, Session
from cnn_sim.drivers.frame import FrameDriver
from cnn_sim.drivers.taps import TapFiles

_CELLS_IN_A_BATCH = 5 * 10**7  # of what the taps write before it is compared
_LONG_RESET = 8  # clocks


@cocotb.test()
async def frame_matches_the_model(dut: Any) -> None:
    with Session[FrameManifest](dut) as session:
        engine = FrameDriver(dut, session.job, session.heartbeat, session.model)
        await engine.video.reset()
        taps = TapFiles(dut, session.job.manifest)
        registers, commands = RegisterChecks(engine, session), CommandChecks(engine, session)
        await registers.check_reset_values()
        await _run(engine, taps, session)
        await registers.check_the_bus()
        await _run_second_frame(engine, session)
        await registers.check_a_long_run_starts(1 << 8)
        if session.can_try("broken frames, runs in parts, settling and resets", largest=SMALL):
            await commands.check_loads_and_runs()
        if session.can_try("stopping a load, and resuming a run", largest=SMALL, revision=2):
            await commands.check_stop_and_resume()
        if session.job.further:
            if session.can_try("commands and resets at any moment", largest=TINY, revision=2):
                await Stress(engine, session).run()
            await _run_further(engine, taps, session)
        if session.can_try("a run of over 255 steps, and each bit of STEPS in a run", largest=TINY):
            await registers.check_long_runs()
        if session.can_try("every bit of DONE and CLOCKS", largest=TINY, revision=2):
            await registers.check_the_counters()
        if session.job.others is not None:
            await FrameSettingChecks(engine, session).run()
        if session.can_try("video offered during a reset, and busy during a send", revision=2):
            await engine.video.reset(_LONG_RESET)
            await registers.check_reset_values()
        await engine.video.check_silence(engine.model)


async def _run(engine: FrameDriver, taps: TapFiles, session: Session[FrameManifest]) -> None:
    job, model, stages = session.job, session.model, session.job.manifest.stages
    await engine.load(engine.video.lines(job.start))
    session.compare(await engine.picture())
    await engine.check_population()
    batch = (
        stages * max(_CELLS_IN_A_BATCH // job.manifest.cells // stages, 1)
        if session.has_taps
        else 1
    )
    session.outcome.clocks = 0
    while count := min(batch, (job.steps - model.step) // job.steps_at_a_time):
        await engine.run(count)
        if session.has_taps:
            await taps.collect()
        for number in range(count):
            model.advance()
            place = _place_of(number, count, job.manifest)
            session.compare(taps.state(*place) if session.has_taps else await engine.picture())
        await engine.expect("DONE", count)
        await engine.check_population()
        session.outcome.clocks += await engine.read("CLOCKS")
    session.finish(await engine.picture())
    await engine.expect("STATUS", 0)
    await engine.video.check_silence(model)


async def _run_second_frame(engine: FrameDriver, session: Session[FrameManifest]) -> None:
    """The picture turned round, through every stage. Its run is ordered while it still loads."""
    job = session.job
    engine.model = model = job.model(job.turned_round)
    first_line, *lines = engine.video.lines(model.state)
    first_beat = engine.video.beats_out
    engine.video.stop_the_sink()
    await engine.send([first_line])
    await engine.write("STEPS", engine.stages)
    await engine.write("CONTROL", RUN | SEND)
    if session.can_try("a new STEPS while a run waits", revision=2):
        await engine.write("STEPS", engine.stages + 6)
    await engine.send(lines)
    await engine.wait_for_a_beat()
    await engine.expect("DONE", engine.stages, "after a run that had to wait for a load")
    engine.model.advance(engine.stages)
    model.check(await engine.receive(first_beat), "a second frame, the picture turned round")
    await engine.check_population()


async def _run_further(
    engine: FrameDriver, taps: TapFiles, session: Session[FrameManifest]
) -> None:
    count, manifest = session.further_steps // session.job.steps_at_a_time, session.job.manifest
    if session.has_taps:
        await taps.collect()  # of runs that are done with
    for model in session.further_models():
        engine.model = model
        await engine.load(engine.video.lines(model.state))
        await engine.run(count)
        if session.has_taps:
            await taps.collect()
        for number in range(count):
            model.advance()
            if session.has_taps:
                session.compare_further(model, taps.state(*_place_of(number, count, manifest)))
        session.finish_further(model, await engine.picture())
        await engine.check_population()


def _place_of(number: int, count: int, manifest: FrameManifest) -> tuple[int, int]:
    """The pass and the stage that take this one of a run's `count` steps."""
    passes_before, step = divmod(number, manifest.stages)
    in_this_pass = min(count - passes_before * manifest.stages, manifest.stages)
    return passes_before, manifest.working_stages(in_this_pass)[step]
