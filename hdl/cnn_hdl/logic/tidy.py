"""Makes MyHDL's statements fit to review, and the same on every run."""

import re
import textwrap
from collections import defaultdict


def tidy(converted: str) -> str:
    """A converted module's statements, without the labels that hold MyHDL's global counters."""
    body = converted.split(");", 1)[1].rsplit("endmodule", 1)[0]
    body = re.sub(r"begin: \w+", "begin", body)
    body = re.sub(r"(?m)^(assign .* = )\(([^()]*)\);$", r"\1\2;", body)
    body = re.sub(r"(?m)^(assign .* = )\(\(([^()]*)\) (\+ [^()]*)\);$", r"\1\2 \3;", body)
    body = re.sub(
        r"(?ms)^always @\((\w+)\) begin\n +case \(\1\)\n(.*?) +endcase\nend$", _case, body
    )
    body = re.sub(r"\n\s*\n", "\n", body)
    body = re.sub(r"end\n +else", "end else", body)
    body = _gather(body, "always @(posedge clk) begin\n    if (advance) begin\n", "    end\nend\n")
    body = _gather(body, "always @(posedge clk) begin\n", "end\n")
    body = re.sub(r"(?ms)^always .*?^end$", r"\n\g<0>\n", body)
    return re.sub(r"\n{3,}", "\n\n", body).strip()


def _gather(body: str, opening: str, closing: str) -> str:
    """Put the plain registers that share a clock and an enable in one block, at the end."""
    one = re.compile(rf"{re.escape(opening)}( +\w+ <= .*;\n){re.escape(closing)}")
    lines = one.findall(body)
    return one.sub("", body) + opening + "".join(lines) + closing if lines else body


def _case(match: re.Match[str]) -> str:
    """Give the indices that share a value one item, and make the commonest value the default.

    Wildcards also stop Yosys from taking a small table for a memory, and copying registers into it.
    """
    lines = match[2].splitlines()
    bits = (len(lines) - 1).bit_length()
    indices: dict[str, set[int]] = defaultdict(set)
    for index, line in enumerate(lines):
        indices[line.split(": ", 1)[1]].add(index)
    default = max(indices, key=lambda assignment: len(indices[assignment]))
    items = [
        ", ".join(f"{bits}'b{pattern}" for pattern in sorted(_patterns(at, bits)))
        + f": {assignment}"
        for assignment, at in indices.items()
        if assignment != default
    ]
    wrapped = [
        textwrap.fill(item, 96, initial_indent=" " * 8, subsequent_indent=" " * 8)
        for item in (*items, f"default: {default}")
    ]
    return "\n".join(["always @* begin", f"    casez ({match[1]})", *wrapped, "    endcase", "end"])


def _patterns(indices: set[int], bits: int) -> list[str]:
    """Patterns of 0, 1 and ? that match each of these indices once, and no other."""
    if not indices or not bits:
        return [""] * len(indices)
    even, odd = ({index >> 1 for index in indices if index & 1 == low} for low in (0, 1))
    parts = {"?": even & odd, "0": even - odd, "1": odd - even}
    return [high + low for low, part in parts.items() for high in _patterns(part, bits - 1)]
