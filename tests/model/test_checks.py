from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from scipy import ndimage

from cnn_model import Network, Template, check, check_formats, load_template, template_names
from cnn_model.language.functions import Piece, Pieces
from support import BOUNDARIES, DATA, all_neighbourhoods, count_neighbours, life

TIGHT = load_template(DATA / "templates/life-tight-window.toml")


@pytest.mark.parametrize("boundary", BOUNDARIES)
def test_life_is_proved(boundary):
    verdict = check(life(boundary=boundary))
    assert (verdict.ok, verdict.method, verdict.computes) == (True, "proved", "B3/S23")


def test_the_near_misses_are_named():
    exchanged = check(Network(load_template(DATA / "templates/life-bases-exchanged.toml")))
    assert (exchanged.ok, exchanged.computes) == (False, "B23/S3")
    assert exchanged.counter_example.count("O") == 2
    assert "should become dead, but becomes alive" in exchanged.counter_example
    assert (check(Network(TIGHT)).ok, check(Network(TIGHT)).computes) == (False, "B3/S2")
    assert check(Network(TIGHT, signal_frac=9, weight_frac=9)).ok


@pytest.mark.filterwarnings("ignore::cnn_model.DtcnnWarning")
def test_the_search_agrees_with_running_every_format():
    cells = all_neighbourhoods()
    expected = 2.0 * count_neighbours(cells) - 1
    verdicts = list(check_formats(Network(TIGHT)))
    assert len(verdicts) == 14 * 17
    for verdict in verdicts:
        network = Network(TIGHT, signal_frac=verdict.signal_frac, weight_frac=verdict.weight_frac)
        assert verdict.ok == np.array_equal(network.run(cells, generations=1).values, expected)


def test_a_fault_that_shows_only_at_the_border():
    template = load_template("life")
    weak = replace(template.functions["b"], otherwise=Fraction(-1))
    template = replace(template, functions={**template.functions, "b": weak})
    assert check(Network(template)).ok
    verdict = check(Network(template, boundary=1))
    assert (verdict.ok, verdict.computes) == (False, "B3/S23")
    assert "border" in verdict.summary
    assert "grey" in verdict.counter_example


def test_a_rule_in_one_step_through_an_output_function():
    window = Pieces((Piece(Fraction(-7, 2), Fraction(-3, 2), Fraction(1)),), Fraction(-1))
    template = Template(
        A=[[1, 1, 1], [1, 0.5, 1], [1, 1, 1]], input="binary", output="f", functions={"f": window}
    )
    verdict = check(Network(template))
    assert (verdict.ok, verdict.computes) == (True, "B3/S23")
    assert not check(Network(replace(template, rule="B3/S23"), boundary=0)).ok


def test_a_rule_that_u_spoils_is_not_proved():
    assert not check(Network(replace(load_template("life"), B=[[0.1]]))).ok


@pytest.mark.parametrize(
    "name", [n for n in template_names() if load_template(n).input == "binary"]
)
def test_the_binary_library_survives(name):
    verdict = check(Network(load_template(name)))
    assert verdict.ok
    assert verdict.method == "proved" or "only sampled" in verdict.summary


def test_a_tie_that_quantisation_breaks_is_found():
    """Three times -0.1, plus 0.3, is exactly 0. At C = 8 it is 3 * -26 + 77."""
    template = Template(
        B=[[0, 0, 0], [0.1, 0.1, 0.1], [0, 0, 0]], z=0.3, input="binary", output="sign"
    )
    verdict = check(Network(template))
    assert (verdict.ok, verdict.method) == (False, "proved")
    assert "-1 -1 -1" in verdict.counter_example
    assert check(Network(template, weight_frac=6)).ok  # 3 * -6 + 19


def test_too_many_cases_are_sampled_and_said_to_be():
    verdict = check(Network(replace(load_template("diffuse"), input="binary")))
    assert (verdict.method, "only sampled" in verdict.summary) == ("sampled", True)


def test_a_grey_templates_error_is_that_against_scipy():
    picture = exact = np.random.default_rng(1).uniform(-1, 1, (20, 30))
    weights = [[0.1, 0.15, 0.1], [0.15, 0, 0.15], [0.1, 0.15, 0.1]]
    for _ in range(5):
        exact = ndimage.correlate(exact, weights, mode="nearest")
    for frac, ok in ((7, True), (3, False)):
        network = Network(load_template("diffuse"), signal_frac=frac)
        error = np.abs(network.run(picture, steps=5).values - exact)
        verdict = check(network, picture, steps=5)
        assert (verdict.ok, verdict.method) == (ok, "measured")
        assert (verdict.mean_error, verdict.max_error) == pytest.approx((error.mean(), error.max()))
