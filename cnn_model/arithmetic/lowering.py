"""From a template and a word length to a system."""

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
from cnn_model.fixed import Format, quantise
from cnn_model.language.functions import Function, Pieces
from cnn_model.language.template import OUTPUTS, Template


def lower(template: Template, format: Format) -> System:
    def signal(value: Fraction) -> int:
        return quantise(value, format.signal_frac)

    def start(initial: Fraction | str) -> Input | int:
        binary = template.input == "binary"
        return Input(initial, binary) if isinstance(initial, str) else signal(initial)

    planes = Plane("y", start(template.initial)), Plane("u", start("input"))
    pictures = (plane.start for plane in reversed(planes) if isinstance(plane.start, Input))
    boundary = template.boundary
    return System(
        name=template.name,
        planes=planes,
        updates=(_update(template, format),),
        result="y",
        inputs=tuple(dict.fromkeys(pictures)),
        boundary=boundary if isinstance(boundary, str) else signal(boundary),
        format=format,
        steps_per_generation=template.steps_per_generation,
    )


def _update(template: Template, format: Format) -> Update:
    """x = y + h * (s - y) = h * (s + (1/h - 1) * y), so the time step is a term and a shift."""

    @cache
    def table(name: str) -> Table:
        function = template.functions[name]
        return Table(name, function, format, format.one * (2 if function.of_difference else 1))

    def term(read: Read, entry: Fraction | str) -> Term:
        if not isinstance(entry, str):
            return Term(read, quantise(entry, format.weight_frac))
        taken_from = read.plane if template.functions[entry].of_difference else None
        return Term(read, table(entry), taken_from)

    terms = [
        term(Read(plane, down, right), entry) for plane, down, right, entry in template.entries()
    ]
    terms.append(term(Read("y"), 1 / template.time_step - 1))
    output = template.output
    return Update(
        plane="y",
        bias=quantise(template.z, format.weight_frac) << format.signal_frac,
        terms=tuple(term for term in terms if term.gain != 0),
        shift=template.time_step.denominator.bit_length() - 1,
        output=output if output in OUTPUTS else OutputFunction(output, template.functions[output]),
        format=format,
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
