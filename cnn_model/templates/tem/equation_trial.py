"""Does a continuous-time file's default run end where its equation does, on a small picture?

Reading a file must be quick, so the trial has a budget. It is counted in terms and not in seconds,
so that a file gets the same warning on every machine.
"""

from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from cnn_model.arithmetic.lowering import lower
from cnn_model.arithmetic.system import System, Table
from cnn_model.arithmetic.unquantised import Values
from cnn_model.language.template import Template, default_format
from cnn_model.numerics.comparison import TOLERANCE, Comparison, Outcome
from cnn_model.numerics.equation import Equation
from cnn_model.numerics.trials import small_pictures

_EQUATION_TERMS, _SEARCH_TERMS = 25_000, 120_000
_TERMS_FOR_A_LAYER, _TERMS_FOR_A_FUNCTION = 12, 3
_STEP_AT_JUMPS = 1 / 128
# Either way with a margin, since the picture is small and a few cells may rest on a tie.
_TO_WARN, _TO_ADVISE = 2.5 * TOLERANCE, TOLERANCE / 2
# A few, and none below the default: the advice is for other pictures than the trial's.
_BITS = [(f, c) for f in (7, 10, 12, 14) for c in (8, 12, 16)]


class Difference(NamedTuple):
    """`mend` ends in the equation's picture, if the budget reached such settings."""

    default: Outcome
    mend: Outcome | None


def difference_from_equation(
    template: Template, binary_result: bool, longest_time_step: Fraction
) -> Difference | None:
    """None if they agree, or if the equation has no end to agree with."""
    format = default_format(template)
    system = lower(template, format)
    pictures, cost = small_pictures(system), _terms_in_a_step(system)
    solution = Equation(template, pictures, _STEP_AT_JUMPS).until_rest(_EQUATION_TERMS // cost)
    if not solution.complete:
        return None
    comparison = Comparison(template=template, format=format, pictures=pictures, solution=solution)
    default = replace(comparison, tolerance=_TO_WARN).run()
    if default.same:
        return None
    if binary_result and _is_binary(default.y) and not _is_binary(solution.y):
        return None  # the run gives what the file promises, and its equation does not
    steps_left = _SEARCH_TERMS // cost
    for outcome in replace(comparison, tolerance=_TO_ADVISE).search(_BITS, longest_time_step):
        if outcome.same:
            return Difference(default, outcome)
        steps_left -= outcome.steps
        if steps_left < 2 * outcome.steps:  # what a run at half the time step may take
            break
    return Difference(default, None)


def _terms_in_a_step(system: System) -> int:
    terms = (_TERMS_FOR_A_FUNCTION if isinstance(term.gain, Table) else 1 for term in system.terms)
    return sum(terms) + _TERMS_FOR_A_LAYER * len(system.updates)


def _is_binary(y: Values) -> bool:
    """All but for a few ties."""
    return bool(np.mean(np.abs(y) < 0.9) < 0.02)
