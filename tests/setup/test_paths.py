"""No name of a folder, and no setting for temporary files, reaches a tool that misreads it."""

import json
import tempfile
from pathlib import Path

import pytest

from cnn_hdl.tools import run_yosys
from support import edit

AWKWARD = "a $HOME $(b) `c` \"d' é日本\\"
VERIFY = "verify life --random 0.4 --size 4x3 --steps 2"
SIMULATORS = ["icarus", pytest.param("verilator", marks=pytest.mark.heavy)]


@pytest.fixture(autouse=True)
def forget_the_temporary_folder(monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", None)


@pytest.mark.parametrize(
    "settings",
    [{"TMP": "/no/such/folder"}, {"TMP": "relative", "TEMP": "relative"}, {"TMPDIR": "."}],
    ids=str,
)
def test_odd_settings_for_temporary_files(dtcnn, monkeypatch, settings):
    Path("relative").mkdir()
    monkeypatch.delenv("TMPDIR", raising=False)
    for variable, value in settings.items():
        monkeypatch.setenv(variable, value)
    assert dtcnn(VERIFY).code == 0
    assert [path.name for path in Path().rglob("*")] == ["relative"]


@pytest.mark.parametrize("simulator", SIMULATORS)
def test_awkward_names_everywhere(dtcnn, tmp_path, monkeypatch, simulator):
    scratch, rtl = tmp_path / AWKWARD, Path(f"rtl {AWKWARD}")
    scratch.mkdir()
    monkeypatch.setenv("TMPDIR", str(scratch))
    dtcnn("generate life --size 4x3 -o", rtl)
    top = rtl / f"{AWKWARD}.v"
    (rtl / "life_array.v").rename(rtl / "included.vh")
    top.write_text('`include "included.vh"\n')
    edit(rtl / "manifest.json", '"life_array.v"', json.dumps(top.name))
    result = dtcnn(VERIFY, "--sim", simulator, "--rtl", rtl, "--waves")
    assert result.code == 0, result.err
    (waves,) = Path().glob("*.fst")
    assert waves.stat().st_size > 500
    assert list(scratch.iterdir()) == []


def test_yosys_reaches_abc_from_an_awkward_folder(tmp_path, monkeypatch):
    folder = tmp_path / AWKWARD
    folder.mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    (folder / "a.v").write_text("module a(input [2:0] x, output y); assign y = ^x; endmodule")
    assert "$lut" in run_yosys("read_verilog a.v; techmap; abc -lut 4; stat", folder)
    assert sorted(path.name for path in folder.iterdir()) == ["a.v", "script.ys", "yosys.log"]
