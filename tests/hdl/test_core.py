"""A generated core drops into another project."""

import os
import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
import yaml

from cnn_hdl import Array, Frame, Stream
from cnn_model import Network, load_template
from support import edit, life, run_tool


def fusesoc(folder, target, core):
    """With none of the user's own libraries, settings or caches."""
    homes = {f"XDG_{kind}_HOME": str(folder) for kind in ("CACHE", "CONFIG", "DATA")}
    return subprocess.run(
        [sys.executable, "-m", "fusesoc.main", "--cores-root=.", "run", f"--target={target}", core],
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
    edit(tmp_path / "core" / "life_band.v", "out = 1", "out = 0")
    done = fusesoc(tmp_path, "sim", design.top)
    assert (done.returncode != 0, "FAIL at step" in done.stdout) == (True, True), done.stdout


@pytest.mark.heavy
def test_fusesocs_lint_fails_on_a_warning(tmp_path):
    Array(life(), width=3, height=3).write_core(tmp_path / "core")
    edit(tmp_path / "core" / "life_array.v", "endmodule", "wire spare;\nendmodule")
    done = fusesoc(tmp_path, "lint", "life_array")
    assert (done.returncode != 0, "spare" in done.stdout) == (True, True), done.stdout
