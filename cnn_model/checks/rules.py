"""Proves that a template computes the rule that it claims."""

from dataclasses import replace

import numpy as np

from cnn_model.analysis.generation import (
    ALIVE,
    NINE,
    UNKNOWN,
    Cells,
    Generation,
    outsides,
    rule_computed,
    seen_as,
    table_of,
)
from cnn_model.arithmetic import reference
from cnn_model.arithmetic.system import System
from cnn_model.checks.verdict import Verdict, grid_text
from cnn_model.fixed import Codes
from cnn_model.language.rule import Rule

_SAMPLE = (256, 12, 12)  # boards, rows, columns
_SAMPLED_GENERATIONS = 3


def check_rule(system: System, rule: Rule) -> Verdict:
    computes = rule_computed(system)
    expected = np.where(table_of(rule), system.format.one, -system.format.one)
    proved = Verdict(
        signal_frac=system.format.signal_frac,
        weight_frac=system.format.weight_frac,
        ok=True,
        method="proved",
        summary=f"computes {rule} in all 512 neighbourhoods, and at every edge and corner",
        computes=str(computes) if computes else None,
    )
    instead = f"computes {computes}, not {rule}" if computes else f"does not compute {rule}"
    generation, undecided = Generation(system), False
    for outside in outsides(system):
        got, wanted = generation.outcomes(outside), expected[seen_as(system, outside)]
        undecided |= UNKNOWN in got
        wrong = np.flatnonzero((got != wanted) & (got != UNKNOWN))
        if len(wrong):
            n = min(wrong, key=lambda n: ALIVE[n].sum())
            example = _example(
                system, ALIVE[n].reshape(3, 3), outside.reshape(3, 3), wanted[n], got[n]
            )
            summary = f"breaks {rule} at the border" if outside.any() else instead
            return replace(proved, ok=False, summary=summary, counter_example=example)
    if not undecided:
        return proved
    if found := _search(system, expected):
        summary = f"breaks {rule} at the border" if computes == rule else instead
        return replace(proved, ok=False, method="sampled", summary=summary, counter_example=found)
    cases = int(np.prod(_SAMPLE)) * _SAMPLED_GENERATIONS
    summary = f"kept to {rule} in {cases:,} sampled cases, but that could not be proved"
    return replace(proved, ok=False, method="sampled", summary=summary)


def _search(system: System, expected: Codes) -> str | None:
    """Look for a real failure on random boards of all densities."""
    one, (boards, height, width) = system.format.one, _SAMPLE
    densities = np.linspace(0.05, 0.95, boards)[:, None, None]
    y: Codes = np.where(np.random.default_rng(0).random(_SAMPLE) < densities, one, -one)
    state = system.start({each.name: y for each in system.inputs}) | {system.result: y}
    for _ in range(_SAMPLED_GENERATIONS):
        alive = reference.pad(y, 1, system.boundary) == one
        views = (alive[:, 1 + d : 1 + d + height, 1 + r : 1 + r + width] for d, r in NINE)
        wanted = expected[sum(view.astype(int) << bit for bit, view in enumerate(views))]
        state = reference.run(system, state, system.steps_per_generation)
        before, y = y, state[system.result]
        for board, row, col in np.argwhere(y != wanted)[:1]:
            at = board, row, col
            return _example(
                system, before[board] > 0, np.False_, wanted[at], y[at], f"row {row}, column {col}"
            )
    return None


def _example(
    system: System,
    alive: Cells,
    outside: Cells | np.bool_,
    wanted: int,
    got: int,
    cell: str = "the centre",
) -> str:
    def word(code: int) -> str:
        return {system.format.one: "alive", -system.format.one: "dead"}.get(
            code, f"grey (code {code})"
        )

    picture = np.where(outside, "~", np.where(alive, "O", ".")).tolist()
    key = " (~ is beyond the border)" if outside.any() else ""
    fault = f"Here {cell} should become {word(wanted)}, but becomes {word(got)}{key}."
    return f"{grid_text(picture)}\n{fault}"
