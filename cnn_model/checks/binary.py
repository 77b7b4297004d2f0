"""Compares fixed point with exact arithmetic over every case that a binary template can reach.

Each value is followed as a pair, exact and quantised, until no step gives a new pair. Cases with
the same partial sums are merged, which is what makes billions of them feasible.
"""

from collections import defaultdict
from fractions import Fraction

import numpy as np

from cnn_model.analysis.reach import terms_by_position, total
from cnn_model.arithmetic import reference
from cnn_model.arithmetic.lowering import INPUT_PLANE, plane_names
from cnn_model.arithmetic.system import Position, System, Update
from cnn_model.arithmetic.unquantised import exact_output, exact_term
from cnn_model.checks.verdict import Verdict, grid_text
from cnn_model.fixed import decimal_text, quantise
from cnn_model.language.layers import Layer
from cnn_model.language.template import Template, layers_of
from cnn_model.language.values import parts_of

Pair = tuple[Fraction, int]
Case = dict[tuple[str, Position], Fraction]  # one way to reach a pair: the exact values it reads
Pairs = dict[Pair, Case]

_MOST_PAIRS = 48
_MOST_SUMS = 2000


class _TooMany(Exception):
    pass


def check_binary(template: Template, system: System) -> Verdict | None:
    """None if there are too many cases."""
    try:
        failure = _first_failure(template, system)
    except _TooMany:
        return None
    return Verdict(
        signal_frac=system.format.signal_frac,
        weight_frac=system.format.weight_frac,
        ok=failure is None,
        method="proved",
        summary="differs from exact arithmetic"
        if failure
        else "agrees with exact arithmetic in every reachable case",
        counter_example=failure,
    )


def agree(exact: Fraction, code: int, one: int) -> bool:
    """Black stays black and white stays white. A grey must keep to its side of zero."""
    return code == exact * one if abs(exact) == 1 else (code > 0) == (exact > 0)


def _first_failure(template: Template, system: System) -> str | None:
    if not all(each.binary for each in system.inputs):
        raise _TooMany
    if any(term.crosses_planes for term in system.terms):
        raise _TooMany
    layers = dict(zip(system.updated, layers_of(template).values(), strict=True))
    binary = [_pair(system, Fraction(-1)), _pair(system, Fraction(1))]
    sums = [_Sum(template, system, layers[each.plane], each, binary) for each in system.updates]
    starts = {
        plane: set(binary if isinstance(layer.initial, str) else [_pair(system, layer.initial)])
        for plane, layer in layers.items()
    }
    while True:
        values = starts
        for _ in range(template.steps_per_generation):
            results = {plane: each.step(values) for plane, each in zip(layers, sums, strict=True)}
            values = {
                plane: {*results[plane], *(values[plane] if template.mask else ())}
                for plane in layers
            }
        for (exact, code), case in results[system.result].items():
            if not agree(exact, code, system.format.one):
                return _example(system, case, exact, code)
        if all(starts[plane] >= values[plane] for plane in layers):
            return None
        starts = {plane: starts[plane] | values[plane] for plane in layers}


class _Sum:
    """One layer's x / h, both exact and quantised."""

    def __init__(
        self, template: Template, system: System, layer: Layer, update: Update, u: list[Pair]
    ) -> None:
        self._template, self._system, self._layer, self._update = template, system, layer, update
        self._parts: dict[str, dict[Position, list[Fraction | str]]]
        self._parts = defaultdict(lambda: defaultdict(list))
        self._parts[update.plane][0, 0].append(1 / layer.time_step - 1)
        plane_of = plane_names(template)
        for _, source, matrix in layer.couplings:
            for down, right, part in parts_of(matrix):
                self._parts[plane_of[source]][down, right].append(part)
        for term in update.terms:  # balanced rounding may have made a weight at a centre
            self._parts[term.read.plane].setdefault(term.read.position, [])
        self._drive = self._add(INPUT_PLANE, u, {(layer.z, update.bias): {}})

    def step(self, values: dict[str, set[Pair]]) -> Pairs:
        """The layer's next y, from all that each layer may hold."""
        sums = self._drive
        for plane, pairs in values.items():
            sums = self._add(plane, sorted(pairs), sums)
        codes = reference.output(self._update, np.array([x for _, x in sums])).tolist()
        return {
            (exact_output(self._template, self._layer, self._layer.time_step * x), code): case
            for ((x, _), case), code in zip(sums.items(), codes, strict=True)
        }

    def _add(self, plane: str, values: list[Pair], start: Pairs) -> Pairs:
        """`start` plus all that a plane can add."""
        if len(values) > _MOST_PAIRS:
            raise _TooMany
        boundary, terms = self._template.boundary, terms_by_position(self._update, plane)
        border = [] if isinstance(boundary, str) else [_pair(self._system, boundary)]
        found: Pairs = {}
        for centre in values:
            sums = start
            for at, parts in self._parts[plane].items():
                others = [centre] if at == (0, 0) else [*border, *values]
                around = np.array([code for _, code in others])
                codes = total(terms.get(at, []), np.array(centre[1]), around).tolist()
                options = {
                    (self._exact(parts, centre[0], value), code): value
                    for (value, _), code in zip(others, codes, strict=True)
                }
                sums = {
                    (exact + more, code + extra): case | {(plane, at): value}
                    for (exact, code), case in sums.items()
                    for (more, extra), value in options.items()
                }
                if len(sums) > _MOST_SUMS:
                    raise _TooMany
            found |= sums
        return found

    def _exact(self, parts: list[Fraction | str], centre: Fraction, other: Fraction) -> Fraction:
        return sum((exact_term(self._template, part, centre, other) for part in parts), Fraction())


def _pair(system: System, value: Fraction) -> Pair:
    return value, quantise(value, system.format.signal_frac)


def _example(system: System, case: Case, exact: Fraction, code: int) -> str:
    lines = []
    for plane in sorted({plane for plane, _ in case}):
        radius = max(max(map(abs, at)) for where, at in case if where == plane)
        span = range(-radius, radius + 1)
        values = [[case.get((plane, (down, right))) for right in span] for down in span]
        rows = [["." if value is None else f"{float(value):g}" for value in row] for row in values]
        lines += [f"{plane}:", grid_text(rows)]
    fixed = decimal_text(Fraction(code, system.format.one))
    return "\n".join(
        [*lines, f"This step gives {float(exact):g} exactly, but {fixed} in fixed point."]
    )
