"""Compares fixed point with exact arithmetic over every case that a binary template can reach.

Each value is followed as a pair, exact and quantised, until no step gives a new pair. Cases with
the same partial sums are merged, which is what makes billions of them feasible.
"""

from collections import defaultdict
from collections.abc import Iterable
from fractions import Fraction

import numpy as np

from cnn_model.analysis.reach import terms_by_position, total
from cnn_model.arithmetic import reference
from cnn_model.arithmetic.system import Position, System
from cnn_model.arithmetic.unquantised import exact_output, exact_term
from cnn_model.checks.verdict import Verdict, grid_text
from cnn_model.fixed import decimal_text, quantise
from cnn_model.language.template import Template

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
    binary = [_pair(system, Fraction(-1)), _pair(system, Fraction(1))]
    drive = _plane(template, system, "u", binary, {(template.z, system.updates[0].bias): {}})
    starts = set(binary if isinstance(template.initial, str) else [_pair(system, template.initial)])
    while True:
        values: Iterable[Pair] = starts
        for _ in range(template.steps_per_generation):
            values = results = _step(template, system, sorted(values), drive)
        for (exact, code), case in results.items():
            if not agree(exact, code, system.format.one):
                return _example(system, case, exact, code)
        if starts >= set(results):
            return None
        starts |= set(results)


def _step(template: Template, system: System, values: list[Pair], drive: Pairs) -> Pairs:
    sums = _plane(template, system, "y", values, drive)
    codes = reference.output(system.updates[0], np.array([x for _, x in sums])).tolist()
    h = template.time_step
    return {
        (exact_output(template, h * x), code): case
        for ((x, _), case), code in zip(sums.items(), codes, strict=True)
    }


def _plane(
    template: Template, system: System, plane: str, values: list[Pair], start: Pairs
) -> Pairs:
    """`start` plus all that a plane can add to x / h."""
    if len(values) > _MOST_PAIRS:
        raise _TooMany
    terms = terms_by_position(system.updates[0], plane)
    entries: dict[Position, list[Fraction | str]] = defaultdict(list)
    if plane == "y":
        entries[0, 0].append(1 / template.time_step - 1)
    for where, down, right, entry in template.entries():
        if where == plane:
            entries[down, right].append(entry)
    border = [] if isinstance(template.boundary, str) else [_pair(system, template.boundary)]
    found: Pairs = {}
    for centre in values:
        sums = start
        for at, parts in entries.items():
            others = [centre] if at == (0, 0) else [*border, *values]
            codes = total(terms.get(at, []), np.array(centre[1]), np.array([c for _, c in others]))
            options = {
                (sum(exact_term(template, part, centre[0], value) for part in parts), code): value
                for (value, _), code in zip(others, codes.tolist(), strict=True)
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
