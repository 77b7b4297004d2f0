"""Layers, D templates and maps in `.tem` files. The files were written for these tests."""

import contextlib
import re
import warnings
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import ndimage

from cnn_model import InputError, Network, Template, load_template
from cnn_model.files.source import Source
from cnn_model.templates.tem.comments import Comments
from cnn_model.templates.tem.sections import read_sections
from cnn_model.templates.tem.settings import with_settings
from support import ROOT, count_neighbours, random_cells

_, HALO, MEDIAN = re.findall(r"(?s)```\n(%Function.*?)```", (ROOT / "docs/tem.md").read_text())
SQUARE = np.ones((3, 3), bool)
CELLS = random_cells(17, 14)
NOISE = np.random.default_rng(0).integers(-128, 129, CELLS.shape) / 128
SMOOTH = np.outer(*(np.cos((np.arange(n) + 0.5) * 2 * np.pi / n) for n in CELLS.shape)) / 2

LIFE = """nrlayers: 3  neighborhood: 1
layer: 1 - enough are alive
feedback from 3  .3 .3 .3  .3 .3 .3  .3 .3 .3  current: 1
layer: 2 - and not too many
feedback from 3  -.6 -.6 -.6  -.6 0 -.6  -.6 -.6 -.6  current: -.8
layer: 3  neighborhood: 0  feedback from 1  1  feedback from 2  1  current: -1.5
"""
LIFE_IN_HALVES = """%Setting: Input:P, IniState:0, Boundary:-1
NRLAYERS 2
LAYER 1  NEIGHBORHOOD 0  FEEDBACK 1  CURRENT -1
NEIGHBORHOOD 1  CONTROL FROM 1  -1 -1 -1  -1 0 -1  -1 -1 -1
LAYER 2  NEIGHBORHOOD 0  FEEDBACK FROM 2  1  CURRENT -4
NEIGHBORHOOD 1  CONTROL  -1 -1 -1  -1 -1 -1  -1 -1 -1
"""
FLOOD = """NRLAYERS 2
LAYER 1  NEIGHBORHOOD 1  FEEDBACK FROM 1  .3 .3 .3  .3 4 .3  .3 .3 .3
NEIGHBORHOOD 0  CONTROL FROM 1  5.1
LAYER 2  FEEDBACK FROM 2  2  FEEDBACK FROM 1  3  CURRENT 2
"""
ANISOTROPIC = """%Setting: Input:-, IniState:P, Boundary:Zero-flux
NEIGHBORHOOD 0  FEEDBACK 1
NEIGHBORHOOD 1  NONLIN_D x-x#x-x  0 g 0  g 0 g  0 g 0  g 1 3  -0.25 0  0 -1  0.25 0
"""
POISSON = """%Setting: Input:-, IniState:P1, Boundary:Zero-flux, BiasMap:P2
NEIGHBORHOOD 1  FEEDBACK  0 1 0  1 -3 1  0 1 0
"""
THIN_PLATE = """%Setting: Input:-, IniState:P1, Boundary:0, BiasMap:-, FixedStateMap:P2
NEIGHBORHOOD 2  FEEDBACK  0 0 -2 0 0  0 -4 16 -4 0  -2 16 -39 16 -2  0 -4 16 -4 0  0 0 -2 0 0
"""


def read(text):
    """The template, and each guess by the option that settles it. Doubts have their own tests."""
    template, notes = with_settings(read_sections(Source("mine.tem", text), "mine"), Comments(text))
    return template, {note.option: note.message for note in notes}


def layers(*bodies):
    numbered = (f"LAYER {number} {body}\n" for number, body in enumerate(bodies, 1))
    return f"NRLAYERS {len(bodies)} NEIGHBORHOOD 0\n{''.join(numbered)}"


@pytest.fixture
def run(dtcnn):
    """The result of `dtcnn run`. Each keyword is a flag that takes a picture."""

    def run(text, picture, flags="", **others):
        Path("mine.tem").write_text(text)
        np.save("input.npy", picture)
        for name, other in others.items():
            np.save(name, other)
            flags += f" --{name.replace('_', '-')} {name}.npy"
        result = dtcnn("run mine.tem input.npy -o y.npy", flags)
        assert result.code == 0, result.err
        return np.load("y.npy")

    return run


def test_the_manuals_layers_draw_a_halo(run):
    sparse = random_cells(17, 14, density=0.1)
    assert ((run(HALO, sparse) > 0) == ndimage.binary_dilation(sparse, SQUARE) & ~sparse).all()


@pytest.mark.parametrize("starts", ["", "--start -1 --start 3=input"])
def test_three_layers_play_life(run, starts):
    flags = f"--output-function sign --steps-per-generation 2 --generations 5 {starts}"
    assert ((run(LIFE, CELLS, flags) > 0) == count_neighbours(CELLS, 5)).all()


def test_each_layer_can_be_the_result(run):
    first, second = (run(LIFE_IN_HALVES, CELLS, f"--steps 3 --layer {n}") > 0 for n in (1, 2))
    assert ((first & ~second) == count_neighbours(CELLS)).all()


def test_one_layer_starts_from_a_second_picture(run):
    objects = random_cells(17, 14, density=0.3)
    marks = objects & random_cells(17, 14, seed=1, density=0.05)
    expected = ndimage.binary_propagation(marks, SQUARE, objects)
    assert marks.sum() < expected.sum() < objects.sum()
    result = run(FLOOD, objects, "--layer 1 --start 1=second", initial=marks)
    assert ((result > 0) == expected).all()


def test_the_manuals_d_template_takes_a_median(run):
    result = run(MEDIAN, NOISE, "--time-step 0.015625 --steps 384")
    assert np.abs(result - ndimage.median_filter(NOISE, 3, mode="nearest")).max() <= 8 / 128


def test_a_d_template_times_its_argument_is_perona_malik_diffusion(run):
    picture = expected = np.sign(SMOOTH) / 2 + NOISE / 8
    for _ in range(8):
        p = np.pad(expected, 1, "edge")
        slopes = np.array([p[:-2, 1:-1], p[2:, 1:-1], p[1:-1, :-2], p[1:-1, 2:]]) - expected
        expected = expected + (np.maximum(0, 1 - 4 * np.abs(slopes)) * slopes).sum(axis=0) / 8
    flags = "--time-step 0.125 --signal-frac 14 --weight-frac 16 --steps 8"
    assert np.abs(run(ANISOTROPIC, picture, flags) - expected).max() < 0.001


def test_a_bias_map_is_the_source_of_a_poisson_equation(run):
    source = -ndimage.laplace(SMOOTH, mode="nearest")
    result = run(POISSON, 0 * SMOOTH, "--time-step 0.125 --signal-frac 14", bias_map=source)
    assert np.abs(result - SMOOTH).max() < 0.005


def test_a_fixed_state_map_pins_a_thin_plate(run):
    def biharmonic(surface):
        return ndimage.laplace(ndimage.laplace(np.pad(surface, 2)))[2:-2, 2:-2][CELLS]

    pins = np.where(CELLS, 0, SMOOTH)
    units = np.eye(CELLS.size)[CELLS.ravel()].reshape(-1, *CELLS.shape)
    expected = pins.copy()
    expected[CELLS] = np.linalg.solve(np.array([*map(biharmonic, units)]).T, -biharmonic(pins))
    result = run(THIN_PLATE, pins, "--time-step 0.015625 --signal-frac 14", mask=CELLS)
    assert np.abs(result - expected).max() < 0.002


@pytest.mark.parametrize(("text", "flag"), [(POISSON, "--bias-map"), (THIN_PLATE, "--mask")])
def test_a_stated_map_must_be_given(dtcnn, text, flag):
    Path("mine.tem").write_text(text)
    result = dtcnn("run mine.tem --random 0.5 --size 4x4")
    assert (result.code, f"add {flag} FILE" in result.err) == (2, True)
    assert read(text)[0].description == f"INPUT is P1, and {flag} is P2."


@pytest.mark.parametrize(
    ("comment", "maps"),
    [
        ("%Setting: BiasMap:P, FixedStateMap:P3", (1, True)),
        ("%Setting: BiasMap:-, FixedStateMap: none", (0, False)),
        ("%Setting: Input:P1, bias map = P2.", (1, False)),
        ("% Fixed-state map: P2", (0, True)),
        ("%Output: as with a BiasMap:P2", (0, False)),
    ],
)
def test_ways_to_state_a_map(comment, maps):
    template, notes = read(f"%Given: grey\n{comment}\nCURRENT 1")
    assert ((template.bias_map, template.mask), notes) == (maps, {})


def test_a_bias_map_goes_to_the_result_with_a_warning():
    template, notes = read(
        "%Given: grey\n%BiasMap: P2\n" + layers("FEEDBACK FROM 2 1", "CONTROL 1")
    )
    assert [layer.bias_map for layer in template.layers.values()] == [1, 0]
    assert "so layer 1 takes it" in notes[""]


@pytest.mark.parametrize(
    ("section", "expected"),
    [
        ("NONLIN_D x-u# 0 0 0 0 0 d 0 0 0", lambda own, u, other: (own - u) / 4 + 1 / 4),
        ("NONLIN_D Y-U#Y-U 0 0 0 0 0 D 0 0 0", lambda own, u, _: (own - u) * (own - u + 1) / 4),
        ("NONLIN_D x-x# 0 0 0 0 0 d 0 0 0", lambda own, u, other: 1 / 4),
        ("NONLIN_D FROM 1 x-x# 0 0 0 0 0 d 0 0 0", lambda own, u, other: (own - other + 1) / 4),
        ("NONLIN_FEEDBACK FROM 1 0 0 0 0 0 d0 0 0 0", lambda own, u, other: (other + 1) / 4),
        ("NONLIN_FEEDBACK FROM 1 0 0 0 0 0 d- 0 0 0", lambda own, u, other: 1 / 4),
    ],
)
def test_what_a_function_is_a_function_of(section, expected):
    template, _ = read(layers("CURRENT 0", f"NEIGHBORHOOD 1 {section} d 1 2 -3 -0.5 3 1"))
    network = Network(template, boundary="wrap", initial={"1": -0.25, "2": 0.5})
    u = np.array([[-1, 0.5, 0]])
    result = network.run(u, steps=1).values
    assert (result == expected(0.5, np.roll(u, -1), -0.25)).all()


def test_the_latest_neighbourhood_applies_and_sizes_add_up_centre_on_centre():
    template, _ = read(
        "NEIGHBORHOOD 0 FEEDBACK 2 CONTROL 3\nNEIGHBORHOOD 1 NONLIN_CONTROL 1 0 0 0 4 0 0 0 0"
    )
    assert template.matrix("A").tolist() == [[2]]
    assert template.matrix("B").tolist() == [[1, 0, 0], [0, 7, 0], [0, 0, 0]]


def test_one_layer_is_a_plain_template():
    plain = read("NEIGHBORHOOD 0 FEEDBACK 2 CONTROL 3 CURRENT 1")
    assert read(layers("FEEDBACK FROM 1 2 CONTROL FROM 1 3 CURRENT 1")) == plain
    assert not plain[0].layers


def test_layers_may_come_in_any_order_and_titles_are_free_text():
    text = "NRLAYERS 2 NEIGHBORHOOD 0\nLAYER 2 - a delay from 1\nCURRENT 2\nLAYER 1\t-x\nCURRENT 1"
    assert repr(read(text)) == repr(read(layers("CURRENT 1", "CURRENT 2")))


@pytest.mark.parametrize(
    ("shared", "own", "values"),
    [
        ("", ("f 0 1 0 0.25", "f 0 1 0 0.5"), [0.25, 0.5]),
        ("", ("", "f 0 1 0 0.5"), [0.5, 0.5]),
        ("f 0 1 0 0.75", ("f 0 1 0 0.25", ""), [0.25, 0.75]),
    ],
)
def test_which_definition_a_letter_calls(shared, own, values):
    template, _ = read(f"{shared}\n" + layers(*(f"NONLIN_CONTROL f0 {each}" for each in own)))
    results = [Network(template, layer=name).run(NOISE, steps=1).values for name in "12"]
    assert [result.mean() for result in results] == values


@pytest.mark.parametrize(
    ("bodies", "result", "start"),
    [
        (("CONTROL 1", "FEEDBACK FROM 1 1"), "2", 0),
        (("FEEDBACK 1", "FEEDBACK FROM 1 1"), "2", "input"),
        (("CONTROL 1", "FEEDBACK 1"), "2", "input"),  # B never reaches the result
        (("CONTROL 1 FEEDBACK FROM 2 -.5", "FEEDBACK FROM 1 1"), "1", 0),  # 2 only delays 1
        (("FEEDBACK FROM 2 1", "FEEDBACK FROM 1 1"), "2", "input"),
        (("FEEDBACK FROM 2 1", "FEEDBACK FROM 3 1", "CONTROL 1"), "1", 0),
    ],
)
def test_the_picture_reaches_the_default_result(bodies, result, start):
    template, notes = read(layers(*bodies))
    assert template.result == result
    assert {layer.initial for layer in template.layers.values()} == {start}
    assert f"it is layer {result}; choose one with --layer 1|2" in notes["layer"]
    assert "--start 1=input" in notes["start"]
    runs = [Network(template).run(picture, steps=3).values for picture in (NOISE, -NOISE)]
    assert (runs[0] != runs[1]).any()


@pytest.mark.parametrize(
    ("setting", "start", "warns"),
    [("IniState:-1", -1, False), ("IniState:P", "input", True), ("IniState:P2", "second", True)],
)
def test_a_stated_start_serves_every_layer(setting, start, warns):
    template, notes = read(f"%Setting: {setting}\n{FLOOD}")
    assert {layer.initial for layer in template.layers.values()} == {start}
    assert ("start" in notes) == warns


def test_a_d_template_reads_the_state_and_the_neighbours():
    _, notes = read("NEIGHBORHOOD 1 NONLIN_D x-u# d 0 0 0 0 0 0 0 0 d 0 1 0 1")
    assert {"initial", "boundary"} <= notes.keys()


def test_flags_silence_the_guesses(dtcnn):
    Path("mine.tem").write_text(FLOOD)
    command = "run mine.tem --random 0.5 --size 4x4"
    assert "--layer 1|2" in dtcnn(command).err
    assert not re.search("--layer|--start", dtcnn(command, "--layer 1 --start 1=input").err)


@pytest.mark.parametrize("text", [LIFE, MEDIAN, ANISOTROPIC, POISSON, THIN_PLATE])
def test_conversion_keeps_the_template(dtcnn, text):
    Path("mine.tem").write_text(text)
    assert dtcnn("show mine.tem -o mine.toml").code == 0
    with warnings.catch_warnings(action="ignore"):
        assert load_template("mine.toml") == load_template("mine.tem")


ROWS = "0 0 0 0 0\n"
D = "NEIGHBORHOOD 1\nNONLIN_D\nx-u#\nd d d\nd 0 d\nd d d\nd 0 2  0 1  2 -1\n"


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        (f"NEIGHBORHOOD 2\nCONTROL\n{ROWS * 3}0 {ROWS * 2}", 6, "6 entries, of 26 in all"),
        ("NEIGHBORHOOD 2\nCONTROL" + " 0" * 26, 2, "26 entries, but NEIGHBORHOOD 2 needs 25"),
        ("NEIGHBORHOOD 0 CONTROL 1\nNEIGHBORHOOD 0 2", 2, "takes one number, but has 2"),
        (LIFE.replace("from 3  -", "from 4  -"), 5, "FROM 4 is beyond the file's last layer, 3"),
        (LIFE + "feedback from 3  1\nFEEDBACK FROM 3  1", 8, "FROM 3 was given on line 7"),
        (layers("FEEDBACK 1\nFEEDBACK FROM 1 1", "CURRENT 1"), 3, "was given on line 2"),
        (LIFE + "LAYER 4 CURRENT 1", 7, "LAYER 4 is beyond the file's last layer, 3"),
        (LIFE + "LAYER 2 CURRENT 1", 7, "LAYER 2 was given on line 4"),
        (LIFE + "NRLAYERS 3", 7, "NRLAYERS was given on line 1"),
        (LIFE + "CURRENT 1", 7, "CURRENT was given on line 6"),
        (LIFE + "CONTROL FROM 2  1", 7, "the one input is FROM 1"),
        (LIFE + "FEEDBACK FROM 0  1", 7, "FROM 0 names no layer"),
        (LIFE + "FEEDBACK FROM\n3", 7, "FROM needs a layer's number"),
        (LIFE + "FEEDBACK 1 FROM 3", 7, "FROM must follow a matrix's keyword"),
        (LIFE.replace("nrlayers: 3", "nrlayers: 4"), 1, "there is no LAYER 4"),
        (LIFE.replace("nrlayers: 3", "nrlayers: 1.5"), 1, "not a count from 1 to 8"),
        (LIFE.replace("nrlayers: 3", ""), 4, "give a larger NRLAYERS"),
        ("CURRENT 1\n" + LIFE, 1, "CURRENT is in no layer"),
        (layers("CURRENT 1", ""), 3, "LAYER 2 is empty"),
        (layers(*["CURRENT 1"] * 9), 1, "NRLAYERS 9 is past the limit of 8 layers"),
        (layers(*["CURRENT 1"] * 8) + "LAYER 9", 10, "LAYER 9 is past the limit of 8 layers"),
        (layers(*["CURRENT 1 f 0 1 0 1"] * 2, "NONLIN_CONTROL f0"), 4, "layers 1 and 2 each"),
        (D.replace("x-u#", ""), 4, "must start with x-u# or x-x#"),
        (D.replace("x-u#", "u-x#"), 3, "not 'u-x#'"),
        (D.replace("x-u#", "x-u#x-x"), 3, "not 'x-u#x-x'"),
        (D.replace("d 0 d", "d d"), 5, "this row of NONLIN_D has 2 entries"),
        (D.replace("d 0 d", "d 1 d"), 5, "0 or a function's letter alone, not '1'"),
        (D.replace("d 0 d", "d 0 d-"), 5, "not 'd-'"),
        (D.replace("d 0 d", "d 0 e"), 5, "the function e is not defined"),
    ],
)
def test_refusals(dtcnn, text, line, cause):
    Path("mine.tem").write_text(text)
    result = dtcnn("show mine.tem")
    assert result.code == 2
    assert re.search(rf"mine\.tem:{line}: .*{re.escape(cause)}", result.err)


WORDS = re.findall(r"\S+|\s", HALO + D + "NONLIN_FEEDBACK FROM 2 d0 0 0 0 d- 0 0 0 0")
ODD = ["1e400", "9" * 5000, "9", "0", "-1", "1.5", "x-x#x-x", "%BiasMap:P2", ""]


@settings(derandomize=True, max_examples=500, deadline=None, database=None)
@given(st.dictionaries(st.integers(0, len(WORDS) - 1), st.sampled_from(WORDS + ODD), max_size=3))
def test_any_edit_gives_a_template_or_an_input_error(edits):
    with contextlib.suppress(InputError):
        text = "".join(edits.get(place, word) for place, word in enumerate(WORDS))
        assert isinstance(read(text)[0], Template)
