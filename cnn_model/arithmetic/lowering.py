"""From a template and a word length to a system."""

import re
from collections.abc import Callable
from fractions import Fraction
from functools import cache

import numpy as np

from cnn_model.arithmetic.system import (
    Input,
    OutputFunction,
    Plane,
    Read,
    System,
    Table,
    Term,
    Update,
)
from cnn_model.arithmetic.weights import weight_codes
from cnn_model.fixed import Format, quantise
from cnn_model.language.functions import Function, Pieces
from cnn_model.language.layers import Layer
from cnn_model.language.template import Template, layers_of, result_layer
from cnn_model.language.values import OUTPUTS, parts_of

INPUT_PLANE = "u"
_BIAS_MAP, _MASK = Input("bias_map", binary=False), Input("mask", binary=True)


def lower(template: Template, format: Format) -> System:
    def signal(value: Fraction) -> int:
        return quantise(value, format.signal_frac)

    def start(initial: Fraction | str) -> Input | int:
        binary = template.input == "binary"
        return Input(initial, binary) if isinstance(initial, str) else signal(initial)

    @cache
    def table(name: str) -> Table:
        function = template.functions[name]
        return Table(name, function, format, format.one * (2 if function.of_difference else 1))

    layers, plane_of = layers_of(template).values(), plane_names(template)
    u = Plane(INPUT_PLANE, start("input"))
    moving = [Plane(plane_of[layer.name], start(layer.initial)) for layer in layers]
    used = {_BIAS_MAP: any(layer.bias_map for layer in layers), _MASK: template.mask}
    maps = [Plane(picture.name, picture) for picture, is_used in used.items() if is_used]
    pictures = (plane.start for plane in (u, *moving, *maps) if isinstance(plane.start, Input))
    boundary = template.boundary
    return System(
        name=template.name,
        planes=(*moving, u, *maps),
        updates=tuple(_update(template, layer, format, table) for layer in layers),
        result=plane_of[result_layer(template).name],
        inputs=tuple(dict.fromkeys(pictures)),
        boundary=boundary if isinstance(boundary, str) else signal(boundary),
        format=format,
        steps_per_generation=template.steps_per_generation,
    )


def plane_names(template: Template) -> dict[str | None, str]:
    """By the layer's name, and None for the input. The numbers keep them apart from other nets."""

    def plane(number: int, layer: str) -> str:
        if not template.layers:
            return "y"
        words = re.findall("[a-z0-9]+", layer.lower()) if layer != str(number) else []
        return "_".join([f"y{number}", *words])

    numbered = enumerate(layers_of(template), 1)
    return {None: INPUT_PLANE, **{name: plane(number, name) for number, name in numbered}}


def _update(
    template: Template, layer: Layer, format: Format, table: Callable[[str], Table]
) -> Update:
    """x = y + h * (s - y) = h * (s + (1/h - 1) * y), so the time step is a term and a shift."""
    plane_of, frac = plane_names(template), format.weight_frac
    own = plane_of[layer.name]

    def term(read: Read, part: int | str) -> Term:
        if not isinstance(part, str):
            return Term(read, part)
        function = template.functions[part]
        centre = own if function.from_output else read.plane
        return Term(read, table(part), centre if function.of_difference else None)

    terms = [
        term(Read(plane_of[source], down, right), part)
        for _, source, matrix in layer.couplings
        for down, right, part in parts_of(weight_codes(matrix, format))
    ]
    terms.append(Term(Read(_BIAS_MAP.name), quantise(layer.bias_map, frac)))
    terms.append(Term(Read(own), quantise(1 / layer.time_step - 1, frac)))
    output = layer.output
    return Update(
        plane=own,
        bias=quantise(layer.z, frac) << format.signal_frac,
        terms=tuple(term for term in terms if term.gain != 0),
        shift=layer.time_step.denominator.bit_length() - 1,
        output=output if output in OUTPUTS else OutputFunction(output, template.functions[output]),
        format=format,
        where=_MASK.name if template.mask else None,
        layer=layer.name if template.layers else None,
    )


def missed_pieces(system: System) -> list[str]:
    """Describe each piece in use that no code falls in."""
    used: dict[str, tuple[Function, int | None]] = {}  # with the largest argument, if there is one
    for table in (term.gain for term in system.terms if isinstance(term.gain, Table)):
        used[table.name] = table.function, table.reach
    for output in (update.output for update in system.updates):
        if isinstance(output, OutputFunction):
            used[output.name] = output.function, None
    frac, missed = system.format.signal_frac, []
    for name, (function, reach) in used.items():
        for piece in function.pieces if isinstance(function, Pieces) else ():
            ends = [end for end in (piece.low, piece.high) if end is not None]
            near = [int(end * (1 << frac)) + step for end in ends for step in (-1, 0, 1)]
            codes = [code for code in (0, *near) if reach is None or abs(code) <= reach]
            if not piece.covers(np.array(codes, object), frac).any():
                missed.append(f"the piece {piece} of the function {name!r}")
    return missed
