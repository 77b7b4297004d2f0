"""The bench of an array. Several words may stand for one code, so it decodes what it sees."""

from collections.abc import Iterable

import numpy as np

from cnn_hdl.emit.text import indent
from cnn_hdl.export.plain_bench.plan import DataFile, Plan, tasks_in
from cnn_hdl.export.plain_bench.vectors import Vectors
from cnn_hdl.interface.encoding import NO_CODE, Encoding
from cnn_hdl.interface.manifest import ArrayManifest

_FIELD_BITS = 16


def array_plan(manifest: ArrayManifest, vectors: Vectors) -> Plan:
    encodings, updated = manifest.encodings, manifest.updated
    words = [each.encode(vectors.start[plane]) for plane, each in encodings.items()]
    codes = [
        np.stack([state[plane] for plane in updated], -1) for state in vectors.expected.values()
    ]
    decoders = [_decoder(plane, encodings[plane]) for plane in updated]
    return Plan(
        tasks=[_rows(manifest), *decoders, *_plane_tasks(manifest), tasks_in("array")],
        numbers={f"{plane.upper()}_BITS": each.bits for plane, each in encodings.items()},
        stimulus=DataFile(_meaning("stored word", encodings), np.stack(words, -1), _FIELD_BITS),
        expected=DataFile(_meaning("signed code", updated), np.array(codes), _FIELD_BITS),
    )


def _meaning(what: str, planes: Iterable[str]) -> str:
    return f"the {what} of {', then of '.join(planes)}, from the low end, in {_FIELD_BITS} bits"


def _rows(manifest: ArrayManifest) -> str:
    lines = ["reg shift = 0, step = 0, loading = 0;"]
    lines += [f"wire {manifest.shifts[plane]} = loading;" for plane in manifest.fixed]
    for plane in manifest.encodings:
        row = f"[WIDTH*{plane.upper()}_BITS-1:0]"
        lines.append(f"reg {row} {plane}_in = 0, {plane}_row;")
        if plane in manifest.updated:
            lines.append(f"wire {row} {plane}_out;")
    return "\n".join(lines)


def _plane_tasks(manifest: ArrayManifest) -> list[str]:
    """What array.vh does to every plane."""

    def word(plane: str) -> str:
        return f"[col * {plane.upper()}_BITS +: {plane.upper()}_BITS]"

    put = (
        f"{plane}_row{word(plane)} = words[{n * _FIELD_BITS} +: {plane.upper()}_BITS];"
        for n, plane in enumerate(manifest.encodings)
    )
    compare = (
        f"compare(row, col, $signed(codes[{n * _FIELD_BITS} +: {_FIELD_BITS}]), "
        f"code_of_{plane}({plane}_out{word(plane)}));"
        for n, plane in enumerate(manifest.updated)
    )
    return [
        _task("put_cell(input integer col, input [STIMULUS_BITS:0] words)", put),
        _task("offer_row", (f"{plane}_in = {plane}_row;" for plane in manifest.encodings)),
        _task("feed_row_back", (f"{plane}_in = {plane}_out;" for plane in manifest.updated)),
        _task("compare_cell(input integer row, col, input [EXPECTED_BITS:0] codes)", compare),
    ]


def _task(heading: str, statements: Iterable[str]) -> str:
    body = "\n".join(["begin", *map(indent, statements), "end"])
    return f"task {heading};\n{indent(body)}\nendtask"


def _decoder(plane: str, encoding: Encoding) -> str:
    name = f"code_of_{plane}"
    if encoding.spacing:
        code = f"{encoding.spacing} * word - {-encoding.codes[0]}"
        body = f"{name} = word <= {encoding.top} ? {code} : 'bx;"
    else:
        stored = enumerate(encoding.codes.tolist())
        cases = [f"{word}: {name} = {code};" for word, code in stored if code != NO_CODE]
        cases.append(f"default: {name} = 'bx;")
        body = "\n".join(["case (word)", *map(indent, cases), "endcase"])
    return f"function integer {name}(input integer word);\n{indent(body)}\nendfunction"
