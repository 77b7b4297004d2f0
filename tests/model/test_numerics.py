"""Rounded weights and stalled runs get a warning, and what it advises works."""

import re
import warnings

import numpy as np
import pytest
from scipy import ndimage

from cnn_model import Network, Template, check, load_template, template_names
from cnn_model.network import system_of
from cnn_model.numerics import stall

FIVE_POINTS = [[0, 1, 0], [1, -3, 1], [0, 1, 0]]
HEAT = Template(A=FIVE_POINTS, boundary="zero-flux", time_step=0.125)
# 25 weights of 0.0398 add up to 0.995, and 49 of 0.0201 to 0.985.
LEAKY = Template(A=np.full((5, 5), 0.0398), boundary="wrap")
EXPLODING = Template(A=np.full((7, 7), 0.0201), boundary="wrap", weight_frac=7)


def with_warnings(action):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        return action(), [str(each.message) for each in caught]


def mends(message):
    """Each alternative that the message ends with, as the options of a Network."""
    return [
        {
            flag.replace("-", "_"): int(value) if value.isdigit() else value
            for flag, value in re.findall(r"--(\S+) (\S+)", each)
        }
        for each in message.rpartition("; give ")[2].split(", or ")
    ]


def clouds(height=16, width=16):
    smooth = ndimage.gaussian_filter(np.random.default_rng(0).normal(size=(height, width)), 2)
    return 0.9 * smooth / np.abs(smooth).max()


def test_a_fading_picture_explodes_and_each_mend_makes_it_fade():
    flat = np.full((8, 8), 0.9)
    network, [message] = with_warnings(lambda: Network(EXPLODING))
    assert "A add up to 0.9849, but to 1.148 at C = 7, so a flat picture grows" in message
    assert (network.run(flat, steps=20).values == 1).all()
    assert [list(mend) for mend in mends(message)] == [["weight_rounding"], ["weight_frac"]]
    for mend in mends(message):
        network, said = with_warnings(lambda mend=mend: Network(EXPLODING, **mend))
        assert said == []
        assert network.run(flat, steps=20).values == pytest.approx(0.9 * 0.985**20, abs=0.1)


def test_where_balancing_is_not_enough_it_comes_with_more_bits():
    _, [message] = with_warnings(lambda: Network(LEAKY, weight_frac=5))
    assert list(mends(message)[0]) == ["weight_rounding", "weight_frac"]
    for mend in mends(message):
        assert with_warnings(lambda mend=mend: Network(LEAKY, **mend))[1] == []


RING = [[-0.1, -0.1, -0.1], [-0.1, 0.8, -0.1], [-0.1, -0.1, -0.1]]
TENTHS = [[0.1, 0.1, 0.1], [0.1, 0.2, 0.1], [0.1, 0.1, 0.1]]


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"A": TENTHS}, "grows where it should stay"),
        ({"B": RING}, "B add up to 0, but to -0.01172 at C = 8, so it no longer ignores"),
        ({"layers": {"a": {"A": TENTHS}, "b": {}}}, "A in the layer 'a' add up to 1,"),
        ({"A": TENTHS, "z": 2}, None),
        ({"A": TENTHS, "output": "sign"}, None),
        ({"A": np.multiply(TENTHS, 0.5)}, None),
        ({"B": TENTHS}, None),
        ({"B": RING, "input": "binary"}, None),
    ],
)
def test_only_a_delicate_sum_is_warned_of(keys, words):
    said = with_warnings(lambda: Network(Template(**keys)))[1]
    assert [words in message for message in said] == [True] * bool(words)


def test_a_stalled_diffusion_is_told_the_bits_that_flatten_it():
    picture = clouds()
    stalled, [message] = with_warnings(lambda: Network(HEAT).run(picture))
    assert "rounds to nothing at F = 7" in message
    assert (stalled.settled, np.ptp(stalled.values) > 0.4) == (True, True)
    mended, said = with_warnings(lambda: Network(HEAT, **mends(message)[0]).run(picture))
    assert said == []
    assert mended.values == pytest.approx(picture.mean(), abs=0.03)


def test_a_function_whose_values_round_to_nothing_is_told_more_weight_bits():
    climb = {"of": "difference", "points": [[-1, 0.03], [0, 0]]}
    A = [[0, 0, 0], ["climb", 1, "climb"], [0, 0, 0]]
    template = Template(A=A, functions={"climb": climb}, boundary="zero-flux", signal_frac=14)
    ramp = np.linspace(-0.2, 0.2, 8)[None]
    _, [message] = with_warnings(lambda: Network(template).run(ramp))
    mended, said = with_warnings(lambda: Network(template, **mends(message)[0]).run(ramp))
    assert (list(mends(message)[0]), said) == (["weight_frac"], [])
    assert mended.values == pytest.approx(0.2, abs=0.01)


def hump_in_a_corner():
    picture = np.zeros((70, 200))
    picture[-16:, -16:] = clouds()
    return picture


@pytest.mark.parametrize(
    "picture", [hump_in_a_corner(), np.tile(np.linspace(-1, 1, 200), (4, 1))], ids=["hump", "slope"]
)
def test_a_stall_is_found_in_a_large_picture(picture, monkeypatch):
    monkeypatch.setattr(stall, "_MOST_TRIAL_STEPS", 64)  # the mend is not the point here
    assert len(with_warnings(lambda: Network(HEAT).run(picture))[1]) == 1


def test_held_cells_and_layers_are_carried_on_as_they_ran():
    layers = {"heat": {"A": FIVE_POINTS}, "copy": {"from": {"heat": [[1]]}}}
    template = Template(layers=layers, boundary="zero-flux", time_step=0.125)
    picture, nothing = clouds(8, 8), np.zeros((8, 8), bool)
    assert with_warnings(lambda: Network(template).run(picture, mask=nothing))[1] == []
    assert len(with_warnings(lambda: Network(template).run(picture, mask=~nothing))[1]) == 1


def test_a_short_run_loses_little_by_standing_still():
    gentle = np.tile(0.3 * np.cos(np.linspace(0, np.pi, 24)), (4, 1))
    run, said = with_warnings(lambda: Network(HEAT).run(gentle, steps=8))
    assert (run.settled, said) == (True, [])
    assert len(with_warnings(lambda: Network(HEAT).run(gentle, steps=400))[1]) == 1


def test_a_network_warns_once_and_looks_only_a_few_times(monkeypatch):
    network = Network(HEAT)
    assert len(with_warnings(lambda: [network.run(clouds(8, 8)) for _ in range(3)])[1]) == 1
    looks, network = [], Network(HEAT)
    monkeypatch.setattr(stall._Window, "moves_on", lambda *_: looks.append(1))
    for _ in range(20):
        network.run(np.zeros((4, 4)))
    assert len(looks) == 8


def test_check_warns_of_a_stall_with_or_without_a_length():
    for steps in (None, 200):
        _, said = with_warnings(lambda steps=steps: check(Network(HEAT), clouds(8, 8), steps=steps))
        assert ["rounds to nothing" in message for message in said] == [True]


@pytest.mark.parametrize("name", template_names())
def test_no_library_template_warns(name):
    network, said = with_warnings(lambda: Network(load_template(name)))
    noise = np.random.default_rng(1).uniform(-1, 1, (24, 24))
    for grey in (clouds(24, 24), noise):
        picture = grey > 0 if network.template.input == "binary" else grey
        others = {
            "second": ("initial", picture.T),
            "mask": ("mask", grey.T > 0),
            "bias_map": ("bias_map", -ndimage.laplace(clouds(24, 24), mode="nearest")),
        }
        given = dict(others[each.name] for each in system_of(network).inputs[1:])
        said += with_warnings(lambda p=picture, given=given: network.run(p, **given))[1]
    assert [message for message in said if "round" in message or "add up" in message] == []
