"""A proof is worth what it can refute, so most of these plant a fault."""

import re
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest

from cnn_hdl import Array
from cnn_hdl.proof import ProofTimeoutError, prove, specification, telling_size
from cnn_model import DtcnnWarning, InputError, Network, ToolError, load_template
from cnn_model.analysis.reach import reach
from cnn_model.language.functions import Piece, Pieces, Points
from cnn_model.language.template import Template
from faults import ADDER, replayed, rewrite
from support import edit, life


def library(name, **options):
    return Network(load_template(name), **options)


def array(network, size=None, fuse=False):
    width, height = size or telling_size(network, fuse=fuse)
    return Array(network, width=width, height=height, fuse=fuse)


def edited(design, folder, part, old, new):
    design.write(folder)
    edit(next(folder.glob(f"*_{part}.v")), old, new)
    return prove(design, rtl=folder)


def test_life_is_proved_with_one_proof_for_like_cells():
    proof = prove(array(life(), (9, 7)))
    assert proof.proved
    assert proof.cells == 63
    assert 9 <= proof.distinct_cells <= 18
    assert "20 reachable codes" in " ".join(proof.claims)


def test_fused_life_equals_two_steps():
    proof = prove(array(life(boundary="wrap"), fuse=True))
    assert proof.proved
    assert "2 steps" in proof.claims[0]


@pytest.mark.heavy
@pytest.mark.parametrize(
    ("boundary", "size"), [("dead", None), (1, (3, 2)), ("zero-flux", (5, 3)), ("wrap", (1, 1))]
)
def test_fused_rule_at_each_boundary(boundary, size):
    assert prove(array(library("B36/S23", boundary=boundary), size, fuse=True)).proved


@pytest.mark.heavy
@pytest.mark.parametrize(
    ("rounding", "output"),
    [("nearest", "saturate"), ("half-up", "f"), ("floor", "saturate"), ("nearest", "sign")],
)
def test_each_part_of_the_formula(rounding, output):
    half = Fraction(1, 2)
    template = Template(
        A=[[0, 0, 0], [-0.75, 1.5, "d"], [0, 0, 0]],
        B=[["p"]],
        z=0.125,
        boundary=0.25,
        time_step=half,
        output=output,
        functions={
            "d": Points(((-half, half), (Fraction(1), -half)), of_difference=True),
            "p": Pieces((Piece(-half, Fraction(0), half),), -half),
            "f": Points(((Fraction(-5, 4), Fraction(2)), (half, -half))),
        },
    )
    network = Network(template, signal_frac=3, weight_frac=3, rounding=rounding)
    assert prove(array(network, (3, 1))).proved


def test_a_binary_design_that_counts_one_neighbour_too_many(tmp_path):
    array(library("edge", bias=-3), (3, 3)).write(tmp_path)
    failure = prove(array(library("edge"), (3, 3)), rtl=tmp_path).counter_example
    assert failure.claim == "step"
    assert failure.got != failure.expected == replayed(library("edge"), failure)


def test_a_grey_design_that_is_one_code_off(tmp_path):
    array(library("threshold", bias=Fraction(1, 128)), (1, 1)).write(tmp_path)
    failure = prove(array(library("threshold"), (1, 1)), rtl=tmp_path).counter_example
    assert (failure.expected, failure.got) == (-128, 128)
    assert failure.neighbourhoods["u"] in ([[-1]], [[0]])


def test_a_life_whose_window_is_one_count_too_wide(tmp_path):
    template = load_template("life")
    *bases, window = template.functions["b"].pieces
    wider = Pieces((*bases, replace(window, high=Fraction(-1, 40))), Fraction(-2))
    faulty = Network(replace(template, functions={**template.functions, "b": wider}))
    array(faulty, (3, 3)).write(tmp_path)
    failure = prove(array(life(), (3, 3)), rtl=tmp_path).counter_example
    assert (failure.claim, failure.expected, failure.got) == ("step", -128, 128)
    assert failure.neighbourhoods["y"][1][1] in (-12, -6)
    assert replayed(life(), failure) == -128


def test_a_fused_design_that_survives_one_neighbour_more(tmp_path):
    array(library("B3/S234", boundary="wrap"), (6, 5), fuse=True).write(tmp_path)
    network = life(boundary="wrap")
    with pytest.warns(DtcnnWarning, match="made with template = b3s234"):
        failure = prove(array(network, (6, 5), fuse=True), rtl=tmp_path).counter_example
    assert (failure.claim, failure.expected, failure.got) == ("step", -128, 128)
    assert (np.array(failure.neighbourhoods["y"])[1:4, 1:4] > 0).sum() == 1 + 4
    assert replayed(network, failure, steps=2) == -128


@pytest.mark.heavy
def test_one_miswired_cell_among_many(tmp_path):
    design = array(life(boundary="wrap"), (8, 8))
    miswired = "{a_of_y[N][7:4], a_of_y[N][4], a_of_y[N][2:0]}"
    proof = edited(design, tmp_path, "array", "= a_of_y[N]", f"= row == 5 ? {miswired} : a_of_y[N]")
    assert proof.counter_example.row == 5
    assert proof.counter_example.col in (2, 3, 4)  # its neighbours share its column's sum


@pytest.mark.parametrize(
    ("claim", "plane", "old", "new"),
    [
        ("reset", "y", "y_bit0 <= 1'b1;", "y_bit0 <= 1'b0;"),
        ("shift", "u", "u <= u_below;", "u <= !u_below;"),
        ("hold", "y", "else if (step)", "else"),
        ("shift", "y", "y_bit0 <= y_below_bit0;", "y_bit0 <= y_below_bit0 ? 1'b1 : 1'bx;"),
    ],
)
def test_a_faulty_control(tmp_path, claim, plane, old, new):
    failure = edited(array(library("not"), (1, 2)), tmp_path, "row", old, new).counter_example
    assert (failure.claim, failure.plane) == (claim, plane)


@pytest.mark.parametrize(("missing", "claim"), [(-64, "reachable"), (128, "load")])
def test_too_small_a_reachable_set(monkeypatch, missing, claim):
    def too_small(system):
        found = reach(system)
        found.values["y"] = np.setdiff1d(found.values["y"], missing)
        return found

    monkeypatch.setattr(specification, "reach", too_small)
    failure = prove(array(life(), (3, 3))).counter_example
    assert (failure.claim, failure.expected) == (claim, missing)
    assert "reachable set" in str(failure)


@pytest.mark.parametrize(
    ("part", "old", "new", "error", "words"),
    [
        ("row", "posedge", "negedge", InputError, "rising edge of clk"),
        ("array", "y_bit0[0][col]", "~y_bit0[0][col]", InputError, "y_out"),
        (
            "row",
            "always @(posedge clk) begin",
            "reg late; always @(posedge clk) late <= step; always @(posedge clk) if (late) begin",
            InputError,
            "state other than y",
        ),
        # A net that equals its own inverse would leave SAT no case to look at.
        (
            "row",
            "always @(posedge clk) begin",
            "wire loop = !loop; always @(posedge clk) if (loop) begin",
            ToolError,
            "check -assert",
        ),
    ],
)
def test_verilog_beyond_the_proof_is_refused(tmp_path, part, old, new, error, words):
    with pytest.raises(error, match=re.escape(words)):
        edited(array(library("not"), (1, 1)), tmp_path, part, old, new)


@pytest.mark.parametrize("design", [None, "life", life(), Array])
def test_only_a_design_can_be_proved(design):
    with pytest.raises(InputError, match="must be a Design"):
        prove(design)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *(("rtl", value) for value in (3, True, b"build", ["build"])),
        *(("timeout", value) for value in ("60", None, True, 0, -1, float("nan"))),
    ],
)
def test_a_wrong_argument_is_named(name, value):
    with pytest.raises(InputError, match=f"{name} must be"):
        prove(array(library("not"), (1, 1)), **{name: value})


@pytest.mark.heavy
def test_a_time_out_is_no_proof(tmp_path):
    """A product of signals is right here, but no cut sees through it, and SAT cannot finish."""
    design = array(library("halftone"))
    design.write(tmp_path)
    rewrite(tmp_path / "halftone_cell.v", ADDER, r"assign \1 = (\2) * (step | !step);")
    with pytest.raises(ProofTimeoutError):
        prove(design, rtl=tmp_path, timeout=8)
