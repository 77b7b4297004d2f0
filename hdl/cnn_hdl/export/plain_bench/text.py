"""The bench's files. Its tasks are the `.vh` files here; this adds a design's numbers and calls."""

from collections.abc import Callable
from typing import Any

import numpy as np

from cnn_hdl.emit.text import ANY_TIMESCALE, comment, indent, instance
from cnn_hdl.export.plain_bench.array import array_plan
from cnn_hdl.export.plain_bench.plan import DataFile, Plan, tasks_in
from cnn_hdl.export.plain_bench.vectors import PERIOD, Vectors
from cnn_hdl.export.plain_bench.video import frame_plan, program_frame_plan, stream_plan
from cnn_hdl.interface.manifest import ArrayManifest, FrameManifest, Manifest, StreamManifest
from cnn_hdl.interface.program_manifest import ProgramFrameManifest, ProgramStreamManifest

_PLANS: dict[type[Manifest], Callable[[Any, Vectors], Plan]] = {
    ArrayManifest: array_plan,
    StreamManifest: stream_plan,
    FrameManifest: frame_plan,
    ProgramStreamManifest: stream_plan,
    ProgramFrameManifest: program_frame_plan,
}

_HEADER = """\
{top}_bench: checks {top} at its ports, and prints one line of verdict.
Run it in the folder that holds its data, which has one cell a line, row by row:
  {top}_stimulus.hex  {stimulus}
  {top}_expected.hex  {expected}, for each check in turn
Its arithmetic is on integers, and mixes widths on purpose:
verilator lint_off WIDTH"""


def bench_files(manifest: Manifest, vectors: Vectors) -> dict[str, str]:
    """Each file's text by its name."""
    top, plan = manifest.top, _PLANS[type(manifest)](manifest, vectors)
    data = {"stimulus": plan.stimulus, "expected": plan.expected}
    stored_height, stored_width = vectors.start[manifest.result].shape
    numbers = {
        "WIDTH": manifest.width,
        "HEIGHT": manifest.height,
        "STORED_WIDTH": stored_width,
        "STORED_HEIGHT": stored_height,
        "MARGIN": vectors.margin,
        "PERIOD": PERIOD,
        "CHECKS": len(vectors.expected),
        "STEPS_AT_A_TIME": manifest.steps_per_clock,
        **{
            f"{name.upper()}_BITS": file.fields.shape[-1] * file.bits for name, file in data.items()
        },
        **plan.numbers,
    }
    constants = [f'localparam {name.upper()} = "{top}_{name}.hex";' for name in data]
    constants += [f"localparam {name} = {_literal(value)};" for name, value in numbers.items()]
    checked = list(vectors.expected) if vectors.is_run else []
    verdict = "the registers hold their reset values"
    if checked:
        size = f"{manifest.width}x{manifest.height}"
        verdict = f"{len(checked)} picture(s) of {size} match the model, up to step {max(checked)}"
    if plan.skipped:
        verdict += f"; skipped {' and '.join(plan.skipped)}"
    calls = [
        "read_files;",
        "start;",
        *(f"check_at({step}, {number});" for number, step in enumerate(checked)),
        *plan.calls,
        f'pass("{verdict}");',
    ]
    sections = [
        "\n".join(constants),
        tasks_in("common"),
        *plan.tasks,
        instance(top, "dut", manifest.port_style.pins(manifest.ports)),
        "initial begin\n" + indent("\n".join(calls)) + "\nend",
    ]
    header = comment(_HEADER.format(top=top, **{name: file.meaning for name, file in data.items()}))
    body = indent("\n\n".join(sections))
    bench = f"{header}\n\n{ANY_TIMESCALE}\n\nmodule {top}_bench;\n\n{body}\n\nendmodule\n"
    return {f"{top}_bench.v": bench} | {f"{top}_{name}.hex": _hex(data[name]) for name in data}


def _literal(value: int) -> str:
    return str(value) if value < 1 << 31 else f"64'd{value}"


def _hex(file: DataFile) -> str:
    size = file.bits // 8
    lines = np.ascontiguousarray(file.fields[..., ::-1]).astype(f">u{size}")
    return lines.tobytes().hex("\n", size * file.fields.shape[-1]) + "\n"
