"""A template's numbers at one word length, as plain data and as TOML comments."""

from collections.abc import Iterator
from fractions import Fraction
from typing import Any

from cnn_model.arithmetic.weights import CodeMatrix, weight_codes
from cnn_model.fixed import Format, decimal_text, quantise
from cnn_model.language.layers import Layer
from cnn_model.language.template import Template, layers_of
from cnn_model.language.values import ZERO
from cnn_model.support.columns import aligned
from cnn_model.templates.quantised_functions import QuantisedFunction, quantised_functions
from cnn_model.templates.toml_writer import quoted


def quantised_codes(template: Template, format: Format) -> dict[str, Any]:
    """The keys follow the template's own."""

    def own_codes(holder: Template | Layer) -> dict[str, Any]:
        return {
            "A": weight_codes(holder.A, format),
            "B": weight_codes(holder.B, format),
            "z": quantise(holder.z, format.weight_frac),
            "bias_map": quantise(holder.bias_map, format.weight_frac),
            "initial": _code(holder.initial, format.signal_frac),
        }

    def layer_codes(layer: Layer) -> dict[str, Any]:
        sources = {name: weight_codes(matrix, format) for name, matrix in layer.sources.items()}
        return own_codes(layer) | {"from": sources}

    return own_codes(template) | {
        "boundary": _code(template.boundary, format.signal_frac),
        "layers": {name: layer_codes(layer) for name, layer in template.layers.items()},
        "functions": [
            {"name": use.name, "argument": use.argument, "table": use.table()}
            for use in quantised_functions(template, format)
        ],
    }


def quantised_comments(template: Template, format: Format) -> str:
    balanced = " with balanced weights" if format.weight_rounding == "balanced" else ""
    blocks = [
        [
            f"Quantised at {format}{balanced}, as code (value). The code of 1 is {format.one} "
            f"in a signal, and {1 << format.weight_frac} in a constant."
        ]
    ]
    for layer in layers_of(template).values():
        blocks += _layer(layer, f"{layer.name}." if template.layers else "", format)
    blocks[-1] += _constant("boundary", template.boundary, format.signal_frac)
    blocks += (list(_function(use)) for use in quantised_functions(template, format))
    return "#\n".join("".join(f"# {line}\n" for line in block) for block in blocks)


def _layer(layer: Layer, prefix: str, format: Format) -> Iterator[list[str]]:
    for key, _, matrix in layer.couplings:
        if matrix != ZERO:
            yield _matrix(prefix + key, weight_codes(matrix, format), format.weight_frac)
    constants = _constant(f"{prefix}z", layer.z, format.weight_frac)
    if layer.bias_map:
        constants += _constant(f"{prefix}bias_map", layer.bias_map, format.weight_frac)
    yield constants + _constant(f"{prefix}initial", layer.initial, format.signal_frac)


def _constant(key: str, value: Fraction | str, frac: int) -> list[str]:
    """No line for a word, such as "wrap"."""
    return [] if isinstance(value, str) else [f"{key}: {_with_value(quantise(value, frac), frac)}"]


def _code(value: Fraction | str, frac: int) -> int | str:
    return value if isinstance(value, str) else quantise(value, frac)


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

    times = ", times that" if use.function.times_argument else ""
    where = "" if use.is_flat else ", at the codes nearest to its points"
    yield f"{quoted(use.name)} of {use.argument}{times}{where}:"
    rows = [[span(first, last), _with_value(y, use.result_frac)] for first, last, y in use.table()]
    yield from (f"  {row}" for row in aligned(rows, "  ->  ", flush_right=True))
