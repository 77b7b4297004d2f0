"""The scoreboard and the drivers, in a user's own cocotb test."""

import asyncio
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from scipy import ndimage

from cnn_hdl import Stream
from cnn_model import InputError, Network, Template, load_template
from cnn_sim import MismatchError, PictureReader, PictureWriter, Scoreboard
from support import DATA, ROOT, count_neighbours, life, random_cells


def make(source, tmp_path, *arguments):
    folder = shutil.copytree(source, tmp_path / "own", ignore=shutil.ignore_patterns("sim_build"))
    path = os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()])
    return subprocess.run(
        ["make", *arguments],
        cwd=folder,
        # Rewriting assertions would recompile everything that the test imports.
        env=os.environ | {"PATH": path, "MAKEFLAGS": "", "COCOTB_REWRITE_ASSERTION_FILES": ""},
        capture_output=True,
        text=True,
        timeout=120,
    )


@pytest.mark.parametrize("example", ["own_rtl", "own_filter"])
def test_the_example_passes(example, tmp_path):
    done = make(ROOT / "examples" / example, tmp_path)
    assert (done.returncode, "PASS=1 FAIL=0" in done.stdout) == (0, True), done.stdout + done.stderr


@pytest.mark.parametrize(
    ("example", "page"), [("own_rtl", "your-flow.md"), ("own_filter", "python.md")]
)
def test_the_examples_bug_gives_the_report_in_the_manual(example, page, tmp_path):
    done = make(ROOT / "examples" / example, tmp_path, "BUG=1")
    manual = (ROOT / "docs" / page).read_text()
    report = re.search(r"(?s)```\n(cnn_sim\S*MismatchError.*?)```", manual)[1]
    assert done.returncode != 0
    assert " ".join(report.split()) in " ".join(done.stdout.split())


def test_the_manual_shows_the_examples_test():
    manual = (ROOT / "docs" / "your-flow.md").read_text()
    assert (ROOT / "examples" / "own_rtl" / "test_life.py").read_text() in manual


def test_the_drivers_on_ports_with_handshakes(tmp_path):
    done = make(DATA / "handshakes", tmp_path)
    assert (done.returncode, "PASS=4 FAIL=0" in done.stdout) == (0, True), done.stdout + done.stderr


def test_stock_drivers_attach_to_a_stream(tmp_path):
    folder = shutil.copytree(DATA / "stock_drivers", tmp_path / "stock")
    Stream(Network(load_template("not")), width=5, height=3, pixels="grey8").write(folder / "rtl")
    done = make(folder, tmp_path)
    assert (done.returncode, "PASS=1 FAIL=0" in done.stdout) == (0, True), done.stdout + done.stderr


def test_the_scoreboard_follows_steps_and_generations():
    cells = random_cells(6, 5)
    scoreboard = Scoreboard(life(), cells)
    scoreboard.check(cells)
    scoreboard.advance()
    scoreboard.advance(generations=2)
    scoreboard.advance(steps=0)
    scoreboard.check(count_neighbours(cells, 3))
    scoreboard.advance(steps=1)
    scoreboard.check(life().run(cells, steps=7).levels)
    assert scoreboard.step == 7


@pytest.mark.parametrize(("planted", "got"), [(5, 5), (np.ma.masked, None)])
def test_a_wrong_or_unknown_cell_is_named(planted, got):
    scoreboard = Scoreboard(life(), random_cells(6, 5))
    picture = np.ma.array(scoreboard.y)
    picture[3, 4] = planted
    with pytest.raises(MismatchError) as caught:
        scoreboard.check(picture)
    first = caught.value.report.first_mismatch
    assert (first.row, first.col, first.got) == (3, 4, got)


@pytest.mark.parametrize(
    ("got", "cause"), [(np.ones((6, 5), bool), "rows"), (np.ones((5, 6)), "codes")]
)
def test_a_picture_that_cannot_be_compared(got, cause):
    with pytest.raises(InputError, match=cause):
        Scoreboard(life(), random_cells(6, 5)).check(got)


EVERY_PIXEL = np.arange(256, dtype=np.uint8).reshape(16, 16)


def grey(picture, template=None, **others):
    return Scoreboard(Network(template or Template(B=[[-1]])), picture, pixels="grey8", **others)


@pytest.mark.filterwarnings("error::cnn_model.DtcnnWarning")
@pytest.mark.parametrize("picture", [EVERY_PIXEL, EVERY_PIXEL % 2, [[0, 1, 1]], [[0, 0]]])
def test_pixels_are_taken_as_they_are(picture):
    scoreboard = grey(picture)
    assert scoreboard.u.dtype == scoreboard.y.dtype == np.uint8
    assert np.array_equal(scoreboard.u, picture)
    assert np.array_equal(scoreboard.y, picture)
    scoreboard.advance()
    assert np.array_equal(scoreboard.y, 255 - np.array(picture))
    scoreboard.check(255 - np.array(picture))


def test_the_input_keeps_the_bits_that_the_model_drops():
    scoreboard = grey(EVERY_PIXEL, Template(A=[[1]], signal_frac=1))
    assert np.array_equal(scoreboard.u, EVERY_PIXEL)
    assert np.unique(scoreboard.y).tolist() == [0, 64, 128, 191, 255]


def test_the_other_pictures_are_pixels_too():
    dark = np.array([[0, 1, 1]])
    scoreboard = grey(dark, Template(), initial=dark, bias_map=1 - dark, mask=[[1, 0, 255]])
    scoreboard.advance()
    assert scoreboard.y.tolist() == [[1, 0, 1]]


def test_booleans_are_black_and_white_among_pixels():
    scoreboard = grey(np.array([[True, False]]))
    scoreboard.check([[True, False]])
    assert scoreboard.u.tolist() == [[0, 255]]


@pytest.mark.parametrize(("planted", "got"), [(53, 53), (np.ma.masked, None)])
def test_a_mismatch_is_in_pixels(planted, got):
    picture = np.ma.array(EVERY_PIXEL.copy())
    picture[3, 4] = planted
    with pytest.raises(MismatchError, match=r"(?s)expected the pixel 52.*51 +\[52\] +53") as caught:
        grey(EVERY_PIXEL).check(picture)
    first = caught.value.report.first_mismatch
    assert (first.row, first.col, first.expected, first.got) == (3, 4, 52, got)


def test_uint8_is_a_code_unless_pixels_are_asked_for():
    scoreboard = Scoreboard(Network(Template()), np.array([[0, 100]], np.uint8))
    scoreboard.check(np.array([[128, 28]], np.uint8))
    assert scoreboard.y.tolist() == [[128, 28]]


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: grey([[0, 256]]), "the picture runs from 0 to 256"),
        (lambda: grey([[0, 1]], mask=[[-1, 1]]), "the mask runs from -1 to 1"),
        (lambda: grey([[0, 1], [2]]), "equally long"),
        (lambda: grey([[0, 1]]).check([[0, -128]]), "runs from -128 to 0"),
        (lambda: grey([[0, 1]]).check([[0.0, 1.0]]), "integer pixels"),
        (lambda: Scoreboard(life(), [[True]], pixels="gray"), "code, grey8"),
        (lambda: PictureReader(None, None, pixels="grey8", bits=9), "8 bits, not 9"),
        (lambda: asyncio.run(PictureWriter(None, [0] * 8, bits=8).write([[200]])), "grey8"),
        (lambda: asyncio.run(PictureWriter(None, [0] * 8, pixels="grey8").write([[-1]])), "255"),
    ],
)
def test_what_is_no_pixel_is_refused(call, cause):
    with pytest.raises(InputError, match=cause):
        call()


def test_any_layer_is_shown_and_checked_by_its_name():
    cells = random_cells(6, 5)
    scoreboard = Scoreboard(Network(load_template("life-layers")), cells)
    scoreboard.advance(steps=1)
    crowded = count_neighbours(cells, birth=range(4, 9), survival=range(4, 9))
    assert np.array_equal(scoreboard.y_of("few") < 0, crowded)
    scoreboard.check(~crowded, layer="few")
    with pytest.raises(MismatchError, match="layer few"):
        scoreboard.check(crowded, layer="few")
    with pytest.raises(InputError, match="did you mean 'few'"):
        scoreboard.y_of("fev")


def test_the_manuals_bias_for_weights_that_do_not_add_up_to_one():
    weights = np.array([[-1, 0, 1], [-2, 1, 2], [-1, 1, 1]])
    picture = np.random.default_rng(0).integers(0, 80, (20, 30))
    z = 1 - int(weights.sum()) - 2 * 30 / 255
    scoreboard = grey(picture, Template(B=weights, z=z, boundary=1, signal_frac=14, weight_frac=16))
    scoreboard.advance()
    expected = ndimage.correlate(picture, weights, mode="constant") + 30
    assert np.array_equal(scoreboard.y, expected.clip(0, 255))
