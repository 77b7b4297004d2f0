"""Verilator runs the same benches as Icarus, and fails the same faults."""

import re
from pathlib import Path

import pytest

from cnn_hdl import Array
from cnn_model import InputError
from cnn_sim import verify
from support import break_life, edit, life, random_cells

TOP = Path("rtl/life_array.v")
VERIFY = "verify life --random 0.4 --seed 1 --generations 4 --rtl rtl --sim verilator --json"


@pytest.fixture(autouse=True)
def rtl(dtcnn):
    assert dtcnn("generate life --size 9x7 -o rtl").code == 0


@pytest.mark.heavy
def test_an_array_passes_with_waves_in_spite_of_a_lint_warning(dtcnn):
    edit(TOP, "endmodule", "wire [1:0] narrow = 8'd200;\nendmodule")
    result = dtcnn(VERIFY, "--waves")
    assert (result.code, result.json["compared_at"]) == (0, "taps")
    (waves,) = Path().glob("*.fst")
    assert waves.stat().st_size > 1000


@pytest.mark.heavy
def test_a_fault_is_found_at_the_ports_of_verilog_without_the_tapped_net(dtcnn):
    TOP.write_text(re.sub(r"(?<![.\w])y_bit(?=\d ?\[)", "state", TOP.read_text()))
    break_life("rtl")
    result = dtcnn(VERIFY)
    assert (result.code, result.json["compared_at"]) == (1, "ports")


@pytest.mark.heavy
def test_a_register_without_a_reset_is_a_mismatch(dtcnn):
    """It would do no harm if it started at zero."""
    stuck = "reg [31:0] stuck; always @(posedge clk) stuck <= {stuck[30:0], stuck[31]};"
    edit(TOP, "genvar", f"{stuck} genvar")
    edit(TOP, ".step(step)", ".step(step & stuck == 0)")
    result = dtcnn(VERIFY)
    assert (result.code, result.json["first_mismatch"]["during"]) == (1, "the run")


@pytest.mark.heavy
@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("always @(posedge step) $finish;", "ended before"),
        ('always @(posedge step) while (step) $write("");', "no progress"),
        ("this is not Verilog", "life_array.v"),
    ],
)
def test_a_simulation_that_does_not_finish_is_no_pass(dtcnn, line, cause):
    edit(TOP, "endmodule", f"{line}\nendmodule")
    result = dtcnn(VERIFY, "--timeout 6" if cause == "no progress" else "")
    assert result.code == 3
    assert cause in result.json["error"]


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        (None, "not found"),
        ("echo Verilator 5.034 2025-02-24", "is 5.034"),
        ("false", "did not give"),
    ],
)
def test_an_unusable_verilator_says_how_to_get_one(dtcnn, monkeypatch, script, cause):
    if script:
        Path("mine").write_text(f"#!/bin/sh\n{script}\n")
        Path("mine").chmod(0o755)
    monkeypatch.setenv("VERILATOR", "./mine")
    result = dtcnn(VERIFY)
    assert result.code == 3
    assert cause in result.json["error"]
    assert "conda-forge" in result.json["error"]


def test_an_unknown_simulator_is_refused():
    with pytest.raises(InputError, match="icarus or verilator"):
        verify(Array(life(), width=3, height=3), random_cells(3, 3), steps=2, simulator="xsim")
