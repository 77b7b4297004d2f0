import json
import re
import subprocess
from types import SimpleNamespace

import pytest

from cnn_hdl import Frame
from cnn_hdl.designs.network_design import NetworkDesign
from cnn_hdl.emit.text import module_text
from cnn_hdl.interface.port_styles import PLAIN
from cnn_hdl.logic.module import Port
from cnn_hdl.synthesis import harness, synthesise
from cnn_hdl.synthesis.devices import DEVICES
from cnn_hdl.synthesis.mapping import map_verilog
from cnn_hdl.synthesis.placement import CONFIGURATION, NoRoomError, pack, place_and_route
from cnn_hdl.tools import run_tool
from cnn_model import ToolError
from support import life

heavy = pytest.mark.heavy


class Memory(NetworkDesign):
    """Four bits for each cell, in a RAM: its logic does not grow with the size."""

    architecture, generations_per_clock = "memory", 1.0
    read = "always @(posedge clk) q <= words[from];"

    def __init__(self, width, height):
        super().__init__(life(), width=width, height=height)

    def resized(self, width, height):
        return type(self)(width, height)

    def _ports(self):
        bits = (self.width * self.height - 1).bit_length()
        inputs = {"clk": 1, "to": bits, "from": bits, "d": 4}
        return [*(Port(n, "input", w) for n, w in inputs.items()), Port("q", "output", 4)]

    @property
    def verilog(self):
        return {f"{self.top}.v": self._text()}

    @property
    def _manifest(self):
        return SimpleNamespace(ports=self._ports(), port_style=PLAIN)

    _module = None

    def _text(self):
        body = f"(* no_rw_check *) reg [3:0] words [0:{self.width * self.height - 1}];\n"
        body += f"always @(posedge clk) words[to] <= d;\n{self.read}"
        return module_text(self.top, "", self._ports(), body, registers={"q"})


class LutRamAndAdder(Memory):
    read = "always @* q = ({4{words[from]}} + {to, d, from, to}) >> 12;"


class Parity(Memory):
    """More ports than a chip has pins, and no path but from port to port."""

    def _ports(self):
        return [Port("clk", "input", 1), Port("d", "input", 256), Port("q", "output", 1)]

    def _text(self):
        return module_text(self.top, "", self._ports(), "assign q = ^d;")


def test_the_command_counts_each_kept_module(dtcnn, tmp_path):
    result = dtcnn(
        "synth life --size 4x4 --boundary wrap --fuse --device ice40-hx8k --json -o kept"
    )
    keys = result.json
    assert (result.code, keys["fits"], keys["flip_flops"], keys["brams"]) == (0, True, 16, 0)
    assert keys["lut4"] == (tmp_path / "kept/netlist.v").read_text().count("SB_LUT4")
    assert 6 * 16 <= keys["lut4"] <= keys["logic_cells"] <= 7 * 16
    assert keys["cell_generations_per_second"] == pytest.approx(keys["fmax_mhz"] * 16e6)
    assert (keys["seed"], list(keys["tools"])) == (1, ["yosys", "nextpnr-ice40"])
    routed = json.loads((tmp_path / "kept/routed/nextpnr.json").read_text())
    placed = routed["utilization"]["ICESTORM_LC"]["used"]
    assert placed == keys["logic_cells"] + keys["harness_cells"]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--device hx8k", "one of ice40-hx8k"),
        ("--device ice40-up5k --speed-grade 8", "no speed grade"),
        ("--device ecp5-25k --speed-grade 9", "6, 7 or 8"),
        ("--device ecp5-25k --seed -1", "seed"),
        ("--device ecp5-25k --seed 2147483648", "seed"),
    ],
)
def test_refusals(dtcnn, flags, message):
    result = dtcnn("synth life --size 4x4", flags)
    assert (result.code, message in result.err) == (2, True)


def test_a_missing_report_is_an_error(tmp_path, monkeypatch):
    (tmp_path / "nextpnr.json").write_text('{"utilization": {"ICESTORM_LC": {"used": 1}}}')
    monkeypatch.setenv("NEXTPNR_ICE40", "true")
    with pytest.raises(ToolError, match="no usable report"):
        pack(DEVICES["ice40-hx8k"], tmp_path)


@heavy
def test_wide_ports_are_placed_whole_and_timed(tmp_path):
    result = synthesise(Parity(1, 1), "ice40-up5k", output=tmp_path)
    routed = json.loads((tmp_path / "routed/nextpnr.json").read_text())
    assert routed["utilization"]["ICESTORM_LC"]["used"] >= 256 + result.area.lut4 >= 256 + 85
    assert result.fmax_mhz < 80  # four LUTs deep; the harness alone is far quicker


@heavy
def test_ecp5_carries_and_lut_ram_count_as_luts(tmp_path):
    result = synthesise(LutRamAndAdder(4, 4), "ecp5-25k", speed_grade=8, output=tmp_path)
    netlist = (tmp_path / "netlist.v").read_text()
    assert [netlist.count(kind) for kind in ("CCU2C", "TRELLIS_DPR16X4", "LUT4")] == [8, 1, 0]
    assert (result.area.lut4, result.area.brams, result.speed_grade) == (8 * 2 + 6, 0, 8)
    assert result.area.logic_cells >= result.area.lut4
    assert result.fmax_mhz > 0


@heavy
def test_block_ram_routes_on_real_pins(tmp_path):
    result = synthesise(Memory(32, 32), "ice40-hx8k", output=tmp_path)
    assert (result.area.brams, result.area.flip_flops) == (1, 0)
    folder = tmp_path / "routed"
    (folder / "pins.pcf").write_text("set_io clk J3\nset_io serial_in B10\nset_io serial_out B12\n")
    place_and_route(DEVICES["ice40-hx8k"], folder, seed=1, target_mhz=12, pins="pins.pcf")
    run_tool("icepack", [CONFIGURATION, "design.bin"], folder)
    assert (folder / "design.bin").stat().st_size > 100_000


@heavy
def test_a_huge_array_is_judged_from_trials(dtcnn, tmp_path):
    result = dtcnn("synth life --size 256x256 --fuse --device ice40-up5k --json -o kept")
    assert (result.code, result.json["fits"], result.json["lut4"]) == (1, False, None)
    assert not (tmp_path / "kept/netlist.v").exists()
    width, height = result.json["size_that_fits"]
    assert 0.7 * 5280 < 6.5 * width * height < 5280


@heavy
def test_a_huge_memory_is_judged_from_its_declaration():
    result = synthesise(Memory(4096, 4096), "ice40-hx8k")
    assert (result.fits, result.area, "block RAMs" in result.reason) == (False, None, True)
    width, height = result.size_that_fits
    assert 16 * 4096 < 4 * width * height <= 32 * 4096


@heavy
def test_a_near_miss_is_measured():
    result = synthesise(Memory(256, 160), "ice40-hx8k", route=False)
    assert (result.area.brams, result.fmax_mhz) == (40, None)
    assert result.reason == "it needs 40 block RAMs, and the chip has 32"


def test_a_design_that_cannot_be_placed_is_no_failure_of_the_tool(tmp_path, monkeypatch):
    program = tmp_path / "nextpnr"
    program.write_text("#!/bin/sh\necho 'ERROR: Unable to find legal placement for all'; exit 1\n")
    program.chmod(0o755)
    monkeypatch.setenv("NEXTPNR_ICE40", str(program))
    with pytest.raises(NoRoomError):
        place_and_route(DEVICES["ice40-hx8k"], tmp_path, seed=1, target_mhz=12)


class Products(Memory):
    """Three signed multiplies, written as plainly as can be."""

    def _ports(self):
        return [Port("clk", "input", 1), Port("d", "input", 72), Port("q", "output", 72)]

    def _text(self):
        taps = (f"tap tap{n}(clk, d[{n}+:12], d[{n + 12}+:12], q[{n}+:24]);" for n in (0, 24, 48))
        return module_text(self.top, "", self._ports(), "\n".join(taps)) + (
            "module tap(input clk, input signed [11:0] a, b, output reg signed [23:0] product);\n"
            "always @(posedge clk) product <= a * b;\nendmodule\n"
        )


@heavy
@pytest.mark.parametrize("device", ["ice40-up5k", "ecp5-25k", "gw2a-18", "xc7a35t"])
def test_plain_multiplies_go_in_dsps(device):
    result = synthesise(Products(1, 1), device)
    in_luts = synthesise(Products(1, 1), device, route=False, dsps=False)
    assert (result.fits, result.dsps, in_luts.dsps) == (True, 3, 0)
    assert result.luts < 20 < 3 * 100 < in_luts.luts
    assert (result.fmax_mhz is None) == (device == "xc7a35t")
    assert bool(result.skipped) == (device != "ecp5-25k")


@heavy
def test_multiplies_past_the_chips_dsps_go_in_luts(tmp_path):
    design, family = Products(1, 1), DEVICES["ecp5-25k"].family
    for room, taken in ((3, 3), (2, 2), (0, 0)):
        used = map_verilog(design.verilog.values(), design.top, family, tmp_path, dsps=room)
        assert used.get("MULT18X18D", 0) == taken
        assert (used.get("LUT4", 0) > 100) == (taken < 3)


@heavy
def test_a_chip_without_dsps_multiplies_in_luts():
    result = synthesise(Products(1, 1), "ice40-hx8k", route=False)
    assert (result.fits, result.dsps) == (True, 0)


@heavy
def test_artix_gives_area_alone_and_frees_the_kept_luts(dtcnn, tmp_path):
    result = dtcnn("synth life --size 8x8 --boundary wrap --fuse --device xc7a35t -o kept")
    assert (result.code, "MHz" in result.out, "only Yosys's area" in result.out) == (0, False, True)
    sizes = re.findall(r"(?m)^ *LUT(\d) ", (tmp_path / "kept/netlist.v").read_text())
    assert f"LUT6 {len(sizes)} " in " ".join(result.out.split())
    assert "6" in sizes
    assert len(sizes) < 6.5 * 64  # as many as it takes of LUT4s


@heavy
@pytest.mark.parametrize(("device", "arch"), [("ice40-hx8k", "frame"), ("gw2a-18", "stream")])
def test_axi_ports_are_routed_on_the_harnesss_clock(device, arch, dtcnn, tmp_path):
    command = f"synth edge --size 16x8 --arch {arch} --ports axi --device {device} --json -o kept"
    keys = dtcnn(command).json
    routed = json.loads((tmp_path / "kept/routed/nextpnr.json").read_text())
    (clock,) = routed["fmax"].values()
    assert keys["fmax_mhz"] == pytest.approx(clock["achieved"], abs=0.01)


@pytest.mark.parametrize(
    ("ports", "clock", "reset"), [("plain", "clk", "rst"), ("axi", "aclk", "aresetn")]
)
def test_the_harness_gives_the_clock_its_pin_and_drives_the_reset(
    ports, clock, reset, tmp_path, monkeypatch
):
    monkeypatch.setattr(harness, "run_yosys", lambda *_: None)
    design = Frame(life(), width=4, height=4, ports=ports)
    (tmp_path / "netlist.v").write_text("".join(design.verilog.values()))
    folder = tmp_path / "routed"
    harness.write_harnessed(design, tmp_path / "netlist.v", DEVICES["ecp5-25k"], folder)
    text = (folder / "dtcnn_harness.v").read_text()
    assert re.search(rf"\.{clock} *\(clk\)", text) and re.search(rf"\.{reset} *\(inputs\[", text)
    command = ["iverilog", "-Wportbind", "-s", "dtcnn_harness", *folder.glob("*.v")]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")


class Gate(Memory):
    """Its only path goes through a LUT2, as does each of the harness's."""

    def _ports(self):
        return [Port("clk", "input", 1), Port("d", "input", 2), Port("q", "output", 1)]

    def _text(self):
        return module_text(self.top, "", self._ports(), "assign q = d[0] & d[1];")


@heavy
def test_paths_through_gowins_small_luts_are_timed(tmp_path):
    synthesise(Gate(1, 1), "gw2a-18", output=tmp_path)
    assert "LUT2" in (tmp_path / "netlist.v").read_text()
    routed = json.loads((tmp_path / "routed/nextpnr.json").read_text())
    path = next(each["path"] for each in routed["critical_paths"] if each["from"] == each["to"])
    assert [step["type"] for step in path].count("logic") == 2
