"""Write a template as TOML that `read_template` loads back to an equal template."""

import re
from collections.abc import Iterator
from fractions import Fraction

import tomli_w

from cnn_model.fixed import decimal_text
from cnn_model.language.functions import Function, Piece, Points
from cnn_model.language.layers import INHERITED_KEYS, Layer
from cnn_model.language.template import Template, file_format, layers_of
from cnn_model.language.values import ZERO, Entry, Matrix, boundary_text
from cnn_model.support.columns import aligned

_SURROGATE = re.compile(r"[\ud800-\udfff]")  # a file name's undecodable byte; TOML cannot hold it


def template_toml(template: Template, table: str = "") -> str:
    """A whole file, or with `table`, that table of a larger one.

    A fraction that has no decimal form, which only Python can give, gets 20 places.
    """
    boundary = template.boundary
    settings: dict[str, Fraction | int | str | None] = {
        "format": None if table else file_format(template),
        "name": template.name,
        "description": template.description or None,
        "input": template.input,
        "initial": template.initial,
        "boundary": boundary_text(boundary) if boundary == -1 else boundary,
        "output": template.output,
        "time_step": template.time_step,
        "steps_per_generation": template.steps_per_generation,
        "steps": template.steps,
        "rule": template.rule,
        "mask": template.mask or None,
        "signal_frac": template.signal_frac,
        "weight_frac": template.weight_frac,
        "result": template.result,
    }
    blocks = [
        [f"{key} = {toml_value(value)}" for key, value in settings.items() if value is not None],
        *(list(_layer(template, layer)) for layer in layers_of(template).values()),
        *(list(_function(name, function)) for name, function in template.functions.items()),
    ]
    if table:
        blocks = [[re.sub(r"^\[", f"[{table}.", first), *rest] for first, *rest in blocks]
        blocks[0].insert(0, f"[{table}]")
    return "\n\n".join("\n".join(block) for block in blocks) + "\n"


def quoted(text: str) -> str:
    """A TOML string on one line, with nothing in it that a terminal would obey."""
    text = _SURROGATE.sub("\N{REPLACEMENT CHARACTER}", text)
    string = tomli_w.dumps({"key": text}).removeprefix("key = ").removesuffix("\n")
    return "".join(map(_visible, string))


def multiline(text: str) -> str:
    """As `quoted`, but with the text's own lines."""
    lines = (quoted(line)[1:-1] for line in text.split("\n"))
    body = re.sub(r'(?<!\\)\\"(?!\\"|\Z)', '"', "\n".join(lines))  # a lone quote needs no escape
    return f'"""\n{body}"""'


def _visible(character: str) -> str:
    """TOML allows tabs, C1 controls and bidirectional marks in a string, so tomli-w leaves them."""
    if character.isprintable():
        return character
    if character == "\t":
        return r"\t"
    code = ord(character)
    return f"\\u{code:04X}" if code <= 0xFFFF else f"\\U{code:08X}"


def toml_value(value: Fraction | int | str) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return quoted(value) if isinstance(value, str) else decimal_text(Fraction(value))


def _layer(template: Template, layer: Layer) -> Iterator[str]:
    if template.layers:
        yield f"[layers.{layer.name}]"
    for key in INHERITED_KEYS:
        if getattr(layer, key) != getattr(template, key):
            yield f"{key} = {toml_value(getattr(layer, key))}"
    for key, _, matrix in layer.couplings:
        if matrix != ZERO or key not in ("A", "B"):
            yield _matrix(key, matrix)
    yield f"z = {toml_value(layer.z)}"
    if layer.bias_map:
        yield f"bias_map = {toml_value(layer.bias_map)}"


def _entry(entry: Entry) -> str:
    parts = [toml_value(part) for part in entry] or ["0"]
    return parts[0] if len(parts) == 1 else f"[{', '.join(parts)}]"


def _matrix(key: str, matrix: Matrix) -> str:
    rows = aligned([[_entry(entry) for entry in row] for row in matrix], ", ", flush_right=True)
    return f"{key} = [[" + f"],\n{' ' * len(key)}    [".join(rows) + "]]"


def _function(name: str, function: Function) -> Iterator[str]:
    yield f"[functions.{name if re.fullmatch(r'[A-Za-z0-9_-]+', name) else quoted(name)}]"
    if function.of_difference:
        yield 'of = "output-difference"' if function.from_output else 'of = "difference"'
    if function.times_argument:
        yield "times_argument = true"
    if isinstance(function, Points):
        points = (f"[{toml_value(x)}, {toml_value(y)}]" for x, y in function.points)
        yield f"points = [{', '.join(points)}]"
    else:
        yield "pieces = ["
        yield from (f"  {{ {_piece(piece)} }}," for piece in function.pieces)
        yield "]"
        yield f"otherwise = {toml_value(function.otherwise)}"


def _piece(piece: Piece) -> str:
    ends = {"at": piece.low} if piece.low == piece.high else {"from": piece.low, "to": piece.high}
    keys = {**ends, "value": piece.value}
    return ", ".join(f"{key} = {toml_value(n)}" for key, n in keys.items() if n is not None)
