"""A PASS means something only if each of these fails."""

import re
from pathlib import Path

import numpy as np
import pytest

from cnn_hdl import Array
from cnn_sim import MismatchError, verify
from support import break_life, edit, life, random_cells

BAND, ROW, TOP = (Path(f"rtl/life_{name}.v") for name in ("band_row", "row", "array"))
FIVE = "(bits_bit3 & ~bits_bit2 & ~bits_bit1 | ~bits_bit3 & bits_bit2 & bits_bit1) & bits_bit0"
VERIFY = "verify life --random 0.4 --seed 1 --boundary wrap --generations 4 --rtl rtl"


@pytest.fixture(autouse=True)
def rtl(dtcnn):
    assert dtcnn("generate life --size 9x7 --boundary wrap -o rtl").code == 0


def test_the_untouched_verilog_passes(dtcnn):
    result = dtcnn(VERIFY, "--json")
    assert (result.code, result.json["match"], result.json["first_mismatch"]) == (0, True, None)


@pytest.mark.parametrize(
    ("file", "old", "new", "during"),
    [
        (BAND, "out_bit0 = ", f"out_bit0 = {FIVE} | ", "the run"),  # survival up to 4, not 3
        (ROW, "y_bit5 & ~y_bit4;", "y_bit5;", "second run"),  # this shows only when phases mix
        (TOP, "a_of_y[N]", "a_of_y[S]", "the run"),
        (ROW, "{column_bit0[0], ", "{column_bit0[8], ", "the run"),  # the wrong border
        (TOP, "(row + 1) % HEIGHT", "(row == 6 ? 6 : row + 1)", "the run"),
        (TOP, "y_bit5[0][col]", "y_bit5[1][col]", "reading back"),
        (TOP, ".step(step)", ".step(1'b1)", "holding"),
        (TOP, ".rst(rst)", ".rst(1'b0)", "reset"),
        (TOP, ".shift(shift)", ".shift(shift & !step)", "second load"),
    ],
)
def test_planted_faults(dtcnn, file, old, new, during):
    edit(file, old, new)
    result = dtcnn(VERIFY, "--json")
    assert (result.code, result.json["match"]) == (1, False)
    assert during in result.json["first_mismatch"]["during"]


@pytest.mark.parametrize("at_least", ["total_bit1", "1'b0"], ids=["two", "four"])
def test_a_threshold_off_by_one(dtcnn, at_least):
    Path("vote.toml").write_text(
        'A = [[0, 1, 0], [1, 1, 1], [0, 1, 0]]\ninput = "binary"\noutput = "sign"'
    )
    dtcnn("generate vote.toml --size 6x6 -o vote")
    edit(Path("vote/vote_row.v"), "| (total_bit1 & total_bit0);", f"| {at_least};")
    assert dtcnn("verify vote.toml --random 0.5 --steps 1 --rtl vote").code == 1


def test_two_neighbours_exchanged(dtcnn):
    """Life cannot tell its neighbours apart, so this takes a lopsided template."""
    Path("lean.toml").write_text("A = [[0, 0, 0], [0.5, 0.2, 0.25], [0, 0, 0]]")
    dtcnn("generate lean.toml --size 5x4 -o lean")
    command = "verify lean.toml --random 0.5 --steps 2 --rtl lean"
    assert dtcnn(command).code == 0
    edit(Path("lean/lean_array.v"), "_w(y_level[W])", "_w(y_level[E])")
    edit(Path("lean/lean_array.v"), "_e(y_level[E])", "_e(y_level[W])")
    assert dtcnn(command).code == 1


@pytest.mark.parametrize(
    ("old", "new", "during"),
    [
        ("(col + 1) % WIDTH", "(col == 4 ? 4 : col + 1)", "the run"),
        ("= y[col];", "= y[WIDTH + col];", "reading back"),
        ("wire row_step = step;", "wire row_step = 1'b1;", "holding"),
    ],
)
def test_planted_faults_among_grey_cells(dtcnn, old, new, during):
    dtcnn("generate diffuse --size 5x4 --boundary wrap -o grey")
    edit(Path("grey/diffuse_array.v"), old, new)
    result = dtcnn("verify diffuse --random 0.5 --boundary wrap --steps 2 --rtl grey --json")
    assert result.code == 1
    assert during in result.json["first_mismatch"]["during"]


def test_a_design_made_for_another_border(dtcnn):
    result = dtcnn(VERIFY.replace("wrap", "dead"))
    assert result.code == 1
    assert "boundary = wrap" in result.err


def test_a_mismatch_names_the_first_cell_and_leaves_the_output_alone(dtcnn):
    cells = np.zeros((7, 9), bool)
    cells[2, 6] = True
    np.save("one.npy", cells)
    Path("out.cells").write_text("mine")
    edit(TOP, "= a_of_y[N]", "= a_of_y[N] | (row == 4 ? {a_of_y[2][6], 1'b0} : 0)")
    command = "verify life one.npy --boundary wrap --steps 2 --rtl rtl -o out.cells"
    first = dtcnn(command, "--json").json["first_mismatch"]
    assert first == {
        "step": 1,
        "row": 4,
        "col": 0,
        "expected": -64,
        "got": -51,
        "during": "the run",
        "fault": None,
        "layer": None,
        "line": None,
    }
    assert re.search(r"(?s)step 1, row 4, column 0.*\[-128\].*\[-64\].*\[-51\]", dtcnn(command).out)
    assert Path("out.cells").read_text() == "mine"


@pytest.mark.parametrize("level", ["x", "z"])
def test_an_unknown_bit_is_a_mismatch(dtcnn, level):
    edit(TOP, "y_bit0[0][col]", f"1'b{level}")
    result = dtcnn(VERIFY, "--json")
    assert (result.code, result.json["first_mismatch"]["got"]) == (1, None)


def test_verilog_without_the_tapped_net_is_compared_at_its_ports(dtcnn):
    TOP.write_text(re.sub(r"(?<![.\w])y_bit(?=\d ?\[)", "state", TOP.read_text()))
    result = dtcnn(VERIFY)
    assert (result.code, "compared at its ports" in result.out) == (0, True)
    break_life("rtl")
    assert dtcnn(VERIFY).code == 1


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("initial #100 $finish;", "ended before"),
        ("initial $finish;", "ended before"),
        ("initial #100 $stop;", "ended before"),
        ('initial #100 $fatal(1, "boom");', "boom"),
        ("reg spin = 0; initial #100 while (1) spin = !spin;", "no progress"),
        ("this is not Verilog", "rtl/life_array.v"),
    ],
)
def test_a_simulation_that_does_not_finish_is_no_pass(dtcnn, line, cause):
    edit(TOP, "endmodule", f"{line}\nendmodule")
    result = dtcnn(VERIFY, "--json", "--timeout 6" if cause == "no progress" else "")
    assert result.code == 3
    assert cause in result.json["error"]


def test_a_cocotb_filter_in_the_environment_does_not_hide_a_fault(dtcnn, monkeypatch):
    monkeypatch.setenv("COCOTB_TEST_FILTER", "nothing")
    break_life("rtl")
    assert dtcnn(VERIFY).code == 1


def test_a_mismatch_raises_in_python():
    break_life("rtl")
    with pytest.raises(MismatchError, match="step 2"):
        verify(
            Array(life(boundary="wrap"), width=9, height=7), random_cells(9, 7), steps=4, rtl="rtl"
        )
