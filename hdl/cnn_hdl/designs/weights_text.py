"""What a design computes, as the top module's header states it."""

import textwrap
from itertools import product

from cnn_hdl.logic.verilog import quoted
from cnn_model.arithmetic.quantised import Quantised, Tap

_MATRICES = {"y": "A, on y", "u": "B, on u"}


def weights_text(q: Quantised, template_file: str) -> str:
    """The formula and its quantised constants."""
    template, format = q.template, q.format
    output = template.output if template.output in ("saturate", "sign") else quoted(template.output)
    lines = [
        f"y' = f(y + h * (A * y + B * u + z - y)), with h = {template.time_step} and f = {output}.",
        f"Each constant is given as its value times {1 << format.weight_frac}.",
        f"z = {q.bias >> format.signal_frac}",
    ]
    for plane, title in _MATRICES.items():
        if taps := [tap for tap in q.taps if tap.plane == plane]:
            lines += [f"{title}:", textwrap.indent(_matrix(taps, q.radius), "  | ")]
    if template.functions:
        lines.append(f"A name in quotes is a function, which {template_file} defines.")
    return "\n".join(lines)


def _matrix(taps: list[Tap], radius: int) -> str:
    span = range(-radius, radius + 1)
    parts: dict[tuple[int, int], list[str]] = {place: [] for place in product(span, span)}
    for tap in taps:
        part = str(tap.weight) if tap.function is None else quoted(tap.function)
        parts[tap.down, tap.right].append(part)
    entries = {place: " + ".join(each) or "0" for place, each in parts.items()}
    width = max(map(len, entries.values()))
    return "\n".join(
        "  ".join(entries[down, right].rjust(width) for right in span) for down in span
    )
