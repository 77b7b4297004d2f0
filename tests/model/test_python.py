"""Templates from arrays and back, saved files and traces, and the manual's page on them."""

import re
import tomllib

import numpy as np
import pytest
from scipy import linalg, ndimage

from cnn_model import InputError, Network, Template, load_template, save_template
from support import ROOT

RANDOM = np.random.default_rng(0)
A, B, CROSS = (RANDOM.integers(-32, 33, (side, side)) / 64 for side in (3, 5, 3))
PICTURE, BIAS_MAP = RANDOM.integers(-128, 129, (2, 6, 9)) / 128
MASK = RANDOM.random((6, 9)) < 0.7
BUMP = {"points": np.array([[-1, 0], [0, 0.5], [1, 0]]), "of": "difference"}
PAIR = Template(
    boundary="wrap",
    mask=True,
    layers={
        "slow": {"A": A, "B": B, "z": 0.25, "time_step": 0.25},
        "fast": {"from": {"slow": CROSS}, "bias_map": 0.5, "initial": 0},
    },
)


def test_the_manuals_snippets_run(tmp_path, monkeypatch):
    """They run in order, as in one notebook, and make their claims with `assert`."""
    monkeypatch.chdir(tmp_path)
    names = {}
    for snippet in re.findall(r"(?s)```python\n(.*?)```", (ROOT / "docs/python.md").read_text()):
        exec(snippet, names)
    assert names["scoreboard"].step == 1
    assert (tmp_path / "surround.toml").exists()


def test_matrices_come_back_as_they_went_in():
    assert PAIR.matrix("A", "slow").dtype == float
    assert np.array_equal(PAIR.matrix("A", "slow"), A)
    assert np.array_equal(PAIR.matrix("B", layer="slow"), B)
    assert np.array_equal(PAIR.matrix("from.slow"), CROSS)
    assert PAIR.matrix("from.fast", "slow").tolist() == PAIR.matrix("A").tolist() == [[0]]


def test_a_matrix_that_names_functions_makes_the_same_template():
    rows = [[0.0, "g", 0.0], [["g", 0.5], 1.0, "g"], [0.0, 0.0, -0.1]]
    template = Template(A=rows, functions={"g": BUMP})
    assert template.matrix("A").tolist() == rows
    assert Template(A=template.matrix("A"), functions=template.functions) == template


@pytest.mark.parametrize(
    ("arguments", "cause"), [(["C"], "from.fast"), (["A", "slaw"], "did you mean 'slow'")]
)
def test_a_matrix_that_is_not_there(arguments, cause):
    with pytest.raises(InputError, match=cause):
        PAIR.matrix(*arguments)


def test_a_saved_template_is_plain_toml(tmp_path):
    save_template(tmp_path / "pair.toml", PAIR)
    table = tomllib.loads((tmp_path / "pair.toml").read_text())
    assert (table["format"], table["boundary"], table["mask"]) == (2, "wrap", True)
    assert table["layers"] == {
        "slow": {"A": A.tolist(), "B": B.tolist(), "z": 0.25, "time_step": 0.25},
        "fast": {"from": {"slow": CROSS.tolist()}, "z": 0, "bias_map": 0.5, "initial": 0},
    }
    assert load_template(tmp_path / "pair.toml") == PAIR


def test_saving_under_another_extension_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"\.toml"):
        save_template(tmp_path / "pair.tem", PAIR)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("arithmetic", "rounded", "slack"),
    [("fixed", lambda x: np.rint(x * 128) / 128, 0), ("float", lambda x: x, 1e-12)],
)
def test_a_trace_is_the_equation_step_by_step(arithmetic, rounded, slack):
    def weighed(cells, matrix):
        return ndimage.correlate(cells, matrix, mode="wrap")

    network = Network(PAIR)
    trace = network.trace(PICTURE, steps=6, bias_map=BIAS_MAP, mask=MASK, arithmetic=arithmetic)
    x = y = np.array([PICTURE, 0 * PICTURE])
    for step in range(7):
        for number, layer in enumerate(["slow", "fast"]):
            assert np.abs(trace.x[layer][step] - x[number]).max() <= slack
            assert np.abs(trace.y[layer][step] - y[number]).max() <= slack
        slow = y[0] + (weighed(y[0], A) + weighed(PICTURE, B) + 0.25 - y[0]) / 4
        x = np.where(MASK, [slow, weighed(y[0], CROSS) + BIAS_MAP / 2], y)
        y = np.clip(rounded(x), -1, 1)
    assert trace.x["fast"].shape == (7, 6, 9)
    assert np.abs(trace.x["fast"]).max() > 1, "nothing was clipped"


def test_small_steps_in_floats_follow_the_differential_equation():
    heat = Template(A=[[0, 0, 0], [1, -1, 1], [0, 0, 0]], boundary="wrap", time_step=1 / 256)
    trace = Network(heat).trace(PICTURE[:1], steps=256, arithmetic="float")
    exact = linalg.expm(linalg.circulant([-2, 1, 0, 0, 0, 0, 0, 0, 1])) @ PICTURE[0]
    assert np.abs(trace.y["y"][-1, 0] - exact).max() < 0.002


def test_a_trace_with_no_length_is_as_long_as_the_run():
    trace = Network(load_template("shadow")).trace([[True, False, False, False]])
    assert (trace.y["y"][:, 0] > 0).sum(axis=1).tolist() == [4, 3, 2, 1, 1]
