"""The `.tem` reader. These files were written for the tests, in the SZTAKI library's format."""

import contextlib
import re
import warnings
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import ndimage

from cnn_model import InputError, Network, Template
from cnn_model.templates.tem import read_tem
from support import ROOT

CROSS = np.array([[0, 1, 0], [1, 0, 1], [0, 1, 0]], bool)
PEAKS = re.search(r"(?s)```\n(%Function.*?)```", (ROOT / "docs/tem.md").read_text())[1]
GROW = "NEIGHBORHOOD 1\nCONTROL\n0 1 0\n1 1 1\n0 1 0\nCURRENT 4\n"
MIXED = GROW + "FEEDBACK 0 0 0  0 2 0  0 0 0\n"
HEAT = "NEIGHBORHOOD 1 FEEDBACK 0 0 0  2 -3 2  0 0 0"


def header(given="binary image P", u="P", y="0", boundary="Zero-flux", model="CT-CNN"):
    return (
        f"%CNNModel:\tSingle-layer, {model}\n%Given:\t{given}\n"
        f"%Setting:\tInput:{u}, IniState:{y}, Boundary:{boundary}\n"
    )


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    """Returns the template, and each warning as (option, message)."""
    path = tmp_path_factory.mktemp("tem") / "mine.tem"

    def read(text):
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            template = read_tem(path)
        return template, [(each.message.option, str(each.message)) for each in caught]

    return read


def noise(seed=0):
    return np.random.default_rng(seed).integers(-128, 129, (14, 17)) / 128


def test_linear_and_nonlinear_sections_add_up(read):
    template, _ = read(
        "current: -.5 % bias\nControl: 1 2 3\n4 5 6 7 8 9e-1\nnonlin_control\n"
        "0 0 a0\n0 +1. 0\nA- 0 0\nneighbourhood:1\na 1 1 0 3"
    )
    expected = [[1, 2, [3, "a"]], [4, [5, 1], 6], [[7, "a_diff"], 8, 0.9]]
    assert template == replace(template, name="mine", A=[[0]], B=expected, z=-0.5)
    assert [f.of_difference for f in template.functions.values()] == [False, True]


def test_the_manuals_example_finds_maxima_and_not_minima(read):
    template, notes = read(PEAKS)
    peaks = noise() > ndimage.maximum_filter(noise(), footprint=CROSS, mode="nearest")
    assert notes == []
    assert template.description.startswith("Mark the pixels")
    assert (Network(template).run(noise()).alive == peaks).all()


@pytest.mark.parametrize(
    ("kind", "codes"),
    [(0, [32, 32, -64, -64, 128, 128, 128]), (1, [32, 32, -16, -64, 32, 128, 128])],
)
def test_functions_at_between_and_beyond_their_points(read, kind, codes):
    text = f"NEIGHBORHOOD 0 NONLIN_CONTROL f0 f {kind} 3  -0.5 0.25  0 -0.5  0.5 1"
    picture = np.array([[-1, -0.5, -0.25, 0, 0.25, 0.5, 1]])
    assert Network(read(text)[0]).run(picture, steps=1).codes(7).tolist() == [codes]


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n") + "\x1a",
        lambda text: text + "\x1a\r\n",
        lambda text: text.replace("\n", "\r"),
        lambda text: text.encode("utf-16"),
        lambda text: ("% Kék\n" + text).encode("latin-1"),
        lambda text: text.replace(" ", "\N{NO-BREAK SPACE}").replace("-7", "\N{MINUS SIGN}7"),
        lambda text: text.replace(", Ini", "\n% Ini").replace(", Bound", "\n%%Bound"),
        lambda text: text + "%Output: black where input: dark, boundary: any\n",
    ],
)
def test_other_ways_to_save_a_file(read, save):
    assert read(save(PEAKS)) == read(PEAKS)


@pytest.mark.parametrize(
    ("comments", "key", "value"),
    [
        ({}, "input", "binary"),
        ({"given": "A grayscale image P1 and a binary image P2"}, "input", "grey"),
        ({"y": "P"}, "initial", "input"),
        ({"u": "P1", "y": "P2"}, "initial", "second"),
        ({"u": "P2", "y": "P1"}, "initial", "second"),
        ({"y": "-1"}, "initial", -1),
        ({"y": "Arbitrary (0.5)"}, "initial", 0.5),
        ({"y": "-"}, "initial", 0),
        ({"boundary": "Fixed(-1)"}, "boundary", -1),
        ({"boundary": "Fixed(+1), BiasMap:-"}, "boundary", 1),
        ({"boundary": "zero flux."}, "boundary", "zero-flux"),
        ({"boundary": "Periodic"}, "boundary", "wrap"),
    ],
)
def test_settings(read, comments, key, value):
    template, notes = read(header(**comments) + MIXED)
    assert (getattr(template, key), notes) == (value, [])


@pytest.mark.parametrize(
    ("text", "option", "words"),
    [
        (header(given="a non-binary image") + MIXED, "", "'a non-binary image' is not understood"),
        (header(y="inverse of P") + MIXED, "initial", "'inverse of P' is not understood"),
        (header(boundary="Fixed(2)") + GROW, "boundary", "'Fixed(2)' is not understood"),
        (header(boundary="Fixed(0 1)") + GROW, "boundary", "is not understood"),
        (header() + "%Boundary: Periodic\n" + GROW, "boundary", "'Zero-flux / Periodic'"),
        (header(u="Arbitrary(0)", y="P") + GROW, "", "B reads the picture"),
        (header(boundary="-1, Noise:P2") + GROW, "", "'Noise:P2' is not supported"),
        (header(boundary="-1, BiasMap:2*P") + GROW, "bias_map", "'2*P' is not understood"),
        (header(boundary="-1, FixedStateMap:not P2") + GROW, "mask", "give --mask FILE"),
        (header() + "% Read it after every\n% third step.\n" + GROW, "steps_per_generation", " 3"),
        (header() + "% each 2nd iteration\n" + GROW, "steps_per_generation", "generation 2"),
    ],
)
def test_warnings(read, text, option, words):
    [(said_option, message)] = read(text)[1]
    assert said_option == option
    assert words in message


@pytest.mark.parametrize(
    ("text", "initial", "options"),
    [
        (MIXED, 0, ["", "initial", "boundary"]),
        (GROW, 0, ["", "boundary"]),
        ("NEIGHBORHOOD 0 FEEDBACK 2", "input", ["", "initial"]),
    ],
)
def test_a_file_without_comments_warns_of_the_guesses_that_matter(read, text, initial, options):
    template, notes = read(text)
    assert (template.input, template.initial, template.boundary) == ("grey", initial, -1)
    assert [option for option, _ in notes] == options


def test_a_grey_boundary_is_kept_and_the_advice_mends_it(read):
    template, [(option, message)] = read(header(boundary="Fixed(0)") + GROW)
    picture = noise() > 0.8
    grown = ndimage.binary_dilation(picture)
    assert option == "boundary"
    assert message.endswith("--boundary dead")
    assert (Network(template).run(picture).alive != grown).any()
    assert (Network(template, boundary="dead").run(picture).alive == grown).all()


@pytest.mark.parametrize(
    ("given", "entries", "warns"),
    [
        ("binary", "0 0 0  0 1 0  0 0 0", False),
        ("gray-scale", "1 0 0  0 1 0  0 0 0", False),
        ("binary", "a0 0 0  0 1 0  0 0 0  a 0 2  0.5 0  1 1", False),
        ("binary", "a0 0 0  0 1 0  0 0 0  a 0 2  -0.5 0  1 1", True),
        ("binary", "a- 0 0  0 1 0  0 0 0  a 0 2  1.5 0  2 1", False),  # 1 + 1 saturates as 1 does
        ("binary", "a- 0 0  0 1 0  0 0 0  a 0 2  -1.5 0  2 1", False),
    ],
)
def test_a_grey_boundary_warns_only_where_it_can_matter(read, given, entries, warns):
    text = f"{header(given, boundary='Fixed(0)')}NEIGHBORHOOD 1 NONLIN_CONTROL {entries}"
    assert bool(read(text)[1]) == warns


def test_an_unstable_template_is_kept_and_a_shorter_step_mends_it(read):
    template, [(option, message)] = read(header("gray", "-", "P") + HEAT)
    assert (template.time_step, option) == (Fraction(1), "time_step")
    assert "oscillates at a time step of 1" in message
    result = Network(template, time_step=0.125, signal_frac=12).run(noise(), steps=1).codes(12)
    expected = ndimage.correlate1d(noise(), [0.25, 0.5, 0.25], mode="nearest")
    assert (result / 4096 == expected).all()


@pytest.mark.parametrize(
    ("model", "body", "warns"),
    [
        ("DT-CNN", HEAT, False),
        ("CT-CNN", "NEIGHBORHOOD 1 FEEDBACK 0 1 0  0 1 0  0 1 0  CURRENT 2", False),  # tamed by z
        ("CT-CNN", "NEIGHBORHOOD 1 FEEDBACK 0 0 0  -1 2 1  0 0 0", False),  # waves that stop
        ("CT-CNN", "NEIGHBORHOOD 1 NONLIN_FEEDBACK 0 0 0 a- 1 a- 0 0 0 a 1 2 -2 4 2 -4", True),
    ],
)
def test_which_templates_are_said_to_oscillate(read, model, body, warns):
    notes = read(header("gray", "-", "P", model=model) + body)[1]
    assert any("oscillates" in message for _, message in notes) == warns


def test_a_halftoner_that_swings_on_smooth_pictures(read):
    body = f"NEIGHBORHOOD 1 FEEDBACK {'-.4 ' * 4} 1.1 {'-.4 ' * 4} CONTROL {'.4 ' * 9}"
    template, notes = read(header("gray", "P", "P") + body)
    assert Network(template).run(np.full((9, 9), 0.1)).period == 2
    assert [option for option, _ in notes] == ["time_step"]


NONLINEAR = "NEIGHBORHOOD 0\nNONLIN_FEEDBACK a0\n"


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("% nothing\n", 1, "empty"),
        ("junk\nlabel 1\n" + GROW, 2, "scripts ('label')"),
        ("template: 1\nnew\n" + GROW, 1, "one `dtcnn run` to the next"),
        ("Template for growing\n" + GROW, 1, "start a comment with %"),
        (GROW + "Delay: 3", 7, "delays ('Delay')"),
        (GROW + "DELAYED_FEEDBACK", 7, "a LAYER that copies"),
        (GROW + "FEEDBAK 1", 7, "did you mean 'FEEDBACK'"),
        (GROW + "current 1", 7, "CURRENT was given on line 6"),
        (GROW + "5", 6, "CURRENT takes one number, but has 2"),
        (GROW.replace("HOOD 1", "HOOD 2"), 2, "9 entries, but NEIGHBORHOOD 2 needs 25"),
        (GROW.replace("HOOD 1", "HOOD 4"), 1, "0, 1, 2 or 3"),
        (GROW.replace("HOOD 1", "HOOD 1.5"), 1, "not 1.5"),
        (GROW.replace("NEIGHBORHOOD 1", ""), 2, "add NEIGHBORHOOD"),
        (GROW.replace("0\n1 1 1", "0 1\n1 1"), 3, "this row of CONTROL has 4"),
        (GROW.replace("1 1 1", "1 0,5 1"), 4, "not '0,5'"),
        (GROW.replace("1 1 1", "1 1_0 1"), 4, "not '1_0'"),
        (GROW.replace("1 1 1", "1 a0 1"), 4, "not 'a0'"),
        (GROW.replace("1 1 1", "1 200 1"), 4, "between -128 and 128"),
        (NONLINEAR, 2, "the function a is not defined"),
        (NONLINEAR.replace("a0", "a*") + "a 0 1 0 0", 2, "'a*' is not supported"),
        (NONLINEAR.replace("a0", "a"), 2, "write a0 or a-"),
        (NONLINEAR + "a 2 1 0 0", 3, "0 (steps) or 1 (linear)"),
        (NONLINEAR + "a 0 2 0 0 1", 3, "announces 2 points, but 3 numbers"),
        (NONLINEAR + "a 0 2 1 0 0 1", 3, "must increase"),
        (NONLINEAR + "a 1 2 1 0 0 1", 3, "must increase"),
    ],
)
def test_refusals(read, text, line, cause):
    with pytest.raises(InputError, match=rf"mine\.tem:{line}: .*{re.escape(cause)}"):
        read(text)


@pytest.mark.parametrize("data", [b"ab\0\0cd", b" " * (2 << 20)], ids=["binary", "huge"])
def test_files_that_hold_no_template(read, data):
    with pytest.raises(InputError, match=r"give a \.tem file"):
        read(data)


WORDS = re.findall(r"[\w.%-]+|[^\w]", PEAKS + "FEEDBACK 0 0 0 0 2 0 0 0 0")
ODD = ["1e400", "-1e-400", "1e99999999999999999999", "9" * 5000, "nan", "129", "-3", "b0", "²", ""]
EDITS = st.tuples(
    st.integers(0, len(WORDS) - 1), st.sampled_from(WORDS + ODD) | st.text(max_size=3)
)


def edited(edits):
    return "".join(dict(edits).get(place, word) for place, word in enumerate(WORDS))


@settings(derandomize=True, max_examples=400, deadline=None, database=None)
@given(st.lists(EDITS, max_size=4).map(edited) | st.binary(max_size=40))
def test_any_file_gives_a_template_or_an_input_error(read, data):
    with contextlib.suppress(InputError):
        assert isinstance(read(data)[0], Template)
