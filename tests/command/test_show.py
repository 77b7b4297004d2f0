"""`dtcnn show`, and the plot that it draws."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from cnn_model import load_template
from cnn_model.fixed import Format
from cnn_model.templates.function_plot import function_figure

SMALL = """
name = "$x^$"
A = [[[0.3, "window"]]]
z = -0.1
initial = 0.3
output = "ramp"
[functions.window]
of = "difference"
pieces = [{ from = 0.1, to = 0.5, value = 0.7 }, { at = 2, value = -1 }]
[functions.ramp]
points = [[0, 0], [1, 3]]
"""
COARSE = "--signal-frac 2 --weight-frac 3"


@pytest.fixture
def small(tmp_path):
    path = tmp_path / "small.toml"
    path.write_text(SMALL)
    return path


def test_it_prints_what_it_writes_with_the_flags_written_in(dtcnn):
    printed = dtcnn("show life --boundary wrap --bias 0.01")
    assert dtcnn("show life --boundary wrap --bias 0.01 -o new.toml").out == "Wrote new.toml\n"
    assert Path("new.toml").read_text() == printed.out
    assert load_template("new.toml") == replace(load_template("life"), boundary="wrap", z=0.01)


def test_codes(dtcnn, small):
    shown = dtcnn("show", small, COARSE, "--json").json
    assert shown["codes"] == {
        "A": [[[2, "window"]]],
        "B": [[[]]],
        "z": -1,
        "bias_map": 0,
        "layers": {},
        "initial": 1,
        "boundary": -4,
        "functions": [
            {
                "name": "window",
                "argument": "centre - neighbour",
                "table": [[-8, 0, 0], [1, 2, 6], [3, 7, 0], [8, 8, -8]],
            },
            {
                "name": "ramp",
                "argument": "x",
                "table": [[-8, -8, 0], [0, 0, 0], [4, 4, 4], [8, 8, 4]],
            },
        ],
    }
    lines = [" ".join(line.split()) for line in shown["toml"].splitlines()]
    assert {
        '# 2 (0.25) + "window"',
        "# z: -1 (-0.125)",
        "# initial: 1 (0.25)",
        "# 1 (0.25) to 2 (0.5) -> 6 (0.75)",
    } <= set(lines)


def test_a_flag_mends_a_tem_file_and_ends_the_warning(dtcnn):
    Path("shift.TEM").write_text(
        "%Given: binary\n%Setting: Input:P, IniState:0, Boundary:Fixed(0)\n"
        "NEIGHBORHOOD 1 CONTROL 0 0 0 1 0 0 0 0 0"
    )
    assert "--boundary dead" in dtcnn("show shift.TEM").err
    mended = dtcnn("show shift.TEM --boundary dead")
    assert (mended.code, mended.err) == (0, "")
    assert 'boundary = "dead"' in mended.out


def test_the_plot_is_written(dtcnn, small):
    assert dtcnn("show", small, "--plot f.png --json").json["files"] == ["f.png"]
    with Image.open("f.png") as picture:
        assert picture.format == "PNG"


def test_the_plot_holds_the_exact_and_the_quantised_values(small):
    window, ramp = function_figure(load_template(small), Format(2, 3)).axes
    band, discs, dots = (line.get_xydata() for line in window.lines)
    assert band[band[:, 1] > 0].tolist() == [[0.1, 0.7], [0.5, 0.7]]
    assert discs[-1].tolist() == [2, -1]
    assert dots[dots[:, 1] != 0].tolist() == [[0.25, 0.75], [0.5, 0.75], [2, -1]]
    band, _, dots = (line.get_xydata() for line in ramp.lines)
    assert band.tolist() == [[-2, 0], [0, 0], [1, 3], [2, 3]]
    assert (dots[:, 1] == np.clip(3 * dots[:, 0], 0, 1)).all()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("edge --plot f.png -o f.toml", "no functions to plot"),
        ("life --plot f.bmp -o f.toml", ".png, .svg or .pdf"),
        ("life -o f.tem", "must end in .toml"),
        ("absent.tem", "check the template's path"),
    ],
)
def test_a_refusal_writes_nothing(dtcnn, arguments, cause):
    result = dtcnn("show", arguments)
    assert (result.code, result.out) == (2, "")
    assert cause in result.err
    assert list(Path().iterdir()) == []
