"""The bench for a stream."""

from itertools import cycle, islice
from typing import Any

import cocotb
from cocotb.triggers import ClockCycles

from cnn_sim.benches.session import Session
from cnn_sim.benches.stream_stress import Stress
from cnn_sim.scoreboard import Lockstep
from cnn_sim.taps import StageTaps
from cnn_sim.video import LARGEST_TO_EXERCISE, VideoPorts, rises

_FRAMES_BACK_TO_BACK = 8


@cocotb.test()
async def stream_matches_the_model(dut: Any) -> None:
    with Session(dut) as session:
        video = VideoPorts(dut, session.job.manifest, session.heartbeat)
        await video.start()
        taps = StageTaps(dut, session.job.manifest)
        await _run(dut, video, taps, session)
        if session.job.y.size <= LARGEST_TO_EXERCISE:
            await _exercise(dut, video, session)
            if session.job.further:
                await Stress(dut, video, session).run()
        await _run_further(video, taps, session)


async def _run(dut: Any, video: VideoPorts, taps: StageTaps, session: Session) -> None:
    job, model = session.job, session.model
    video.stall(source=True, sink=True)
    video.send(video.lines(job.y, job.u))
    # All the stages work at once, so progress is the share of the rows that have come out.
    pixels = await video.receive(
        model, lambda row: session.heartbeat.reach(job.steps * row // len(job.y))
    )
    session.note(job.y)
    if session.has_taps:
        await taps.collect()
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


async def _exercise(dut: Any, video: VideoPorts, session: Session) -> None:
    """Frames back to back, broken frames, and a reset in mid-frame."""
    job, first = session.job, session.model
    y, u = job.y[::-1, ::-1], job.u[::-1, ::-1]
    turned = Lockstep(job.q, y, u, job.steps)
    turned.advance()

    async def expect(model: Lockstep, during: str) -> None:
        model.check(video.codes(await video.receive(model), model), during)

    for source, sink in ((False, False), (False, True)):
        video.stall(source, sink)
        video.send(video.lines(y, u) + video.lines(job.y, job.u))
        await expect(turned, "frames back to back, the first turned round")
        await expect(first, "frames back to back")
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
    await video.check_silence(first)
