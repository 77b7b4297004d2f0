"""A generated core drops into another project."""

import json
import os
import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
import yaml

from cnn_hdl import Array, Frame, Stream, tools
from cnn_model import Network, load_template
from support import break_life, edit, life, run_tool


def fusesoc(folder, target, core, *flags):
    """With none of the user's own libraries, settings or caches."""
    homes = {f"XDG_{kind}_HOME": str(folder) for kind in ("CACHE", "CONFIG", "DATA")}
    run = [sys.executable, "-m", "fusesoc.main", "--cores-root=.", "run"]
    return subprocess.run(
        [*run, *flags, f"--target={target}", core],
        cwd=folder,
        env=os.environ | homes,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )


@pytest.mark.parametrize(
    ("kind", "template", "boundary", "options"),
    [
        (Array, "life", "wrap", {"width": 51, "height": 3}),
        (Array, "recall", None, {"width": 3, "height": 44}),
        (
            Stream,
            "diffuse",
            "zero-flux",
            {"width": 60, "height": 39, "lanes": 7, "pixels": "grey8"},
        ),
        (Frame, "life", "dead", {"width": 3, "height": 61, "stages": 2, "fuse": True}),
    ],
)
def test_the_bench_passes_on_pictures_larger_than_it_stores(
    kind, template, boundary, options, tmp_path
):
    design = kind(Network(load_template(template), boundary=boundary), **options)
    sources = [path for path in design.write_core(tmp_path) if path.suffix == ".v"]
    stimulus = (tmp_path / "bench" / f"{design.top}_stimulus.hex").read_text().split()
    assert len(set(stimulus)) > 1
    assert len(stimulus) < design.width * design.height
    run_tool("iverilog", "-g2005", *sources, cwd=tmp_path / "bench")
    assert run_tool("vvp", "a.out", cwd=tmp_path / "bench").startswith("PASS")


@pytest.mark.parametrize("flags", ["1920x1080 --arch stream", "256x256"])
def test_a_large_design_has_a_small_bench(dtcnn, flags):
    assert dtcnn("generate life -o out --size", flags).code == 0
    assert sum(path.stat().st_size for path in Path("out/bench").iterdir()) < 100_000


@pytest.mark.parametrize("flags", ["", "--fuse", "--arch stream", "--arch frame --lanes 2"])
def test_two_cores_of_one_template_elaborate_together(dtcnn, flags):
    sources, examples = [], ""
    for name, size in (("left", "4x3"), ("right", "6x5")):
        keys = dtcnn(f"generate life --size {size} --name {name} -o {name} --json", flags).json
        sources += keys["files"]
        examples += Path(name, f"{keys['top']}.veo").read_text()
        verilog = "".join(Path(file).read_text() for file in keys["files"])
        assert set(re.findall(r"(?m)^module ([^_ ]+)", verilog)) == {name}
    Path("both.v").write_text(f"`default_nettype none\nmodule both;\n{examples}endmodule\n")
    command = ["iverilog", "-g2005", "-Wportbind", "-s", "both", "both.v", *sources]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")


def test_the_headers_command_remakes_a_named_core(dtcnn, monkeypatch):
    def contents():
        return {path: path.read_bytes() for path in Path().rglob("*.*")}

    dtcnn("generate life --size 4x3 --name my_life -o out")
    monkeypatch.chdir("out")
    before = contents()
    assert (
        dtcnn(re.search(r"dtcnn (generate .*)", Path("my_life_array.v").read_text())[1]).code == 0
    )
    assert contents() == before


def test_rtl_takes_the_name_from_the_manifest(dtcnn):
    dtcnn("generate life --size 4x3 --name mine -o out")
    assert "PASS mine_array" in dtcnn("verify life --random 0.5 --steps 2 --rtl out").out


@pytest.mark.parametrize("kind", [Array, Stream, Frame])
def test_the_name_survives_resizing(kind):
    assert kind(life(), width=4, height=3, name="mine").resized(5, 5).top.startswith("mine_")


@pytest.mark.parametrize("name", ["", "3d", "a-b", "../up", "größe", "verilator", "a" * 49])
def test_a_bad_name_is_refused(dtcnn, name):
    result = dtcnn("generate life --size 4x3 -o out", f"--name={name}")
    assert (result.code, "try '" in result.err, list(Path().iterdir())) == (2, True, [])


@pytest.mark.parametrize(
    "text", ["a\nscripts: {x: 1}", "a\rb\x85c\u2028d: e", 'x ? (y) "{top}" <<: $HOME']
)
def test_users_text_stays_text_in_the_core(text, tmp_path):
    def core(name):
        template = replace(load_template("life"), name=name, description=name)
        Array(Network(template), width=2, height=2, name="mine").write_core(tmp_path)
        return yaml.safe_load((tmp_path / "mine_array.core").read_text())

    assert core(text) == core("plain")


@pytest.mark.heavy
@pytest.mark.parametrize("kind", [Array, Stream, Frame])
def test_fusesoc_lints_and_simulates_and_fails_a_fault(kind, tmp_path):
    design = kind(life(), width=8, height=6, **({"stages": 2} if kind is Stream else {}))
    design.write_core(tmp_path / "core")
    done = fusesoc(tmp_path, "lint", design.top)
    assert done.returncode == 0, done.stdout
    done = fusesoc(tmp_path, "sim", design.top)
    assert (done.returncode, "PASS" in done.stdout) == (0, True), done.stdout
    break_life(tmp_path / "core")
    done = fusesoc(tmp_path, "sim", design.top)
    assert (done.returncode != 0, "FAIL at step" in done.stdout) == (True, True), done.stdout


@pytest.mark.heavy
def test_fusesocs_lint_fails_on_a_warning(tmp_path):
    Array(life(), width=3, height=3).write_core(tmp_path / "core")
    edit(tmp_path / "core" / "life_array.v", "endmodule", "wire spare;\nendmodule")
    done = fusesoc(tmp_path, "lint", "life_array")
    assert (done.returncode != 0, "spare" in done.stdout) == (True, True), done.stdout


def set_up(design, target, folder):
    """The folder in which FuseSoC would run the target's tools."""
    design.write_core(folder / "core")
    done = fusesoc(folder, target, design.top, "--setup")
    assert done.returncode == 0, done.stdout
    return folder / "build" / f"{design.top}_0" / target


def mapped_by_fusesocs_script(design, build):
    """The top module's cells. YoWASP's Yosys has no Tcl, so it gets the script's commands bare."""
    procedures = (build / "edalize_yosys_procs.tcl").read_text()
    lines = re.findall(r"(?m)^(?:read_verilog|source|synth_).*", procedures)
    script = re.sub("[{}]", "", "\n".join(lines)).replace("$top", design.top)
    netlist = f"{design.top}_0.json"
    tools.run_yosys(re.sub("(?m)^source", "script", script) + f"\nwrite_json {netlist}", build)
    cells = json.loads((build / netlist).read_text())["modules"][design.top]["cells"]
    return {cell["type"] for cell in cells.values()}


@pytest.mark.parametrize(("ports", "clock"), [("plain", "clk"), ("axi", "aclk")])
def test_vivados_project_constrains_the_designs_own_clock(ports, clock, tmp_path):
    build = set_up(Stream(life(), width=8, height=4, ports=ports), "synth_vivado", tmp_path)
    files = re.findall(r"read_xdc.*\{(.*)\}", (build / "life_stream_0.tcl").read_text())
    constraints = "".join((build / file).read_text() for file in files)
    assert re.findall(r"create_clock .*\[get_ports (\w+)\]", constraints) == [clock]


@pytest.mark.heavy
@pytest.mark.parametrize(
    ("target", "primitive", "keeps"),
    [("ice40", "SB_LUT4", True), ("gowin", "DFFRE", True), ("xilinx", "LUT6", False)],
)
def test_a_synthesis_target_keeps_lut4_modules_only_on_lut4s(target, primitive, keeps, tmp_path):
    design = Array(life(), width=4, height=4, fuse=True)
    kinds = mapped_by_fusesocs_script(design, set_up(design, f"synth_{target}", tmp_path))
    assert (primitive in kinds, any(kind.startswith("life_") for kind in kinds)) == (True, keeps)


@pytest.mark.heavy
def test_the_routing_target_times_axis_clock(tmp_path):
    design = Stream(life(), width=8, height=4, fuse=True, ports="axi")
    build = set_up(design, "route_ecp5", tmp_path)
    mapped_by_fusesocs_script(design, build)
    flags = re.search(r"nextpnr-ecp5 (.*)", (build / "Makefile").read_text())[1].split()
    printed = tools.run_tool("nextpnr-ecp5", flags, build)
    assert re.search(r"aclk.*MHz \(PASS at 100.00 MHz\)", printed)
