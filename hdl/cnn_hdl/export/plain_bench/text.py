"""The bench's files. Its tasks are the `.vh` files here; this adds a design's numbers and calls."""

from dataclasses import dataclass
from importlib.resources import files
from typing import Any

import numpy as np

from cnn_hdl.chain.converters import format_in
from cnn_hdl.export.plain_bench.protocol import protocol_for
from cnn_hdl.export.plain_bench.vectors import PERIOD, Vectors
from cnn_hdl.interface.encoding import NO_CODE, Encoding
from cnn_hdl.interface.manifest import encodings_of
from cnn_hdl.logic.verilog import ANY_TIMESCALE, comment, indent, instance
from cnn_model.fixed import Codes

_CODE_BITS = 16
_HEX_DIGITS = np.frombuffer(b"0123456789abcdef", np.uint8)

_HEADER = """\
{top}_bench: checks {top} at its ports, and prints one line of verdict.
Run it in the folder that holds its data, which has one cell a line, row by row:
  {top}_stimulus.hex  {stimulus}
  {top}_expected.hex  {expected}, for each check in turn
Its arithmetic is on integers, and mixes widths on purpose:
verilator lint_off WIDTH"""


@dataclass(frozen=True)
class _Ports:
    """How pictures cross one architecture's ports."""

    tasks: list[str]
    numbers: dict[str, int]
    stimulus: Codes
    expected: Codes
    meanings: dict[str, str]


def bench_files(manifest: dict[str, Any], vectors: Vectors) -> dict[str, str]:
    """Each file's text by its name."""
    top = manifest["top"]
    ports = (_video if "video" in manifest else _array)(manifest, vectors)
    protocol = protocol_for(manifest)
    numbers = {
        "WIDTH": manifest["width"],
        "HEIGHT": manifest["height"],
        "STORED_WIDTH": vectors.y.shape[1],
        "STORED_HEIGHT": vectors.y.shape[0],
        "MARGIN": vectors.margin,
        "PERIOD": PERIOD,
        "CHECKS": len(vectors.expected),
        "STEPS_AT_A_TIME": manifest["steps_per_clock"],
        **ports.numbers,
        **protocol.numbers,
    }
    constants = [f'localparam {name.upper()} = "{top}_{name}.hex";' for name in ports.meanings]
    constants += [f"localparam {name} = {_literal(value)};" for name, value in numbers.items()]
    verdict = (
        f"{len(vectors.expected)} picture(s) of {manifest['width']}x{manifest['height']} "
        f"match the model, up to step {max(vectors.expected)}"
    )
    if protocol.skipped:
        verdict += f"; skipped {' and '.join(protocol.skipped)}"
    calls = [
        "read_files;",
        "start;",
        *(f"check_at({step}, {number});" for number, step in enumerate(vectors.expected)),
        *protocol.calls,
        f'pass("{verdict}");',
    ]
    sections = [
        "\n".join(constants),
        _tasks("common"),
        *ports.tasks,
        *map(_tasks, protocol.tasks),
        instance(top, "dut", [port["name"] for port in manifest["ports"]]),
        "initial begin\n" + indent("\n".join(calls)) + "\nend",
    ]
    header = comment(_HEADER.format(top=top, **ports.meanings)) + f"\n\n{ANY_TIMESCALE}"
    body = indent("\n\n".join(sections))
    return {
        f"{top}_bench.v": f"{header}\n\nmodule {top}_bench;\n\n{body}\n\nendmodule\n",
        f"{top}_stimulus.hex": _hex_lines(ports.stimulus),
        f"{top}_expected.hex": _hex_lines(ports.expected),
    }


def _array(manifest: dict[str, Any], vectors: Vectors) -> _Ports:
    """Several words may stand for one code, so the bench expects codes and decodes what it sees."""
    encodings = encodings_of(manifest)
    y, u = encodings["y"], encodings.get("u")
    words, meaning = y.encode(vectors.y), "the stored word of y"
    if u is not None:
        words = words | u.encode(vectors.u) << _CODE_BITS
        meaning += f", and that of u from bit {_CODE_BITS} up"
    return _Ports(
        tasks=[_decoder(y)],
        numbers={"Y_BITS": y.bits, "U_BITS": u.bits if u else 1},
        stimulus=words,
        expected=np.array(list(vectors.expected.values()), np.int16).view(np.uint16),
        meanings={"stimulus": meaning, "expected": f"the signed code of y in {_CODE_BITS} bits"},
    )


def _video(manifest: dict[str, Any], vectors: Vectors) -> _Ports:
    format, video = format_in(manifest), manifest["video"]
    pixels = format.to_port(vectors.u)
    if video["pictures"] == 2:
        pixels |= format.to_port(vectors.y) << format.bits
    numbers = {
        "LANES": video["lanes"],
        "IN_BITS": format.bits * video["pictures"],
        "OUT_BITS": format.bits,
        "SIGNED_PIXELS": int(format.kind == "code"),
    }
    return _Ports(
        tasks=[_tasks("video")],
        numbers=numbers,
        stimulus=pixels,
        expected=np.array([format.to_port(y) for y in vectors.expected.values()]),
        meanings={"stimulus": "the pixel on s_axis", "expected": "the pixel on m_axis"},
    )


def _decoder(encoding: Encoding) -> str:
    if encoding.stride:
        code = f"{encoding.stride} * word - {-encoding.codes[0]}"
        body = f"code_of = word <= {encoding.top} ? {code} : 'bx;"
    else:
        stored = enumerate(encoding.codes.tolist())
        cases = [f"{word}: code_of = {code};" for word, code in stored if code != NO_CODE]
        body = "\n".join(
            ["case (word)", *map(indent, [*cases, "default: code_of = 'bx;"]), "endcase"]
        )
    return f"function integer code_of(input integer word);\n{indent(body)}\nendfunction"


def _tasks(name: str) -> str:
    return (files(__package__) / f"{name}.vh").read_text(encoding="utf-8").strip()


def _literal(value: int) -> str:
    return str(value) if value < 1 << 31 else f"64'd{value}"


def _hex_lines(values: Codes) -> str:
    digits = len(f"{int(values.max()):x}")
    lines = np.full((values.size, digits + 1), ord("\n"), np.uint8)
    for place in range(digits):
        lines[:, digits - 1 - place] = _HEX_DIGITS[values.ravel() >> 4 * place & 15]
    return lines.tobytes().decode()
