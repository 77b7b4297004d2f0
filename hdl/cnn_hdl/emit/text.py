"""The text around the logic: comments, module headers and instances."""

import re
import textwrap
from collections.abc import Collection, Iterable, Mapping, Sequence

from cnn_hdl.logic.module import Port
from cnn_model.support.columns import aligned

# A `timescale here would only move the warning to those of the user's modules that have none.
ANY_TIMESCALE = """\
// Any timescale suits this file, and so does none.
// verilator lint_off TIMESCALEMOD"""


def quoted(text: str) -> str:
    """Users' text for a comment: one ASCII line in which no tool can find a directive."""
    line = " ".join(text.split()).encode("ascii", "backslashreplace").decode()
    line = re.sub(r"[^ -~]", "?", line).replace("`", "'").replace("*/", "* /").replace("/*", "/ *")
    line = re.sub(r"(?i)\b(translate|synthesis)_(o)", r"\1 \2", line).replace("//", "/ /")
    return f'"{textwrap.shorten(line, 400, placeholder=" ...") if len(line) > 400 else line}"'


def comment(text: str) -> str:
    return "\n".join(f"// {line}".rstrip() for line in text.splitlines())


def bit_range(width: int) -> str:
    return f"[{width - 1}:0]" if width > 1 else ""


def table_text(rows: Sequence[Sequence[str]], gap: str = " ") -> str:
    return "\n".join(aligned(rows, gap))


def indent(text: str, levels: int = 1) -> str:
    return textwrap.indent(text, "    " * levels)


def module_text(
    name: str,
    header: str,
    ports: Sequence[Port],
    body: str,
    registers: Collection[str] = (),
    attribute: str = "",
) -> str:
    rows = [
        (
            port.direction,
            "reg" if port.name in registers else "wire",
            f"[{port.width - 1}:0]" if port.is_vector else bit_range(port.width),
            port.name if port is ports[-1] else f"{port.name},",
            f"// {port.meaning}" if port.meaning else "",
        )
        for port in ports
    ]
    lines = [
        comment(header),
        "",
        ANY_TIMESCALE,
        "`default_nettype none",
        "",
        *([f"(* {attribute} *)"] if attribute else []),
        f"module {name} (",
        indent(table_text(rows)),
        ");",
        "",
        indent(body),
        "",
        "endmodule",
        "",
        "`default_nettype wire",
    ]
    return "\n".join(lines) + "\n"


def instance(module_name: str, name: str, connections: Mapping[str, str] | Iterable[str]) -> str:
    """Plain names connect each port to the net of its own name."""
    if not isinstance(connections, Mapping):
        connections = {port: port for port in connections}
    pins = [f".{port}({net})" for port, net in connections.items()]
    text = ", ".join(pins) if len(pins) <= 2 else "\n" + indent(",\n".join(pins)) + "\n"
    return f"{module_name} {name} ({text});"
