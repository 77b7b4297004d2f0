"""The bench for a program's stream."""

from collections.abc import Iterator
from itertools import cycle
from typing import Any

import cocotb

from cnn_hdl.interface.program_manifest import ProgramStreamManifest
from cnn_model.fixed import Codes
from cnn_model.programs.running import Done
from cnn_sim.benches.program_session import ProgramSession
from cnn_sim.benches.stream_ports import check_reset_and_silence, check_stream_ports
from cnn_sim.benches.stream_settings import check_stream_settings
from cnn_sim.checking.program_lockstep import ProgramLockstep
from cnn_sim.drivers.taps import TapFiles
from cnn_sim.drivers.video import VideoPorts


@cocotb.test()
async def stream_matches_the_program(dut: Any) -> None:
    with ProgramSession[ProgramStreamManifest](dut) as session:
        manifest = session.job.manifest
        video, taps = VideoPorts(dut, session.job, session.heartbeat), TapFiles(dut, manifest)
        await video.reset()
        session.skip_statements_but({each.statement for each in manifest.shown})
        video.stall(source=True, sink=True)
        await _pass_a_frame(video, taps, session, session.program_model)
        if dut.error.value:
            raise session.model.fault("error is high after a good frame")
        await video.check_silence(session.model)
        await check_stream_settings(video, session)
        await check_stream_ports(dut, video, session)
        stalls = cycle([(False, False), (False, True), (True, False), (True, True)])
        for model in session.further_programs():
            video.stall(*next(stalls))
            await _pass_a_frame(video, taps, session, model)
        await check_reset_and_silence(video, session)


async def _pass_a_frame(
    video: VideoPorts,
    taps: TapFiles,
    session: ProgramSession[ProgramStreamManifest],
    model: ProgramLockstep,
) -> None:
    video.send(video.lines(model.state))
    pixels = await video.receive(model)
    if session.has_taps:
        await taps.collect()
        for done, got in _tapped_calls(session.job.manifest, taps, model):
            session.compare_call(model, done, got)
    else:
        model.advance()
    session.finish_program(model, video.shown(pixels, model))


def _tapped_calls(
    manifest: ProgramStreamManifest, taps: TapFiles, model: ProgramLockstep
) -> Iterator[tuple[Done, Codes]]:
    tap_of = {shown.call: tap for tap, shown in enumerate(manifest.shown)}
    for place, done in enumerate(model.calls()):
        if (tap := tap_of.get(place)) is not None:
            yield done, taps.picture(tap, -1, manifest.shown[tap].bits)
