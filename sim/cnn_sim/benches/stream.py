"""The bench for a stream."""

from itertools import cycle, islice
from typing import Any

import cocotb

from cnn_hdl.interface.manifest import StreamManifest
from cnn_sim.benches.session import Session
from cnn_sim.benches.stream_ports import check_reset_and_silence, check_stream_ports
from cnn_sim.benches.stream_settings import check_stream_settings
from cnn_sim.drivers.taps import TapFiles
from cnn_sim.drivers.video import VideoPorts

_FRAMES_BACK_TO_BACK = 8


@cocotb.test()
async def stream_matches_the_model(dut: Any) -> None:
    with Session[StreamManifest](dut, rounds=2) as session:
        video = VideoPorts(dut, session.job, session.heartbeat)
        await video.reset()
        taps = TapFiles(dut, session.job.manifest)
        await _run(dut, video, taps, session)
        await check_stream_settings(video, session)
        await check_stream_ports(dut, video, session)
        await _run_further(video, taps, session)
        await check_reset_and_silence(video, session)


async def _run(
    dut: Any, video: VideoPorts, taps: TapFiles, session: Session[StreamManifest]
) -> None:
    job, model = session.job, session.model
    video.stall(source=True, sink=True)
    video.send(video.lines(job.start))
    # All the stages work at once, so progress is the share of the rows that have come out.
    pixels = await video.receive(
        model, lambda row: session.heartbeat.reach(job.steps * row // job.manifest.height // 2)
    )
    session.note(model.result)
    if session.has_taps:
        await taps.collect()
    elif job.manifest.stages > 1:
        session.skip("the steps before the last", "the design has no taps")
    for stage in range(job.manifest.stages):
        model.advance()
        if session.has_taps:
            session.compare(taps.state(0, stage))
        elif model.step < job.steps:
            session.note(None)
        else:
            session.compare(video.shown(pixels, model))
    session.finish(video.shown(pixels, model))
    if dut.error.value:
        raise model.fault("error is high after a good frame")
    await video.check_silence(model)


async def _run_further(video: VideoPorts, taps: TapFiles, session: Session[StreamManifest]) -> None:
    if session.job.further and session.has_taps:
        await taps.collect()  # of frames that are done with
    models = session.further_models()
    stalls = cycle([(False, False), (False, True), (True, False), (True, True)])
    while batch := list(islice(models, _FRAMES_BACK_TO_BACK)):
        video.stall(*next(stalls))
        video.send([line for model in batch for line in video.lines(model.state)])
        frames = [await video.receive(model) for model in batch]
        if session.has_taps:
            await taps.collect()
        for frame, (model, pixels) in enumerate(zip(batch, frames, strict=True)):
            for stage in range(session.job.manifest.stages):
                model.advance()
                if session.has_taps:
                    session.compare_further(model, taps.state(frame, stage))
            session.finish_further(model, video.shown(pixels, model))
