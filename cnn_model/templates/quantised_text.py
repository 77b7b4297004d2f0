"""A template's numbers at one word length, as plain data and as TOML comments."""

from collections.abc import Iterator
from fractions import Fraction
from typing import Any

from cnn_model.fixed import Format, decimal_text, quantise
from cnn_model.language.functions import Points
from cnn_model.language.template import Matrix, Template
from cnn_model.support.columns import aligned
from cnn_model.templates.quantised_functions import QuantisedFunction, quantised_functions
from cnn_model.templates.toml_writer import quoted

CodeMatrix = list[list[list[int | str]]]  # an entry's parts: codes and functions' names


def quantised_codes(template: Template, format: Format) -> dict[str, Any]:
    def signal(value: Fraction | str) -> int | str:
        return _code(value, format.signal_frac)

    return {
        "A": _code_matrix(template.A, format.weight_frac),
        "B": _code_matrix(template.B, format.weight_frac),
        "z": quantise(template.z, format.weight_frac),
        "initial": signal(template.initial),
        "boundary": signal(template.boundary),
        "functions": [
            {"name": use.name, "argument": use.argument, "table": use.table()}
            for use in quantised_functions(template, format)
        ],
    }


def quantised_comments(template: Template, format: Format) -> str:
    codes, weight_frac = quantised_codes(template, format), format.weight_frac
    blocks = [
        [
            f"Quantised at {format}, as code (value). "
            f"The code of 1 is {format.one} in a signal, and {1 << weight_frac} in a constant."
        ],
        *(_matrix(key, codes[key], weight_frac) for key in "AB" if codes[key] != [[[]]]),
        [
            f"{key}: {_with_value(codes[key], weight_frac if key == 'z' else format.signal_frac)}"
            for key in ("z", "initial", "boundary")
            if not isinstance(codes[key], str)
        ],
        *(list(_function(use)) for use in quantised_functions(template, format)),
    ]
    return "#\n".join("".join(f"# {line}\n" for line in block) for block in blocks)


def _code(value: Fraction | str, frac: int) -> int | str:
    return value if isinstance(value, str) else quantise(value, frac)


def _code_matrix(matrix: Matrix, frac: int) -> CodeMatrix:
    return [[[_code(part, frac) for part in entry] for entry in row] for row in matrix]


def _with_value(code: int, frac: int) -> str:
    return f"{code} ({decimal_text(Fraction(code, 1 << frac))})"


def _matrix(key: str, matrix: CodeMatrix, frac: int) -> list[str]:
    def part(code: int | str) -> str:
        return quoted(code) if isinstance(code, str) else _with_value(code, frac)

    cells = [[" + ".join(map(part, entry)) or "0" for entry in row] for row in matrix]
    return [f"{key}:", *(f"  {row}" for row in aligned(cells, "   ", flush_right=True))]


def _function(use: QuantisedFunction) -> Iterator[str]:
    def span(first: int, last: int) -> str:
        ends = dict.fromkeys([first, last])
        return " to ".join(_with_value(end, use.format.signal_frac) for end in ends)

    where = ", at the codes nearest to its points" if isinstance(use.function, Points) else ""
    yield f"{quoted(use.name)} of {use.argument}{where}:"
    rows = [[span(first, last), _with_value(y, use.result_frac)] for first, last, y in use.table()]
    yield from (f"  {row}" for row in aligned(rows, "  ->  ", flush_right=True))
