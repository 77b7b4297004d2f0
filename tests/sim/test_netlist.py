import json
from pathlib import Path

import pytest

from cnn_hdl import Array
from cnn_hdl.synthesis import synthesise
from cnn_sim.runner.netlist import netlist_sources
from support import edit, life

VERIFY = "verify life --random 0.4 --seed 1 --boundary wrap --generations 3 --json"


def test_the_netlist_matches_at_its_ports(dtcnn):
    result = dtcnn(VERIFY, "--size 4x3 --fuse --netlist")
    assert (result.code, result.json["match"], result.json["compared_at"]) == (0, True, "ports")


@pytest.mark.heavy
def test_a_fault_that_only_synthesis_sees(dtcnn):
    """It lies in a file whose name would be two commands in a Yosys script."""
    dtcnn("generate life --size 4x3 --boundary wrap -o rtl")
    top, manifest = Path("rtl/life_array.v"), Path("rtl/manifest.json")
    edit(top, "y_bit0[0][col]", "y_bit0[0][col]\n`ifdef SYNTHESIS\n^ 1'b1\n`endif\n")
    edit(manifest, json.dumps(top.name), '"top; level.v"')
    top.rename("rtl/top; level.v")
    assert dtcnn(VERIFY, "--rtl rtl").code == 0
    result = dtcnn(VERIFY, "--rtl rtl --netlist")
    assert (result.code, result.json["match"]) == (1, False)


@pytest.mark.heavy
def test_it_is_the_netlist_that_synth_counts(tmp_path):
    design = Array(life(), width=3, height=3)
    result = synthesise(design, "ice40-up5k", route=False, output=tmp_path / "counted")
    assert (result.fits, result.fmax_mhz, result.cell_generations_per_second) == (True, None, None)
    *_, simulated = netlist_sources(design.write(tmp_path / "rtl"), design.top, tmp_path / "sim")
    assert simulated.read_text() == (tmp_path / "counted/netlist.v").read_text()
