"""The plain Verilog bench passes good designs, and fails everything else."""

import os
import subprocess
from pathlib import Path

import numpy as np
import pytest

from cnn_hdl import Array, Frame, Stream
from cnn_model import DtcnnWarning, InputError, Network, load_template
from cnn_sim.runner.verilator import find_verilator
from plain_bench import failure, passes
from support import break_life, edit, life, random_cells, run_tool

ARCHITECTURES = ["array", "stream", "frame"]


def write_life(kind, folder):
    options = {"stages": 2} if kind is Stream else {}
    design = kind(life(), width=7, height=5, **options)
    design.write_vectors(folder, random_cells(7, 5), steps=2)
    return folder / f"{design.top}.v"


@pytest.mark.parametrize("arch", ARCHITECTURES)
@pytest.mark.parametrize(
    "flags",
    [
        "life --random 0.4 --size 7x5 --generations 2",
        "life --random 0.4 --size 1x1 --generations 2 --fuse --name tiny",
        "diffuse grey.npy --steps 2 --signal-frac 5",
        "recall cells.npy --initial seeds.npy --steps 2",
    ],
)
def test_the_command_writes_a_bench_that_passes(dtcnn, arch, flags):
    np.save("grey.npy", np.random.default_rng(0).uniform(-1, 1, (4, 5)))
    np.save("cells.npy", random_cells(5, 4, density=0.7))
    np.save("seeds.npy", random_cells(5, 4, seed=1))
    files = dtcnn("vectors", flags, f"--arch {arch} -o out --json").json["files"]
    assert sorted(files) == sorted(
        str(p) for p in Path("out").iterdir() if p.suffix in (".v", ".hex")
    )
    passes("out")


@pytest.mark.parametrize(
    ("flags", "steps"),
    [
        ("life --boundary wrap --generations 21", 42),
        ("life --steps 0", 0),
        ("life --arch frame --fuse --boundary wrap --stages 3 --lanes 2 --generations 40", 80),
        ("smooth --arch stream --lanes 4 --pixels grey8 --steps 1", 1),
        ("not --arch frame", 2),  # until settled
    ],
)
def test_the_run_has_the_length_asked_for(dtcnn, flags, steps):
    assert dtcnn("vectors", flags, "--random 0.4 --size 6x5 -o out").code == 0
    assert passes("out").endswith(f"step {steps}\n")


@pytest.mark.parametrize("kind", [Array, Stream, Frame])
def test_a_planted_fault(kind, tmp_path):
    write_life(kind, tmp_path)
    break_life(tmp_path)
    assert "at step 2, row" in failure(tmp_path)


@pytest.mark.parametrize("kind", [Array, Stream, Frame])
def test_the_last_cell_is_compared_and_named(kind, tmp_path):
    write_life(kind, tmp_path)
    (path,) = tmp_path.glob("*_expected.hex")
    path.write_text(path.read_text()[:-5] + "fffd\n")
    assert failure(tmp_path).startswith("FAIL at step 2, row 4, column 6: expected -3, got")


@pytest.mark.parametrize(
    ("kind", "forced", "cause"),
    [
        (Array, "y_out = 'bx", "got x"),
        (Array, "y_out = 'bz", "got x"),
        (Array, "step = 1", "row"),
        (Stream, "m_axis_tdata = 'bx", "got"),
        (Stream, "m_axis_tvalid = 'bx", "X or Z"),
        (Stream, "m_axis_tvalid = 0", "hangs"),
        (Stream, "m_axis_tlast = 0", "tlast"),
        (Stream, "error = 1", "error"),
        (Frame, "s_axis_tready = 0", "hangs"),
        (Frame, "s_axil_bvalid = 0", "hangs"),
        (Frame, "s_axil_rdata = 1", "CONTROL"),
        (Frame, "s_axil_rdata = 'bx", "got x"),
        (Frame, "s_axil_rdata = 0", "WIDTH"),
        (Frame, "s_axil_bresp = 2", "OKAY"),
        (Frame, "m_axis_tvalid = 1", "reset"),
    ],
)
def test_a_port_that_misbehaves(kind, forced, cause, tmp_path):
    edit(write_life(kind, tmp_path), "endmodule", f"initial force {forced};\nendmodule")
    assert cause in failure(tmp_path)


@pytest.mark.parametrize("data", ["stimulus", "expected"])
@pytest.mark.parametrize("damage", ["missing", "short", "unknown"])
def test_a_damaged_data_file(data, damage, tmp_path):
    write_life(Array, tmp_path)
    path = tmp_path / f"life_array_{data}.hex"
    lines = path.read_text().splitlines(keepends=True)
    path.unlink()
    if damage != "missing":
        path.write_text("".join(lines[:-1]) + "x\n" * (damage == "unknown"))
    line = 1 if damage == "missing" else len(lines)
    assert failure(tmp_path) == f"FAIL: {path.name} has no value on line {line}"


def test_verilog_of_another_design_in_the_folder_gets_a_warning(tmp_path):
    write_life(Array, tmp_path)
    with pytest.warns(DtcnnWarning, match=r"life_\w+\.v is not part of this bench"):
        write_life(Stream, tmp_path)


@pytest.mark.parametrize(
    ("kind", "options", "run", "cause"),
    [
        (Array, {"width": 4}, {"steps": 2}, "the design is 4x3"),
        (Array, {"fuse": True}, {"steps": 3}, "cannot stop at 3"),
        (Stream, {}, {"steps": 3}, "not 3"),
        (Frame, {}, {"initial": random_cells(3, 3)}, "one picture"),
    ],
)
def test_a_run_that_the_design_cannot_make_writes_nothing(kind, options, run, cause, tmp_path):
    design = kind(life(), **{"width": 3, "height": 3} | options)
    with pytest.raises(InputError, match=cause):
        design.write_vectors(tmp_path, random_cells(3, 3), **run)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.heavy
@pytest.mark.parametrize("architecture", [Array, Stream, Frame])
@pytest.mark.parametrize("template", ["life", "diffuse"])
def test_verilator_takes_the_bench_without_a_warning(tmp_path, architecture, template):
    design = architecture(Network(load_template(template)), width=5, height=4)
    sources = design.write_vectors(tmp_path, random_cells(5, 4))[:-2]
    run_tool("verilator", "--lint-only", "--timing", *sources)  # fails on a warning


@pytest.mark.heavy
@pytest.mark.parametrize("kind", [Stream, Frame])
def test_the_bench_runs_in_verilator_too(kind, tmp_path):
    design = kind(Network(load_template("dilate")), width=5, height=4)
    sources = design.write_vectors(tmp_path, random_cells(5, 4, density=0.1), steps=1)[:-2]
    quick = "-MAKEFLAGS", "OPT_FAST=-O0 OPT_GLOBAL=-O0"
    # Conda's Verilator calls the compiler that lies beside it.
    path = os.pathsep.join([str(find_verilator().parent), *os.get_exec_path()])
    command = "verilator", "--binary", *quick, "-o", "bench", *sources
    run_tool(*command, cwd=tmp_path, env=os.environ | {"PATH": path})
    program = tmp_path / "obj_dir" / "bench"
    assert run_tool(program, cwd=tmp_path).startswith(f"PASS: {1 + (kind is Frame)} picture(s)")
    (tmp_path / f"{design.top}_expected.hex").write_text("0\n")
    done = subprocess.run(program, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode != 0
    assert "no value on line 2" in done.stdout
