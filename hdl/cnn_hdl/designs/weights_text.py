"""What a design computes, as the top module's header states it."""

import textwrap
from collections import defaultdict
from collections.abc import Iterator
from itertools import product

from cnn_hdl.emit.text import quoted
from cnn_model.arithmetic.lowering import plane_names
from cnn_model.arithmetic.weights import weight_codes
from cnn_model.fixed import Format, quantise
from cnn_model.language.layers import Layer
from cnn_model.language.template import Template, layers_of
from cnn_model.language.values import OUTPUTS, parts_of

_Entries = dict[tuple[int, int], list[str]]  # the parts of each, by (down, right)


def weights_text(template: Template, format: Format, radius: int, template_file: str) -> str:
    """The formula and its quantised constants."""
    scale = f"Each constant is given as its value times {1 << format.weight_frac}."
    if template.layers:
        lines = [
            "The layers step at once. In each, y' = f(y + h * (s - y)), where s adds up its terms.",
            scale,
        ]
        for layer in template.layers.values():
            plane = plane_names(template)[layer.name]
            lines.append(f"{plane} is the layer {quoted(layer.name)}, with {_dynamics(layer)}.")
            lines += (
                textwrap.indent(each, "  ") for each in _terms(template, layer, format, radius)
            )
    else:
        (layer,) = layers_of(template).values()
        bias = "z + w * bias_map" if layer.bias_map else "z"
        lines = [f"y' = f(y + h * (A * y + B * u + {bias} - y)), with {_dynamics(layer)}.", scale]
        lines += _terms(template, layer, format, radius)
    if template.mask:
        lines.append("A cell whose mask is not above 0 keeps its y.")
    if template.functions:
        lines.append(f"A name in quotes is a function, which {template_file} defines.")
    return "\n".join(lines)


def _dynamics(layer: Layer) -> str:
    output = layer.output if layer.output in OUTPUTS else quoted(layer.output)
    return f"h = {layer.time_step} and f = {output}"


def _terms(template: Template, layer: Layer, format: Format, radius: int) -> Iterator[str]:
    yield f"z = {quantise(layer.z, format.weight_frac)}"
    if layer.bias_map:
        yield f"w = {quantise(layer.bias_map, format.weight_frac)}, on bias_map"
    for key, source, matrix in layer.couplings:
        entries: _Entries = defaultdict(list)
        for down, right, part in parts_of(weight_codes(matrix, format)):
            if part != 0:
                entries[down, right].append(quoted(part) if isinstance(part, str) else str(part))
        if entries:
            yield f"{key}, on {plane_names(template)[source]}:"
            reach = max(max(map(abs, at)) for at in entries) if template.layers else radius
            yield textwrap.indent(_matrix(entries, reach), "  | ")


def _matrix(entries: _Entries, radius: int) -> str:
    span = range(-radius, radius + 1)
    texts = {place: " + ".join(entries[place]) or "0" for place in product(span, span)}
    width = max(map(len, texts.values()))
    return "\n".join("  ".join(texts[down, right].rjust(width) for right in span) for down in span)
