"""How a template shows itself in a notebook: its settings, its layers and its functions."""

from collections.abc import Iterable, Mapping
from fractions import Fraction

from cnn_model.fixed import decimal_text
from cnn_model.language.functions import Function, Points, argument_text
from cnn_model.language.layers import INHERITED_KEYS, Layer
from cnn_model.language.values import ZERO, Entry, Matrix
from cnn_model.notebook import text

# The keys that hold for all layers.
SETTINGS = (
    "rule",
    "input",
    "boundary",
    "steps_per_generation",
    "steps",
    "mask",
    "signal_frac",
    "weight_frac",
    "result",
)


def template_html(
    name: str,
    description: str,
    settings: Mapping[str, object],
    layers: Iterable[Layer],
    functions: Mapping[str, Function],
) -> str:
    stated = {
        key: value for key, value in settings.items() if value is not None and value is not False
    }
    parts = [f"<p><b>{text(name)}</b> {text(description)}</p>", f"<p>{_settings(stated)}</p>"]
    parts += map(_layer, layers)
    parts += (f"<p>{text(_function(*each))}</p>" for each in functions.items())
    # Without these classes, Jupyter would typeset what stands between two dollar signs.
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


def _settings(settings: Mapping[str, object]) -> str:
    return text(", ".join(f"{key} = {_value(value)}" for key, value in settings.items()))


def _value(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return decimal_text(value) if isinstance(value, Fraction) else str(value)


def _layer(layer: Layer) -> str:
    keys = ("z", *(["bias_map"] if layer.bias_map else []), *INHERITED_KEYS)
    settings = _settings({key: getattr(layer, key) for key in keys})
    tables = "".join(_matrix(key, matrix) for key, _, matrix in layer.couplings if matrix != ZERO)
    style = "display: flex; flex-wrap: wrap; align-items: flex-start; gap: 2em"
    return f'<p>Layer <b>{text(layer.name)}</b>: {settings}</p><div style="{style}">{tables}</div>'


def _matrix(key: str, matrix: Matrix) -> str:
    rows = ("".join(f"<td>{text(_entry(entry))}</td>" for entry in row) for row in matrix)
    body = "".join(f"<tr>{row}</tr>" for row in rows)
    head = f'<tr><th colspan="{len(matrix)}">{text(key)}</th></tr>'
    return f'<table style="margin: 0">{head}{body}</table>'


def _entry(entry: Entry) -> str:
    return " + ".join(map(_value, entry)) or "0"


def _function(name: str, function: Function) -> str:
    if isinstance(function, Points):
        points = (f"({_value(x)}, {_value(y)})" for x, y in function.points)
        shape = f"the line through {', '.join(points)}"
    else:
        pieces = [f"{_value(piece.value)} {piece}".strip() for piece in function.pieces]
        shape = ", else ".join([*pieces, _value(function.otherwise)])
    argument = f", with v = {argument_text(function)}" if function.of_difference else ""
    return f"{name}(v) = {'v times ' * function.times_argument}{shape}{argument}"
