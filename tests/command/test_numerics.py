"""Each numerical warning comes once from each command, and its flags can be pasted.

The `.tem` files were written for these tests.
"""

import re
from pathlib import Path

import numpy as np
import pytest
from scipy import ndimage

from cnn_model import read_board

SQUARE = np.ones((3, 3), bool)
CROSS = "NEIGHBORHOOD 1 FEEDBACK 0 1 0  1 -3 1  0 1 0"
SWELL = f"NEIGHBORHOOD 1 FEEDBACK {'.5 ' * 9} CURRENT 4"
WAVE = f"NEIGHBORHOOD 1 FEEDBACK {'.25 ' * 4} 3 {'.25 ' * 4} CURRENT 3.75"
PACK = "NEIGHBORHOOD 1 NONLIN_FEEDBACK 0 0 0 a- 1 b- 0 0 0  a 0 2 1.5 0 3 -3  b 0 2 -1.5 3 3 0"
FILL = "NEIGHBORHOOD 1 FEEDBACK 0 1 0 1 3 1 0 1 0 CONTROL 0 0 0 0 4 0 0 0 0 CURRENT -1"


def write_tem(body, model="CT", given="binary", start="P", boundary="Zero-flux", output=""):
    Path("t.tem").write_text(
        f"%CNNModel: {model}-CNN\n%Given: {given} image P\n%Output: {output}\n"
        f"%Setting: Input:P, IniState:{start}, Boundary:{boundary}\n{body}\n"
    )


def advice(result):
    """The flags that each warning ends with."""
    return [re.search(r"(--[\w-]+ [\w.]+ ?)+$", line)[0] for line in result.err.splitlines()]


@pytest.fixture
def blobs(dtcnn):
    picture = ndimage.gaussian_filter(np.random.default_rng(3).normal(size=(10, 12)), 0.6) > 0.1
    np.save("p.npy", picture)
    return picture


@pytest.fixture
def shades(dtcnn):
    picture = np.tile(0.8 * np.cos(np.linspace(0, np.pi, 8)), (3, 1))
    np.save("p.npy", picture)
    return picture


def result_of(dtcnn, *flags):
    result = dtcnn("run t.tem p.npy -o out.npy", *flags)
    assert (result.code, result.err) == (0, "")
    return read_board("out.npy")


@pytest.mark.parametrize(
    "command",
    ["run", "run --steps 90", "check", "check --steps 90", "verify", "verify --steps 90"],
)
def test_a_stall_is_told_once(dtcnn, shades, command):
    write_tem(CROSS, given="gray")
    result = dtcnn(command, "t.tem p.npy --time-step 0.125")
    assert "rounds to nothing" in result.err
    [mend] = advice(result)
    assert np.abs(result_of(dtcnn, "--time-step 0.125", mend).values).max() < 0.05


@pytest.mark.parametrize("command", ["run", "check", "verify"])
def test_a_changed_sum_is_told_once(dtcnn, shades, command):
    Path("t.toml").write_text(f"A = {[[0.11] * 3] * 3}")
    asked = command, "t.toml p.npy --steps 2 --weight-frac 7"
    assert dtcnn(*asked).err.count("add up to 0.99, but to 0.9844") == 1
    assert "add up" not in dtcnn(*asked, "--weight-rounding balanced").err


@pytest.mark.parametrize("command", ["run", "check --signal-frac 1", "verify"])
def test_a_discrete_file_is_told_of_sign_and_a_length(dtcnn, blobs, command):
    write_tem(SWELL, model="DT")
    mends = advice(dtcnn(command, "t.tem p.npy"))
    assert mends == ["--output-function sign", "--steps 1"]
    assert advice(dtcnn(command, "t.tem p.npy", mends[0])) == mends[1:]
    assert advice(dtcnn(command, "t.tem p.npy --generations 1")) == mends[:1]
    grown = result_of(dtcnn, *mends)
    assert grown.is_binary
    assert (grown.alive == ndimage.binary_dilation(blobs, SQUARE)).all()


@pytest.mark.parametrize(
    "file",
    [
        {"body": "NEIGHBORHOOD 0 FEEDBACK -2"},  # black and white at every step
        {"body": "NEIGHBORHOOD 0 FEEDBACK 1.5 CONTROL .25", "start": "0"},  # grey on the way
        {"body": "NEIGHBORHOOD 0 CONTROL .5", "output": "A gray picture."},
    ],
)
def test_a_discrete_file_that_saturation_suits_is_left_alone(dtcnn, blobs, file):
    write_tem(**file, model="DT")
    result_of(dtcnn)


def test_a_result_that_comes_after_a_time_needs_a_length(dtcnn, blobs):
    write_tem(WAVE, output="Fatter shapes, to be read after a certain time.")
    [mend] = advice(dtcnn("run t.tem p.npy"))
    assert blobs.sum() < result_of(dtcnn, mend).alive.sum() < blobs.size
    assert dtcnn("show t.tem").err == ""  # which takes no length


def test_a_boundary_that_is_a_wall_gets_no_advice(dtcnn, blobs):
    write_tem(PACK, boundary="Fixed(0)")
    assert (result_of(dtcnn).alive == np.sort(blobs)[:, ::-1]).all()
    assert not result_of(dtcnn, "--boundary dead").alive.any()


def test_a_boundary_that_spoils_the_result_gets_advice(dtcnn, blobs):
    write_tem(FILL, start="1", boundary="Fixed(0)")
    assert advice(dtcnn("run t.tem p.npy")) == ["--boundary dead"]
    assert (result_of(dtcnn, "--boundary dead").alive == ndimage.binary_fill_holes(blobs)).all()


@pytest.mark.parametrize(("push", "warns"), [(1, False), (-1, True)])
def test_a_boundary_that_a_term_sees_need_not_show_in_the_result(dtcnn, blobs, push, warns):
    """The term acts on a black cell beside a white one, and to push that past +1 does nothing."""
    entries = f"a- 0 0  0 1 0  0 0 0  a 0 2  1.5 0  2 {2 * push}"
    write_tem(f"NEIGHBORHOOD 1 NONLIN_CONTROL {entries}", boundary="Fixed(0)")
    assert advice(dtcnn("run t.tem p.npy")) == ["--boundary dead"] * warns


@pytest.mark.parametrize(
    "body",
    [CROSS, "NEIGHBORHOOD 1 FEEDBACK 0 0 0  -1 2 1  0 0 0", "NEIGHBORHOOD 0 FEEDBACK .96875"],
    ids=["oscillates", "races", "stalls"],
)
def test_a_continuous_file_is_told_flags_that_pass_the_check(dtcnn, body):
    write_tem(body, given="gray")
    failed = dtcnn("check t.tem --continuous")
    assert (failed.code, failed.out[:4]) == (1, "FAIL")
    assert failed.err.count("CT-CNN equation") == 1
    passed = dtcnn("check t.tem --continuous", advice(failed)[0])
    assert (passed.code, passed.out[:4], passed.err) == (0, "PASS", "")


def test_only_a_continuous_file_is_held_to_the_equation(dtcnn, shades):
    write_tem("NEIGHBORHOOD 1 FEEDBACK 0 0 0  -1 2 1  0 0 0", model="DT", given="gray")
    result_of(dtcnn)


def test_the_search_names_flags_that_can_be_pasted(dtcnn, shades):
    write_tem(CROSS, given="gray")
    searched = dtcnn("check t.tem p.npy --continuous --search")
    flags = searched.out.splitlines()[-1].removeprefix("Cheapest: ")
    keys = dtcnn("check t.tem p.npy --continuous --search --json").json
    assert (searched.code, keys["ok"], keys["cheapest"]["flags"]) == (0, True, flags)
    assert keys["formats"][-1] == keys["cheapest"]
    pasted = dtcnn("check t.tem p.npy --continuous --json", flags)
    assert (pasted.code, pasted.json["mean_error"]) == (0, keys["cheapest"]["mean_error"])
    assert np.abs(result_of(dtcnn, flags).values).mean() <= 0.01


def test_a_search_that_finds_nothing_names_the_nearest(dtcnn, shades):
    Path("t.toml").write_text("z = 0.3")
    result = dtcnn("check t.toml p.npy --continuous --search --tolerance 0")
    assert (result.code, "No settings work. The nearest" in result.out) == (1, True)
    assert dtcnn("check t.toml --continuous --search -o map.png").code == 2


def test_a_start_silences_the_guess_of_one(dtcnn, blobs):
    write_tem("NEIGHBORHOOD 0 FEEDBACK 2", start="unclear")
    assert "IniState" in dtcnn("run t.tem p.npy").err
    result_of(dtcnn, "--start input")
