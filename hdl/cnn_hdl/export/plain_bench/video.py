"""The benches of a stream and a frame engine, with the checks that their size allows."""

from dataclasses import replace

import numpy as np

from cnn_hdl.export.plain_bench.plan import DataFile, Plan, tasks_in
from cnn_hdl.export.plain_bench.vectors import Vectors
from cnn_hdl.interface.manifest import FrameManifest, StreamManifest, VideoManifest
from cnn_hdl.interface.program_manifest import ProgramFrameManifest, ProgramManifest
from cnn_hdl.logic.word import width_of

_LONG_RUN = 259  # steps: more than 8 bits can count
# The work of a run: its clocks, times the pixels that move in each and a charge for the rest.
_MOST_WORK, _FIXED_WORK = 10**6, 8
_SPARE_CLOCKS = 1000


def stream_plan(manifest: StreamManifest, vectors: Vectors) -> Plan:
    plan = _video_plan(manifest, vectors, longest_silence=manifest.latency)
    return replace(
        plan,
        tasks=[*plan.tasks, tasks_in("stream")],
        numbers=plan.numbers | {"BLANKING": manifest.blanking},
        calls=["check_steady_source;"],
    )


def frame_plan(manifest: FrameManifest, vectors: Vectors) -> Plan:
    stages, lanes, pass_clocks = manifest.stages, manifest.lanes, manifest.pass_clocks
    filling_up = manifest.height * (manifest.width + lanes)  # a load that is given up
    plan = _video_plan(manifest, vectors, longest_silence=pass_clocks + filling_up)
    numbers = {"STAGES": stages, "PASS_CLOCKS": pass_clocks}
    numbers["RESIZABLE"] = int(manifest.settings is not None)
    calls, skipped = [], list(plan.skipped)
    if manifest.height > 1 or manifest.width > manifest.port_lanes:
        calls.append("check_giving_up_a_load;")
    else:
        skipped.append("a load that is cut short (a frame is one beat)")
    calls += ["check_second_load;", "check_stopping;"]
    calls += ["check_counting_on(32'h7fff_ffff);", "check_counting_on(32'hffff_fffe);"]
    if -(-_LONG_RUN // stages) * pass_clocks * (stages * lanes + _FIXED_WORK) <= _MOST_WORK:
        calls.append(f"check_long_run({_LONG_RUN});")
    else:
        skipped.append(f"a whole run of {_LONG_RUN} steps (slow at this size)")
    calls.append("check_reset_with_answers_waiting;")
    tasks = [*plan.tasks, tasks_in("frame")]
    return replace(plan, tasks=tasks, numbers=plan.numbers | numbers, calls=calls, skipped=skipped)


def program_frame_plan(manifest: ProgramFrameManifest, vectors: Vectors) -> Plan:
    plan = _video_plan(manifest, vectors, longest_silence=manifest.pass_clocks)
    # Each step is a pass, and a call or a round of a loop adds a few more.
    passes = (max(vectors.expected) + 1) * (len(manifest.instructions) + 1)
    numbers = {"ID": manifest.identity, "LIMIT": manifest.limit}
    numbers["RUN_PATIENCE"] = plan.numbers["PATIENCE"] + passes * manifest.pass_clocks
    untried = [*plan.skipped, "stopping, giving up, and the bus's odd timings"]
    return replace(
        plan,
        tasks=[*plan.tasks, tasks_in("program")],
        numbers=plan.numbers | numbers,
        calls=["check_second_run;"] if vectors.is_run else [],
        skipped=untried
        if vectors.is_run
        else ["the whole program (too long on built-in pictures)"],
    )


def _video_plan(manifest: VideoManifest, vectors: Vectors, longest_silence: int) -> Plan:
    pixels, system = manifest.pixels, vectors.system
    sent = np.stack(list(system.pictures_in(vectors.start).values()), axis=-1)
    results = np.array([state[system.result] for state in vectors.expected.values()])
    stimulus, expected = pixels.to_port(sent), pixels.to_port(results)[..., None]
    if pixels.bits == 1:  # a line of the file is whole bytes
        stimulus = np.packbits(stimulus, axis=-1, bitorder="little").astype(int)
    stall = 4 * manifest.stages + 64  # enough to fill the output's FIFO
    numbers = {
        "LANES": manifest.port_lanes,
        "IN_BITS": pixels.bits * manifest.pictures,
        "STACKED": manifest.stacked,
        "OUT_BITS": pixels.bits,
        "SIGNED_PIXELS": int(pixels.kind == "code"),
        "BLACK_IS_LOW": int(pixels.kind == "grey8"),
        "LONG_STALL": stall,
        "PATIENCE": 2 * (longest_silence + stall) + _SPARE_CLOCKS,
    }
    tasks = [tasks_in("video")]
    if manifest.registers:
        tasks.append(tasks_in("axi_lite"))
        numbers["ADDRESS_BITS"] = width_of(max(manifest.registers.values()) + 3)
        numbers |= {f"{name}_ADDRESS": at for name, at in manifest.registers.items()}
    settings = manifest.settings.registers if manifest.settings else {}
    return Plan(
        tasks=tasks,
        first_calls=[
            f'check_register("{name}", {name}_ADDRESS, {each.reset});'
            for name, each in settings.items()
        ],
        numbers=numbers,
        stimulus=DataFile("the pixel on s_axis", stimulus, max(pixels.bits, 8)),
        expected=DataFile("the pixel on m_axis", expected, max(pixels.bits, 8)),
        skipped=_unseen(manifest) + (["other settings than those of a reset"] if settings else []),
    )


def _unseen(manifest: VideoManifest) -> list[str]:
    if isinstance(manifest, ProgramManifest):
        return ["the pictures before the result"]
    return ["the other layers (the ports show only the result)"] if manifest.hides_layers else []
