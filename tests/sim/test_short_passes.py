"""A frame engine of many stages has them in groups, and a short pass enters at a later one."""

from itertools import accumulate

import numpy as np
import pytest

from cnn_hdl import Frame
from cnn_hdl.chain.layout import Layout
from cnn_hdl.interface.manifest import FrameManifest
from cnn_model import Network, load_template
from cnn_sim import verify
from plain_bench import failure, passes
from support import count_neighbours, edit, life, random_cells, run_tool


def parity(boundary, **shape):
    """Unlike Life on a small board, this rule never settles, so a step too few always shows."""
    network = Network(load_template("B1357/S02468"), boundary=boundary)
    return Frame(network, height=5, stages=5, **shape)


DESIGNS = {
    "a torus with spare lanes": lambda: parity("wrap", width=7, lanes=4, fuse=True),
    "a border": lambda: parity("dead", width=6, lanes=3, fuse=True),
    "two steps": lambda: parity("dead", width=3, lanes=3),
    "resizable": lambda: parity("wrap", width=7, fuse=True, resizable=True),
}


@pytest.fixture
def in_twos(monkeypatch):
    """Only designs that are slow to simulate would have groups by themselves."""
    monkeypatch.setattr(Layout, "group", 2)


@pytest.mark.parametrize("name", DESIGNS)
def test_a_pass_of_every_length(name, tmp_path, monkeypatch, in_twos):
    def every_length(manifest):
        return list(accumulate(n * manifest.steps_per_clock for n in range(manifest.stages + 1)))

    monkeypatch.setattr(FrameManifest, "sample_steps", every_length)
    write_with_bench(DESIGNS[name](), tmp_path)
    passes(tmp_path)


@pytest.mark.parametrize("entry", [0, 1])
def test_the_bench_of_a_core_tries_each_entry(entry, tmp_path, in_twos):
    write_with_bench(design := DESIGNS["a border"](), tmp_path)
    edit(tmp_path / f"{design.top}.v", f"enters[{entry}] ?", "1'b0 ?")
    assert "FAIL" in failure(tmp_path)


def write_with_bench(design, folder):
    design.write_core(folder)
    for file in (folder / "bench").iterdir():
        file.rename(folder / file.name)


def test_only_the_last_group_has_a_bypass_for_each_stage():
    design = Frame(life(), width=64, height=4, stages=14, lanes=64, fuse=True)
    top = design.verilog["life_frame.v"]
    assert (top.count(".bypass(1'd0)"), top.count("enters[")) == (9, 2)
    assert (design.manifest["group"], design.manifest["format"]) == (5, 3)


@pytest.mark.parametrize("generations", [8, pytest.param(7, marks=pytest.mark.heavy)])
def test_the_taps_show_every_step(generations, in_twos):
    cells = random_cells(11, 7)
    design = Frame(life(boundary="wrap"), width=11, height=7, stages=5, lanes=11, fuse=True)
    report = verify(design, cells, generations=generations)
    boards = [count_neighbours(cells, n, "wrap") for n in range(generations + 1)]
    assert (report.compared_at, report.population) == ("taps", [each.sum() for each in boards])
    assert np.array_equal(report.board.alive, boards[-1])


@pytest.mark.heavy
@pytest.mark.parametrize("name", DESIGNS)
def test_clean_under_verilator(name, tmp_path, in_twos):
    files = DESIGNS[name]().write(tmp_path)
    run_tool("verilator", "--lint-only", "-Wall", "--default-language", "1364-2005", *files)
