"""The Chua-Yang equation, against SciPy and closed forms, and runs against the equation."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from scipy import integrate, ndimage

from cnn_model import InputError, Network, Template, check, check_formats
from cnn_model.numerics.equation import Equation

pytestmark = pytest.mark.filterwarnings("ignore::cnn_model.DtcnnWarning")

HEAT = Template(A=[[0, 1, 0], [1, -3, 1], [0, 1, 0]], boundary="zero-flux")
ROTOR = {"a": {"A": [[2]], "from": {"b": [[-2]]}}, "b": {"A": [[2]], "from": {"a": [[2]]}}}


def noise(seed=0, shape=(5, 6)):
    return np.random.default_rng(seed).uniform(-0.9, 0.9, shape)


@pytest.mark.parametrize("seed", range(4))
def test_coupled_layers_with_maps_follow_scipy(seed):
    random = np.random.default_rng(seed)
    A, B, across, back = random.uniform(-1, 1, (4, 3, 3)).round(2)
    layers = {
        "fast": {"A": A, "B": B, "from": {"slow": back}, "z": 0.3, "time_step": 0.5},
        "slow": {"from": {"fast": across}, "bias_map": 2, "initial": 0.5, "time_step": 0.125},
    }
    u, bias, free = noise(seed), noise(seed + 10), noise(seed + 20) > -0.5

    def weigh(cells, matrix):
        return ndimage.correlate(cells, matrix, mode="constant", cval=-1)

    def slope(_, flat):
        x = flat.reshape(2, *u.shape)
        fast, slow = x.clip(-1, 1)
        first = weigh(fast, A) + weigh(u, B) + weigh(slow, back) + 0.3 - x[0]
        second = (weigh(fast, across) + 2 * bias - x[1]) / 4
        return (np.array([first, second]) * free).ravel()

    start = np.array([u, np.full_like(u, 0.5)]).ravel()
    x = integrate.solve_ivp(slope, (0, 3), start, rtol=1e-9, atol=1e-9).y[:, -1]
    pictures = {"input": u, "bias_map": bias, "mask": np.where(free, 1.0, -1.0)}
    for name, expected in zip(layers, x.reshape(2, *u.shape).clip(-1, 1), strict=True):
        template = Template(layers=layers, mask=True, result=name)
        assert Equation(template, pictures).until(3).y == pytest.approx(expected, abs=2e-3)


def test_x_goes_beyond_the_range_of_y_and_takes_time_to_come_back():
    """With a drive of 8 exp(-t), x = 8 t exp(-t), which is over 1 until t = 3.26."""
    layers = {"drive": {"initial": 1}, "cell": {"from": {"drive": [[8]]}, "initial": 0}}
    equation = Equation(Template(layers=layers), {"input": np.zeros((1, 1))})
    for t in (0.1, 3, 4, 6):
        assert equation.until(t).y == pytest.approx(min(8 * t * np.exp(-t), 1), abs=1e-3)


def test_heat_comes_to_rest_at_the_mean():
    solution = Equation(HEAT, {"input": noise()}).until_rest(10_000)
    assert solution.complete
    assert solution.y == pytest.approx(noise().mean(), abs=1e-4)


def test_a_cell_that_chatters_at_a_jump_is_at_rest():
    pull = {"of": "output-difference", "pieces": [{"to": 0, "value": 1}], "otherwise": -1}
    template = Template(A=[[1]], B=[["pull"]], functions={"pull": pull}, initial=0)
    solution = Equation(template, {"input": noise()}).until_rest(10_000)
    assert solution.complete
    assert solution.y == pytest.approx(noise(), abs=0.005)


def test_the_verdict_follows_the_time_step_and_the_bits():
    def passes(**options):
        return check(Network(HEAT, **options), noise(), continuous=True).ok

    assert not passes(signal_frac=14)
    assert not passes(time_step=0.125, signal_frac=5)
    assert passes(time_step=0.125, signal_frac=14)


def test_one_wrong_cell_fails_a_binary_template():
    """z rounds to -2, so the one cell whose sum is just under 0 comes out black."""
    template = Template(B=[[0, 0, 0], [1, 1, 0], [0, 0, 0]], z=-2.001, output="sign", initial=-1)
    picture = np.zeros((20, 20), bool)
    picture[3, 3:5] = True
    for kind, ok in (("grey", True), ("binary", False)):
        verdict = check(Network(replace(template, input=kind)), picture, continuous=True)
        assert (verdict.ok, verdict.mean_error) == (ok, 2 / 400)


def test_the_search_ends_at_the_cheapest_settings():
    *failed, best = check_formats(Network(HEAT), noise(), continuous=True)
    assert (best.ok, any(each.ok for each in failed), best.weight_frac) == (True, False, 0)

    def flattens(h, frac):
        run = Network(HEAT, time_step=h, signal_frac=frac).run(noise())
        return np.abs(run.values - noise().mean()).mean() <= 0.01

    working = (each for each in product((1, 0.5, 0.25, 0.125), range(1, 15)) if flattens(*each))
    assert (best.time_step, best.signal_frac) == next(working)


def test_a_length_is_a_time_that_the_search_keeps():
    decay, network = np.full((2, 2), 0.9), Network(Template(time_step=0.5))
    verdict = check(network, decay, steps=3, continuous=True)
    assert verdict.mean_error == pytest.approx(0.9 * (np.exp(-1.5) - 0.5**3), abs=0.005)
    *_, best = check_formats(network, decay, steps=3, continuous=True)
    assert best.ok
    assert best.flags.endswith(f"--steps {1.5 / best.time_step:.0f}")


def test_layers_of_different_speeds_keep_their_time_steps():
    layers = {"a": {"time_step": 0.25}, "b": {"from": {"a": [[1]]}, "time_step": 0.5}}
    *_, best = check_formats(Network(Template(layers=layers)), noise(), continuous=True)
    assert (best.ok, best.time_step, "--time-step" in best.flags) == (True, None, False)


def test_an_equation_that_never_settles_needs_a_length(monkeypatch):
    monkeypatch.setattr("cnn_model.checks.continuous._LEAST_PATIENCE", 500)
    network, cell = Network(Template(layers=ROTOR), signal_frac=12), np.full((1, 1), 0.125)
    verdict = check(network, cell, continuous=True)
    assert (verdict.ok, verdict.summary.endswith("give a length")) == (False, True)
    assert list(check_formats(network, cell, continuous=True)) == []
    assert list(check_formats(network, cell, steps=1, continuous=True))[-1].ok


def test_bad_arguments_are_refused():
    with pytest.raises(InputError, match="tolerance must be 0 or more"):
        check(Network(HEAT), continuous=True, tolerance=-1)
    with pytest.raises(InputError, match="a mask needs an input picture"):
        check(Network(HEAT), mask=noise(), continuous=True)
    with pytest.raises(InputError, match="takes a mask"):
        check(Network(HEAT, mask=True), noise(), continuous=True)
