"""The comparisons are only as good as the exact evaluation and the cases that feed it."""

from collections import Counter
from fractions import Fraction

import numpy as np
import pytest

from cnn_model.language.template import Template
from exact import exact_run, exact_states
from random_templates import Case, random_case


@pytest.mark.parametrize(
    ("rounding", "halves"),
    [("nearest", [-2, 0, 0, 2]), ("half-up", [-1, 0, 1, 2]), ("floor", [-2, -1, 0, 1])],
)
def test_exact_ties_round_as_worked_on_paper(rounding, halves):
    case = Case(Template(A=[[0.5]]), 2, 8, rounding, np.array([[-3, -1, 1, 3]]) / 4)
    assert exact_run(case, 1)[1] == [halves]


@pytest.mark.parametrize(
    ("boundary", "shifted"),
    [("wrap", [[4, 3], [2, 1]]), ("zero-flux", [[1, 1], [1, 1]]), (-0.125, [[-1, -1], [-1, 1]])],
)
def test_exact_first_weight_reads_up_and_left(boundary, shifted):
    template = Template(A=[[1, 0, 0], [0, 0, 0], [0, 0, 0]], boundary=boundary)
    case = Case(template, 2, 0, "nearest", np.array([[1, 2], [3, 4]]) / 4)
    assert exact_run(case, 1)[1] == shifted


def test_most_cases_are_lively_and_many_round_a_tie():
    count = Counter()
    for seed in range(100):
        case = random_case(seed, size=(4, 3))
        one = 2**case.signal_frac
        start, after = exact_run(case, 1)
        states = [x for row in exact_states(case, "y", {"y": start}) for x in row]
        count["grey"] += any(abs(code) < one for row in after for code in row)
        count["tie"] += any(abs(x) < 1 and x * one % 1 == Fraction(1, 2) for x in states)
    assert count["grey"] >= 70
    assert count["tie"] >= 25
