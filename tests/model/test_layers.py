"""Layers, maps and the functions of general networks, in the model and in files."""

import tomllib
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage

from cnn_model import (
    DtcnnWarning,
    InputError,
    Network,
    Template,
    check,
    load_template,
    save_template,
)
from cnn_model.analysis.reach import reach
from cnn_model.network import system_of
from exact import exact_layers, exact_states
from random_templates import random_network
from support import count_neighbours, life, network_of, random_cells

pytestmark = pytest.mark.filterwarnings("ignore::cnn_model.DtcnnWarning")

RELAY = """\
input = "binary"

[layers.first]
initial = "input"
A = [[0, 0, 0], [1, 0, 0], [0, 0, 0]]

[layers.second]
initial = -1
from.first = [[1]]
"""


@pytest.mark.parametrize("seed", range(120))
def test_random_networks_agree_with_exact_fractions_and_stay_within_reach(seed):
    case = random_network(seed)
    network, one = network_of(case), 2**case.signal_frac
    trace, history = network.trace(case.picture, steps=3, **case.pictures), exact_layers(case, 3)
    system = system_of(network)
    reachable = reach(system).values
    for plane, name in zip(system.updated, history[0], strict=True):
        assert (trace.y[name] * one).tolist() == [layers[name] for layers in history]
        assert np.isin(trace.y[name] * one, reachable[plane]).all()
        free = case.mask > 0 if case.template.mask else np.ones(case.picture.shape, bool)
        x = np.array(exact_states(case, name, history[0]), float)
        assert np.array_equal(trace.x[name][1][free], x[free])


@pytest.mark.parametrize(
    "seed", [*range(8), *(pytest.param(n, marks=pytest.mark.heavy) for n in range(8, 32))]
)
def test_the_fast_kernels_agree_with_exact_fractions_in_every_layer(seed):
    for size, threads in ((None, 1), ((19, 7), 3)):
        case = random_network(seed, size=size)
        expected = exact_layers(case, 3)[-1]
        names = list(case.template.layers)[:2] or [None]
        for name in names:
            run = network_of(case, layer=name).run(
                case.picture, steps=3, engine="fast", threads=threads, **case.pictures
            )
            assert (run.values * 2**case.signal_frac).tolist() == expected[name or "y"]


@pytest.mark.parametrize("seed", range(40))
def test_a_saved_network_loads_back_equal(seed, tmp_path):
    template = random_network(seed).template
    save_template(tmp_path / "saved.toml", template)
    assert load_template(tmp_path / "saved.toml") == template


@pytest.mark.parametrize(
    ("keys", "format"),
    [
        ({"A": [["f"]], "functions": {"f": {"points": [[0, 1]], "of": "difference"}}}, 1),
        ({"A": [["f"]], "functions": {"f": {"points": [[0, 1]], "of": "output-difference"}}}, 2),
        ({"A": [["f"]], "functions": {"f": {"points": [[0, 1]], "times_argument": True}}}, 2),
        ({"mask": False, "bias_map": 0}, 1),
        ({"mask": True}, 2),
        ({"bias_map": 0.5}, 2),
        ({"weight_frac": 8}, 2),
        ({"layers": {"only": {}}}, 2),
    ],
)
def test_a_file_has_the_earliest_format_that_holds_it(keys, format, tmp_path):
    save_template(tmp_path / "saved.toml", Template(**keys))
    assert tomllib.loads((tmp_path / "saved.toml").read_text())["format"] == format


def test_layers_step_at_once_and_settle_together(dtcnn):
    Path("relay.toml").write_text(RELAY)
    Path("dot.cells").write_text("O...\n")
    command = "run relay.toml dot.cells --size 4x1 --json"
    assert dtcnn(command, "--layer first").json["population"] == [1, 1, 1, 1, 0, 0, 0]
    assert dtcnn(command).json["population"] == [0, 1, 1, 1, 1, 0, 0]
    assert dtcnn(command, "--start second=1 --start first=-1").json["population"] == [4, 0, 0]


def test_a_masked_cell_keeps_its_value_and_is_still_seen():
    board, free = random_cells(20, 12), random_cells(20, 12, seed=1, density=0.7)
    shift = Network(Template(A=[[0, 0, 0], [1, 0, 0], [0, 0, 0]]))
    moved = np.pad(board, ((0, 0), (1, 0)))[:, :-1]
    assert np.array_equal(shift.run(board, steps=1, mask=free).alive, np.where(free, moved, board))
    after = life().run(board, generations=3, mask=np.ones((12, 20), bool))
    assert np.array_equal(after.alive, count_neighbours(board, 3))


def test_a_mask_is_free_only_above_zero():
    network, mask = Network(Template(z=1, initial=-1)), [[-1, 0, 1e-6, 1.0]]
    assert network.run(np.zeros((1, 4)), mask=mask).values.tolist() == [[-1, -1, 1, 1]]


def test_a_bias_map_is_a_second_b_and_is_grey_for_a_binary_template():
    board, grey = random_cells(9, 5), np.random.default_rng(0).integers(-32, 33, (5, 9)) / 64
    template = Template(B=[[0.25]], input="binary", initial=0)
    signs = np.where(board, 1, -1)
    for weight, network in ((1, Network(template)), (-0.5, Network(template, bias_map=-0.5))):
        assert np.array_equal(network.run(board, bias_map=grey).values, signs / 4 + weight * grey)


def test_the_layer_that_is_shown_does_not_move_the_maps_or_the_start():
    template = Template(layers={"a": {"from": {"b": [[1]]}}, "b": {}}, initial=0)
    grey = np.full((2, 2), 0.5)
    shown = Network(template, layer="a")
    assert shown.run(grey, steps=1, bias_map=grey).values.max() == 0
    assert shown.run(grey, steps=2, bias_map=grey).values.min() == 0.5
    assert shown.run(grey, steps=1, initial=-grey).values.max() == -0.5


def test_flags_beat_a_files_word_lengths(dtcnn):
    Path("fine.toml").write_text("signal_frac = 11\nweight_frac = 12\nz = 0.1")
    for flags, expected in (("", [11, 12]), ("--signal-frac 7", [7, 12])):
        shown = dtcnn("show fine.toml --json", flags).json
        assert [shown["signal_frac"], shown["weight_frac"]] == expected
        assert tomllib.loads(shown["toml"])["signal_frac"] == expected[0]
    assert "signal_frac" not in dtcnn("show edge --signal-frac 5").out


def test_fewer_bits_than_a_file_asks_for_get_a_warning():
    with pytest.warns(DtcnnWarning, match="'turing' asks for F = 11"):
        Network(load_template("turing"), signal_frac=7)


def test_the_output_function_and_the_time_step_apply_to_every_layer():
    layers = {"a": {"time_step": 0.5, "output": "saturate"}, "b": {}}
    template = Network(Template(layers=layers), time_step=0.25, output_function="sign").template
    assert {(each.time_step, each.output) for each in template.layers.values()} == {(0.25, "sign")}


NINE_LAYERS = "".join(f"[layers.l{n}]\n" for n in range(9))


@pytest.mark.parametrize(
    ("text", "flags", "message"),
    [
        (RELAY.replace("from.first", "from.frist"), "", "9: no layer is called 'frist'; did you"),
        ('result = "third"\n' + RELAY, "", "1: no layer is called 'third'"),
        ('result = "y"\nz = 1', "", "1: result names a layer, but there is no [layers.NAME]"),
        (RELAY + '[layers."a b"]', "", "10: 'a b' cannot name a layer"),
        (NINE_LAYERS, "", "9: the layer 'l8' is past the limit of 8 layers"),
        ("z = 0\n" + RELAY, "", "1: with layers, z belongs to a layer"),
        ("A = [[1]]\n" + RELAY, "", "1: with layers, A belongs to a layer"),
        (
            RELAY + "mask = true",
            "",
            "10: 'mask' is a key of the template, but here it falls inside",
        ),
        (RELAY + "form.first = [[1]]", "", "10: unknown key 'form'; did you mean 'from'?"),
        ("[layers.a]\nfrom = [[1]]", "", "2: from needs a layer's name"),
        ("[layers.a]\n\nfrom.a = [[1, 2]]", "", "3: from.a must be square"),
        ("z = 1\nmask = 1", "", "2: mask must be true or false"),
        ("z = 1\nbias_map = true", "", "2: bias_map is the map's weight"),
        ("z = 1\nsignal_frac = 15", "", "2: signal_frac must be a whole number from 1 to 14"),
        ("z = 1\nmask = true", "", "2: 'mine' takes a mask: add --mask FILE"),
        (RELAY + "bias_map = 2", "", "10: 'mine' takes a bias map: add --bias-map FILE"),
        ("z = 1\nmask = true", "--mask small.png", "2: the mask small.png is 3x2, but the input"),
        ("bias_map = 1", "--bias-map small.png", "1: the bias map small.png is 3x2, but the"),
        (
            'output = "f"\n[functions.f]\npoints = [[0, 1]]\ntimes_argument = true',
            "",
            "1: the output function 'f' cannot have times_argument",
        ),
    ],
)
@pytest.mark.parametrize("command", ["run", "verify", "check", "vectors -o out"])
def test_faults_name_their_cause_and_line(dtcnn, command, text, flags, message):
    Path("mine.toml").write_text(text)
    Image.new("L", (3, 2)).save("small.png")
    result = dtcnn(command, "mine.toml --random 0.5 --size 6x4", flags)
    assert result.code == 2
    assert f"mine.toml:{message}" in result.err


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("life-layers --layer lief", "no layer is called 'lief'; did you mean 'life'?"),
        ("life-layers --start x=1", "no layer is called 'x'; the layers are enough, few, life"),
        ("life-layers --start few=2", "initial must be between -1 and 1"),
        ("life --layer few", "'life' has only one layer"),
        ("life --mask small.png", "the mask small.png is 3x2, but the input is 6x4"),
    ],
)
def test_bad_flags(dtcnn, flags, message):
    Image.new("L", (3, 2)).save("small.png")
    result = dtcnn("run --random 0.5 --size 6x4", flags)
    assert (result.code, message in result.err) == (2, True)


def test_python_refuses_a_picture_where_a_setting_is_due():
    for option in ("mask", "bias_map"):
        with pytest.raises(InputError, match="given to a run"):
            life(**{option: np.ones((3, 3))})
    with pytest.raises(InputError, match="the mask is 2x2, but the input is 3x3"):
        life().run(random_cells(3, 3), mask=random_cells(2, 2))


def layered_life(**changes):
    template = load_template("life-layers")
    layers = {
        name: {"from": layer.sources, "z": changes.get(name, layer.z), "initial": layer.initial}
        for name, layer in template.layers.items()
    }
    keys = {"input": "binary", "output": "sign", "steps_per_generation": 2}
    return lambda **more: Network(Template(layers=layers, **keys, **more))


def test_check_proves_or_refutes_the_rule_of_a_layered_network():
    good, lax = (check(layered_life(**z)(rule="B3/S23")) for z in ({}, {"few": Fraction("0.4")}))
    assert (good.ok, good.method) == (True, "proved")
    assert (lax.ok, lax.computes) == (False, "B34/S234")
    assert check(layered_life()()).computes == "B3/S23"


def test_check_follows_an_error_from_one_layer_into_another():
    layers = {"a": {"B": [[0.3]], "z": -0.301}, "b": {"from": {"a": [[1]]}}}
    template = Template(layers=layers, input="binary", output="sign", initial=-1)
    coarse, fine = (check(Network(template, weight_frac=bits)) for bits in (8, 12))
    assert (coarse.ok, coarse.method, fine.ok, fine.method) == (False, "proved", True, "proved")


def test_check_measures_a_network_with_maps_against_floats():
    template = Template(A=np.full((3, 3), 0.1), bias_map=0.25, mask=True, boundary="wrap", steps=1)
    picture, bias = np.random.default_rng(0).uniform(-1, 1, (2, 8, 8))
    pictures = {"bias_map": bias, "mask": random_cells(8, 8)}
    stepped = 0.9 * ndimage.uniform_filter(picture, 3, mode="wrap") + bias / 4
    error = Network(template).run(picture, **pictures).values
    error -= np.where(pictures["mask"], stepped, picture)
    verdict = check(Network(template), picture, **pictures)
    assert verdict.max_error == pytest.approx(np.abs(error).max())
