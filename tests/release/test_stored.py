"""What users stored with release 1c56b39 still opens whole."""

import json
import re
import shutil
from pathlib import Path

import numpy as np
import pytest

from cnn_model import load_template, read_board
from release_interface import key_paths
from support import DATA, count_neighbours, edit, random_cells, run_tool

RELEASE = DATA / "release"
DESIGNS = ["array", "fused", "stream", "frame"]


@pytest.fixture
def stored(dtcnn, monkeypatch):
    """Go into a copy of a stored design, and give its manifest."""

    def enter(design):
        shutil.copytree(RELEASE / "designs" / design, design, copy_function=shutil.copyfile)
        monkeypatch.chdir(design)
        return json.loads(Path("manifest.json").read_text())

    return enter


@pytest.mark.parametrize("design", DESIGNS)
def test_a_design_verifies_against_its_own_template(dtcnn, stored, design):
    template = f"{stored(design)['top']}.toml"
    pixels = "--pixels grey8" if design == "stream" else ""
    result = dtcnn("verify", template, "--random 0.4 --generations 1 --rtl . --json", pixels)
    assert (result.code, result.json["match"]) == (0, True)
    assert "was made with" not in result.err


def test_the_stored_verilog_is_what_is_verified(dtcnn, stored):
    stored("fused")
    assert dtcnn("verify B2/S --boundary wrap --random 0.4 --generations 2 --rtl .").code == 1


@pytest.mark.parametrize("design", ["array", "fused"])
def test_an_array_proves(dtcnn, stored, design):
    stored(design)
    result = dtcnn("prove life_array.toml --rtl . --json")
    assert (result.code, result.json["proved"], result.json["cells"]) == (0, True, 16)


@pytest.mark.parametrize("design", DESIGNS)
def test_the_command_in_its_header_remakes_it_with_the_same_ports_and_keys(dtcnn, stored, design):
    then = stored(design)
    command = re.search(r"dtcnn (generate .*)", Path(f"{then['top']}.v").read_text())[1]
    assert dtcnn(command).code == 0
    now = json.loads(Path("manifest.json").read_text())
    assert key_paths(now) >= key_paths(then)
    for key in ("top", "width", "height", "boundary", "steps_per_clock", "encodings"):
        assert now[key] == then[key]
    assert ports_of(now) >= ports_of(then)
    run_tool("iverilog", "-o", "a.out", "-s", then["top"], *map(str, Path().glob("*.v")))


def ports_of(manifest):
    return {(port["name"], port["direction"], port["width"]) for port in manifest["ports"]}


@pytest.mark.parametrize("name", ["life", "halftone", "gradient", "recall"])
def test_a_template_gives_the_same_result(dtcnn, name):
    folder = RELEASE / "templates"
    assert load_template(folder / f"{name}.toml").name == name
    second = ["--initial", folder / "life.npy"] if name == "recall" else []
    dtcnn("run", folder / f"{name}.toml", "--random 0.4 --size 7x5 --steps 4 -o y.npy", *second)
    assert np.array_equal(np.load("y.npy"), np.load(folder / f"{name}.npy"))


@pytest.mark.parametrize("kind", ["rle", "cells", "csv", "npy", "png", "bmp", "tif", "pgm", "pbm"])
def test_a_board_reads_whole(kind):
    size = (7, 5) if kind == "cells" else None  # plaintext keeps none
    board = read_board(RELEASE / "boards" / f"life.{kind}", size=size)
    assert np.array_equal(board.alive, count_neighbours(random_cells(7, 5), boundary="wrap"))
    assert board.is_binary
    if kind == "rle":
        assert (board.rule, board.boundary) == ("B3/S23", "wrap")


def test_a_study_goes_on_from_its_stored_runs(dtcnn, monkeypatch):
    shutil.copytree(RELEASE / "study", "study")
    runs = sorted(Path("study/runs").iterdir())
    first = json.loads(runs[0].read_text())
    monkeypatch.setattr(np, "__version__", first["numpy"])  # a run belongs to its NumPy
    command = "study life --size 6x5 --random 0.4 --generations 4 --runs 2 --workers 1 -o study"
    assert dtcnn(command).code == 0
    assert sorted(Path("study/runs").iterdir()) == runs
    table = "study/populations.csv"
    assert Path(table).read_text() == (RELEASE / table).read_text()

    # A count that no run would give shows that the file is read.
    edit(runs[0], f'"population":[{first["population"][0]},', '"population":[30,')
    assert 30 in [run["population"][0] for run in dtcnn(command, "--json").json["runs"]]
