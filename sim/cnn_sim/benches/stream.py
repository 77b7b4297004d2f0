"""The bench for a stream."""

from itertools import cycle, islice
from typing import Any

import cocotb
from cocotb.triggers import ClockCycles

from cnn_sim.benches.session import SMALL, Session
from cnn_sim.benches.stream_stress import Stress
from cnn_sim.checking.lockstep import Lockstep
from cnn_sim.drivers.taps import StageTaps
from cnn_sim.drivers.video import VideoPorts, rises

_FRAMES_BACK_TO_BACK = 8
_LONG_RESET = 8  # clocks


@cocotb.test()
async def stream_matches_the_model(dut: Any) -> None:
    with Session(dut, rounds=2) as session:
        video = VideoPorts(dut, session.job.manifest, session.heartbeat)
        await video.start()
        taps = StageTaps(dut, session.job.manifest)
        await _run(dut, video, taps, session)
        turned = await _run_second_frame(video, session)
        if session.can_try("frames with the least blanking", largest=SMALL, revision=2):
            await _run_as_a_camera(video, session, turned)
        if session.can_try("broken frames, a full FIFO and a reset in mid-frame", largest=SMALL):
            await _exercise(dut, video, session, turned)
            if session.job.further:
                await Stress(dut, video, session).run()
        await _run_further(video, taps, session)
        if session.can_try("video offered during a reset", revision=2):
            await video.reset(_LONG_RESET)
        await video.check_silence(session.model)


async def _run(dut: Any, video: VideoPorts, taps: StageTaps, session: Session) -> None:
    job, model = session.job, session.model
    video.stall(source=True, sink=True)
    video.send(video.lines(job.y, job.u))
    # All the stages work at once, so progress is the share of the rows that have come out.
    pixels = await video.receive(
        model, lambda row: session.heartbeat.reach(job.steps * row // len(job.y) // 2)
    )
    session.note(job.y)
    if session.has_taps:
        await taps.collect()
    elif job.manifest["stages"] > 1:
        session.skip("the steps before the last", "the design has no taps")
    for stage in range(job.manifest["stages"]):
        model.advance()
        if session.has_taps:
            session.compare(taps.picture(0, stage))
        elif model.step < job.steps:
            session.note(None)
        else:
            session.compare(video.codes(pixels, model))
    session.finish(video.codes(pixels, model))
    if dut.error.value:
        raise model.fault("error is high after a good frame")
    await video.check_silence(model)


async def _run_second_frame(video: VideoPorts, session: Session) -> Lockstep:
    """The picture turned round, with no reset before it and no gap in it. Give its model."""
    job = session.job
    model = Lockstep(job.q, job.y[::-1, ::-1], job.u[::-1, ::-1], job.steps)
    video.stall(source=False, sink=False)
    refusals = video.refusals
    video.send(video.lines(model.y, model.u))
    model.advance()
    pixels = await video.receive(
        model,
        lambda row: session.heartbeat.reach(job.steps * (len(job.y) + row) // len(job.y) // 2),
    )
    model.check(video.codes(pixels, model), "a second frame, the picture turned round")
    if session.can_try("a source that cannot wait", revision=2) and video.refusals != refusals:
        raise model.fault("s_axis_tready fell in mid-frame, though the sink was ready")
    return model


async def _run_as_a_camera(video: VideoPorts, session: Session, turned: Lockstep) -> None:
    job, blanking = session.job, session.job.manifest["blanking"]
    await video.wait_clocks(blanking)
    refusals = video.refusals
    for y, u in ((job.y, job.u), (job.y[::-1, ::-1], job.u[::-1, ::-1])):
        video.send(video.lines(y, u))
        await video.sent(session.model)
        await video.wait_clocks(blanking - 1)  # the driver idles for one clock by itself
    for model in (session.model, turned):
        model.check(video.codes(await video.receive(model), model), "frames from a camera")
    if video.refusals != refusals:
        raise turned.fault(f"s_axis_tready fell, though frames were {blanking} clocks apart")


async def _run_further(video: VideoPorts, taps: StageTaps, session: Session) -> None:
    if session.job.further and session.has_taps:
        await taps.collect()  # of frames that are done with
    models = session.further_models()
    stalls = cycle([(False, False), (False, True), (True, False), (True, True)])
    while batch := list(islice(models, _FRAMES_BACK_TO_BACK)):
        video.stall(*next(stalls))
        video.send([line for model in batch for line in video.lines(model.y, model.u)])
        frames = [await video.receive(model) for model in batch]
        if session.has_taps:
            await taps.collect()
        for sweep, (model, pixels) in enumerate(zip(batch, frames, strict=True)):
            for stage in range(session.job.manifest["stages"]):
                model.advance()
                if session.has_taps and model.step < session.further_steps:
                    session.compare_further(model, taps.picture(sweep, stage))
            session.compare_further(model, video.codes(pixels, model))


async def _exercise(dut: Any, video: VideoPorts, session: Session, turned: Lockstep) -> None:
    """Frames back to back, broken frames, a full FIFO, and a reset in mid-frame."""
    job, first = session.job, session.model
    y, u = job.y[::-1, ::-1], job.u[::-1, ::-1]

    async def expect(model: Lockstep, during: str) -> None:
        model.check(video.codes(await video.receive(model), model), during)

    for source, sink in ((False, False), (False, True)):
        video.stall(source, sink)
        video.send(video.lines(y, u) + video.lines(job.y, job.u))
        await expect(turned, "frames back to back, the first turned round")
        await expect(first, "frames back to back")
    frames = await video.fill_up(video.lines(y, u), turned)
    video.stall(source=False, sink=True)
    for _ in range(frames):
        await expect(turned, "emptying a full FIFO")
    for fault, lines in video.broken_frames(y, u).items():
        raised = cocotb.start_soon(rises(dut.error))
        video.send(lines + video.lines(job.y, job.u))
        await video.receive(first)
        await expect(first, f"the frame after {fault}")
        if not raised.done() or dut.error.value:
            raise first.fault(f"error did not rise and then fall after {fault}")
    video.send(video.lines(y, u))
    await ClockCycles(dut.clk, job.y.size // job.manifest["lanes"] // 2 + 3)
    await video.reset()
    video.stall(source=True, sink=False)
    video.send(video.lines(job.y, job.u))
    await expect(first, "the frame after a reset in mid-frame")
