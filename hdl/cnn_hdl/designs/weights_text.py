"""What a design computes, as the top module's header states it."""

import textwrap
from collections import defaultdict
from itertools import product

from cnn_hdl.emit.text import quoted
from cnn_model.fixed import Format, quantise
from cnn_model.language.template import OUTPUTS, Template

_MATRICES = {"y": "A, on y", "u": "B, on u"}

_Entries = dict[tuple[int, int], list[str]]  # the parts of each, by (down, right)


def weights_text(template: Template, format: Format, radius: int, template_file: str) -> str:
    """The formula and its quantised constants."""
    output = template.output if template.output in OUTPUTS else quoted(template.output)
    lines = [
        f"y' = f(y + h * (A * y + B * u + z - y)), with h = {template.time_step} and f = {output}.",
        f"Each constant is given as its value times {1 << format.weight_frac}.",
        f"z = {quantise(template.z, format.weight_frac)}",
    ]
    matrices: dict[str, _Entries] = defaultdict(lambda: defaultdict(list))
    for plane, down, right, entry in template.entries():
        if isinstance(entry, str):
            matrices[plane][down, right].append(quoted(entry))
        elif code := quantise(entry, format.weight_frac):
            matrices[plane][down, right].append(str(code))
    for plane, entries in matrices.items():
        lines += [f"{_MATRICES[plane]}:", textwrap.indent(_matrix(entries, radius), "  | ")]
    if template.functions:
        lines.append(f"A name in quotes is a function, which {template_file} defines.")
    return "\n".join(lines)


def _matrix(entries: _Entries, radius: int) -> str:
    span = range(-radius, radius + 1)
    texts = {place: " + ".join(entries[place]) or "0" for place in product(span, span)}
    width = max(map(len, texts.values()))
    return "\n".join("  ".join(texts[down, right].rjust(width) for right in span) for down in span)
