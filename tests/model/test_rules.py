import random

import numpy as np
import pytest

from cnn_model import InputError, Network, check, load_template
from support import BOUNDARIES, all_neighbourhoods, count_neighbours, random_cells


def random_rule(seed):
    draw = random.Random(seed)
    return tuple(tuple(n for n in range(9) if draw.random() < 0.5) for _ in "BS")


@pytest.mark.parametrize(
    ("birth", "survival"),
    [((), ()), (range(9), range(9)), ((0,), (8,)), ((2,), ()), *map(random_rule, range(30))],
)
def test_any_rule_compiles_to_a_template_that_computes_it(birth, survival):
    rule = "B{}/S{}".format(*("".join(map(str, counts)) for counts in (birth, survival)))
    for boundary in BOUNDARIES:
        network = Network(load_template(rule), boundary=boundary)
        cells = all_neighbourhoods() if boundary == "dead" else random_cells(9, 7)
        expected = count_neighbours(cells, 2, boundary, birth, survival)
        assert np.array_equal(network.run(cells, generations=2).values, 2.0 * expected - 1)
    assert check(network).computes == rule


@pytest.mark.parametrize("spelling", ["B3/S23", "23/3", "b3s23", "S23/B3"])
def test_lifes_rule_gives_lifes_template(spelling):
    ours, life = load_template(spelling), load_template("life")
    assert (ours.A, ours.functions, ours.rule) == (life.A, life.functions, life.rule)


@pytest.mark.parametrize("rule", ["B2c3/S", "345/3/6", "B9/S2"])
def test_other_rules_are_refused_as_rules(rule):
    with pytest.raises(InputError, match=rule):
        load_template(rule)
