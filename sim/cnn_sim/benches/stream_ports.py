"""Checks a stream's ports, once the job's picture has gone through and its model has ended."""

from typing import Any

import cocotb

from cnn_hdl.interface.manifest import StreamManifest
from cnn_sim.benches.session import SMALL, Session
from cnn_sim.benches.stream_stress import Stress
from cnn_sim.checking.lockstep import Lockstep
from cnn_sim.drivers.video import VideoPorts, rises

_LONG_RESET = 8  # clocks


async def check_stream_ports(dut: Any, video: VideoPorts, session: Session[StreamManifest]) -> None:
    turned = await _run_second_frame(video, session)
    if session.can_try("frames with the least blanking", largest=SMALL, revision=2):
        await _run_as_a_camera(video, session, turned)
    if session.can_try("broken frames, a full FIFO and a reset in mid-frame", largest=SMALL):
        await _exercise(dut, video, session, turned)
        if session.job.further:
            await Stress(dut, video, session).run()


async def check_reset_and_silence(video: VideoPorts, session: Session[StreamManifest]) -> None:
    if session.can_try("video offered during a reset", revision=2):
        await video.reset(_LONG_RESET)
    await video.check_silence(session.model)


async def _run_second_frame(video: VideoPorts, session: Session[StreamManifest]) -> Lockstep:
    """The picture turned round, with no reset before it and no gap in it. Give its model."""
    job = session.job
    model = job.model(job.turned_round, job.steps)
    video.stall(source=False, sink=False)
    refusals = video.refusals
    video.send(video.lines(model.state))
    model.advance()
    pixels = await video.receive(
        model,
        lambda row: session.heartbeat.reach(
            job.steps * (job.manifest.height + row) // job.manifest.height // 2
        ),
    )
    model.check(video.shown(pixels, model), "a second frame, the picture turned round")
    if session.can_try("a source that cannot wait", revision=2) and video.refusals != refusals:
        raise model.fault("s_axis_tready fell in mid-frame, though the sink was ready")
    return model


async def _run_as_a_camera(
    video: VideoPorts, session: Session[StreamManifest], turned: Lockstep
) -> None:
    job, blanking = session.job, session.job.manifest.blanking
    await video.wait_clocks(blanking)
    refusals = video.refusals
    for start in (job.start, job.turned_round):
        video.send(video.lines(start))
        await video.sent(session.model)
        await video.wait_clocks(blanking)
    for model in (session.model, turned):
        await video.expect(model, "frames from a camera")
    if video.refusals != refusals:
        raise turned.fault(f"s_axis_tready fell, though frames were {blanking} clocks apart")


async def _exercise(
    dut: Any, video: VideoPorts, session: Session[StreamManifest], turned: Lockstep
) -> None:
    """Frames back to back, broken frames, a full FIFO, and a reset in mid-frame."""
    job, first = session.job, session.model
    other = job.turned_round
    for source, sink in ((False, False), (False, True)):
        video.stall(source, sink)
        video.send(video.lines(other) + video.lines(job.start))
        await video.expect(turned, "frames back to back, the first turned round")
        await video.expect(first, "frames back to back")
    frames = await video.fill_up(video.lines(other), turned)
    video.stall(source=False, sink=True)
    for _ in range(frames):
        await video.expect(turned, "emptying a full FIFO")
    for fault, lines in video.broken_frames(other).items():
        raised = cocotb.start_soon(rises(dut.error))
        video.send(lines + video.lines(job.start))
        await video.receive(first)
        await video.expect(first, f"the frame after {fault}")
        if not raised.done() or dut.error.value:
            raise first.fault(f"error did not rise and then fall after {fault}")
    video.send(video.lines(other))
    await video.wait_clocks(job.manifest.cells // job.manifest.lanes // 2 + 2)
    await video.reset()
    video.stall(source=True, sink=False)
    video.send(video.lines(job.start))
    await video.expect(first, "the frame after a reset in mid-frame")
