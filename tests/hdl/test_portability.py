"""A core among the user's own files, and in other makers' tools."""

import re
import subprocess

import pytest

from cnn_hdl import Array, Frame, Stream
from cnn_hdl.synthesis.devices import DEVICES
from cnn_hdl.synthesis.mapping import map_verilog
from support import life

TIMESCALE = "`timescale 1ns / 1ps\n"


def core_and_users_module(kind, folder, preamble):
    design = kind(life(), width=8, height=4, fuse=True)
    ports = design.manifest["ports"]
    declared = ", ".join(f"{p['direction']} [{p['width'] - 1}:0] {p['name']}" for p in ports)
    pins = ", ".join(port["name"] for port in ports)
    mine = folder / "mine.v"
    mine.write_text(f"{preamble}module mine({declared});\n{design.top} core({pins});\nendmodule\n")
    return design.write(folder / "core"), mine


@pytest.mark.parametrize("preamble", ["", TIMESCALE])
@pytest.mark.parametrize("kind", [Array, Stream, Frame])
@pytest.mark.parametrize(
    "tool", ["iverilog -g2005", pytest.param("verilator --lint-only", marks=pytest.mark.heavy)]
)
def test_any_timescale_or_none_in_either_order(tool, kind, preamble, tmp_path):
    core, mine = core_and_users_module(kind, tmp_path, preamble)
    for files in ([*core, mine], [mine, *core]):
        done = subprocess.run([*tool.split(), *files], cwd=tmp_path, capture_output=True, text=True)
        assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.heavy
def test_the_users_own_modules_still_get_the_warning(tmp_path):
    core, mine = core_and_users_module(Array, tmp_path, TIMESCALE)
    other = tmp_path / "other.v"
    other.write_text("module other;\nendmodule\n")
    command = "verilator", "--lint-only", *core, other, mine
    printed = subprocess.run(command, capture_output=True, text=True).stderr
    assert re.findall(r"TIMESCALEMOD: \S*?(\w+\.v)", printed) == ["other.v"]


def test_attributes_are_spelt_for_yosys_vivado_and_quartus():
    verilog = "".join(Stream(life(), width=64, height=4, fuse=True).verilog.values())
    assert set(re.findall(r"\(\* (.*) \*\)", verilog)) == {
        'keep_hierarchy = "yes"',
        'no_rw_check, ramstyle = "no_rw_check"',
    }


@pytest.mark.heavy
@pytest.mark.parametrize("device", ["ice40-hx8k", "ecp5-25k"])
def test_yosys_makes_the_same_of_its_own_spellings(device, tmp_path):
    design = Stream(life(), width=600, height=4, fuse=True)
    sources = list(design.verilog.values())
    bare = [re.sub(r' = "yes"|, ramstyle = "no_rw_check"', "", text) for text in sources]
    ours, its_own = (
        map_verilog(texts, design.top, DEVICES[device].family, tmp_path)
        for texts in (sources, bare)
    )
    assert ours == its_own
