import re
from dataclasses import replace
from pathlib import Path

import pytest

from cnn_hdl import Array, Frame
from cnn_hdl.devboard.catalogue import BOARDS
from cnn_hdl.devboard.top import board_top
from cnn_hdl.emit.verilog import verilog_files
from cnn_model import Network, load_program, load_template
from support import life, run_tool

heavy = pytest.mark.heavy
BUILD = "build life --size 6x6 --boundary wrap --fuse -o out"


def lint(design, board, folder):
    files = verilog_files(board_top(design, BOARDS[board]))
    for file, text in files.items():
        (folder / file).write_text(text)
    run_tool(
        "verilator", "--lint-only", "-Wall", "--default-language", "1364-2005", *files, cwd=folder
    )


@heavy
@pytest.mark.parametrize(
    ("name", "size", "fuse", "board"),
    [
        ("life", (8, 8), True, "icebreaker"),
        ("life", (5, 3), False, "ulx3s-85f"),
        ("life", (1, 1), True, "icebreaker"),
        ("recall", (33, 2), False, "icebreaker"),
        ("grey-edge", (3, 4), False, "ulx3s-85f"),
    ],
)
def test_clean_under_verilator(name, size, fuse, board, tmp_path):
    design = Array(Network(load_template(name)), width=size[0], height=size[1], fuse=fuse)
    lint(design, board, tmp_path)


@heavy
@pytest.mark.parametrize(
    ("subject", "options"),
    [
        (life, {"fuse": True, "lanes": 8, "pixels": "bit"}),
        (life, {"resizable": True}),
        (lambda: load_program("hysteresis"), {}),
        (lambda: load_program("skeleton"), {"programmable": True}),
    ],
)
def test_an_engine_is_clean_under_verilator(subject, options, tmp_path):
    lint(Frame(subject(), width=16, height=5, **options), "ulx3s-85f", tmp_path)


def test_the_same_bytes_every_time():
    first, second = (
        board_top(Array(life(), width=3, height=2), BOARDS["icebreaker"]) for _ in "12"
    )
    assert verilog_files(first) == verilog_files(second)


@heavy
@pytest.mark.parametrize(
    ("board", "mhz", "loader", "preamble", "pins"),
    [
        ("icebreaker", 12, "ice40_generic", "7eaa997e", {"clk": "35", "rx": "6", "tx": "9"}),
        ("ulx3s-85f", 25, "ulx3s", "ffffbdb3", {"clk": "G2", "rx": "M1", "tx": "L4"}),
    ],
)
def test_a_bitstream_meets_timing(board, mhz, loader, preamble, pins, dtcnn):
    result = dtcnn(BUILD, f"--board {board} --json")
    keys = result.json
    assert (result.code, keys["ok"], keys["clock_mhz"]) == (0, True, mhz)
    assert keys["fmax_mhz"] > mhz
    assert f"PASS at {mhz}.00 MHz" in Path("out/nextpnr.log").read_text()
    assert bytes.fromhex(preamble) in Path(keys["bitstream"]).read_bytes()[:100]
    assert keys["load_command"] == f"openFPGALoader -b {loader} {keys['bitstream']}"
    constraints = next(Path("out").glob("*.[pl][cp]f")).read_text()
    assert all(
        re.search(rf"\b{port}\W+(SITE\W+)?{pin}\b", constraints) for port, pin in pins.items()
    )


@heavy
def test_a_frame_engine_meets_timing(dtcnn):
    result = dtcnn("build life --size 16x16 --arch frame --fuse --board icebreaker -o out --json")
    assert (result.code, result.json["top"]) == (0, "life_frame_board")
    assert "PASS at 12.00 MHz" in Path("out/nextpnr.log").read_text()
    assert Path("out/manifest.json").exists()


@heavy
def test_a_clock_that_is_missed(dtcnn, monkeypatch):
    monkeypatch.setitem(BOARDS, "icebreaker", replace(BOARDS["icebreaker"], clock_mhz=400))
    result = dtcnn("build life --size 2x2 --fuse --board icebreaker -o out")
    assert (result.code, "the board's clock is 400" in result.out) == (1, True)
    assert not Path("out").exists()


@heavy
@pytest.mark.parametrize("size", ["2x2", "8x8"])
def test_a_design_that_does_not_fit(size, dtcnn, monkeypatch):
    """On a tiny chip, the link alone is too much, and a larger array need not be mapped."""
    board = BOARDS["icebreaker"]
    tiny = replace(board, device=replace(board.device, logic_cells=100))
    monkeypatch.setitem(BOARDS, "icebreaker", tiny)
    result = dtcnn(f"build life --size {size} --fuse --board icebreaker -o out --json")
    assert (result.code, result.json["ok"], result.json["bitstream"]) == (1, False, None)
    assert "the chip has 100" in result.json["reason"]
    assert (result.json["logic_cells"] is None) == (size == "8x8")
    assert not Path("out").exists()


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--board arty", "icebreaker, ulx3s-85f, ulx3s-85f-v316, not 'arty'"),
        ("--board icebreaker --arch frame --ports axi", "drop --ports"),
        ("--board icebreaker --arch stream --boundary dead", "--arch stream has no serial link"),
        ("--board icebreaker --seed -1", "the seed"),
        ("--board icebreaker -o taken", "must be a folder"),
    ],
)
def test_bad_input(flags, message, dtcnn):
    Path("taken").touch()
    result = dtcnn(BUILD, flags)
    assert (result.code, message in result.err) == (2, True)
    assert not Path("out").exists()


@pytest.mark.parametrize(("board", "pin"), [("ulx3s-85f", "L2"), ("ulx3s-85f-v316", "F1")])
def test_each_revision_of_the_ulx3s_has_its_own_pin(board, pin):
    _, text = BOARDS[board].constraints
    assert f'LOCATE COMP "wifi_gpio0" SITE "{pin}";' in text
    assert text.count("LOCATE") == 4
