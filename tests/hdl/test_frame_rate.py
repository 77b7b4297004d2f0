"""`synth --fps` and `--search`. The rates come from a simulator, and the choice from trying all."""

import re
from functools import cache
from itertools import pairwise, product

import pytest

from cnn_hdl import Frame, Stream, find_design, synthesise
from cnn_hdl.synthesis import Area, fit, job
from cnn_hdl.synthesis.frames import FrameWork
from cnn_model import Network, load_program, load_template
from support import life, run_tool

# A source that is always valid, a sink that is always ready, and software that orders a run and a
# send during each load. It prints the clock at which each result starts.
BENCH = """
module bench;
  reg clk = 0, rst = 1, write = 0, has_steps = 0;
  integer now = 0, beat = 0, frames = 0;
  wire ready, valid, first, written;
  always #1 clk = !clk;
  always @(posedge clk) begin
    now <= now + 1;
    rst <= now < 4;
    if (ready && !rst) beat <= (beat + 1) % {beats};
    if (now == 6 && {steps} || ready && beat == {beats} * 3 / 4) write <= 1;
    if (write && written) {{write, has_steps}} <= 2'b01;
    if (valid && first && !rst) begin $display("%0d", now); frames <= frames + 1; end
    if (frames == 4 || now == 100000) $finish;
  end
  wire is_command = has_steps || !{steps};
  {top} dut(.clk(clk), .rst(rst), .s_axis_tvalid(!rst), .s_axis_tready(ready), .s_axis_tdata(0),
    .s_axis_tuser(beat == 0), .s_axis_tlast((beat + 1) % {line} == 0), {registers}
    .m_axis_tvalid(valid), .m_axis_tready(1'b1), .m_axis_tuser(first));
endmodule
"""
REGISTERS = """.s_axil_awvalid(write), .s_axil_wvalid(write), .s_axil_wready(written),
    .s_axil_awaddr(is_command ? 0 : 8), .s_axil_wdata(is_command ? 5 : {steps}),
    .s_axil_wstrb(4'hf), .s_axil_bready(1'b1), .s_axil_arvalid(1'b0), .s_axil_rready(1'b1),"""


def network(name):
    return Network(load_template(name))


def simulated_period(design, steps, folder):
    line = -(-design.width // design.manifest["video"]["lanes"])
    registers = REGISTERS.format(steps=steps) if design.architecture == "frame" else ""
    sizes = {"line": line, "beats": line * design.height, "steps": steps}
    (folder / "bench.v").write_text(BENCH.format(top=design.top, registers=registers, **sizes))
    run_tool("iverilog", "bench.v", *design.write(folder / "rtl"), cwd=folder)
    starts = map(int, re.findall(r"(?m)^\d+$", run_tool("vvp", "a.out", cwd=folder)))
    (period,) = {later - earlier for earlier, later in pairwise(starts)}
    return period


@pytest.mark.parametrize("options", [{}, {"lanes": 5, "stages": 3}])
def test_a_streams_frame_takes_the_clocks_that_are_claimed(options, tmp_path):
    design = Stream(network("diffuse"), width=24, height=10, **options)
    claimed = FrameWork.of(design).clocks(design)
    assert claimed == simulated_period(design, 0, tmp_path)


@pytest.mark.parametrize(
    ("subject", "options", "steps", "register"),
    [
        (network("diffuse"), {"stages": 2, "lanes": 2}, 5, 5),
        (life(boundary="wrap"), {"stages": 2, "lanes": 24, "fuse": True}, 6, 3),
        (load_program("outline"), {"lanes": 3}, None, 0),
    ],
)
def test_an_engine_is_no_slower_than_claimed(subject, options, steps, register, tmp_path):
    design = Frame(subject, width=24, height=40, **options)
    claimed = FrameWork.of(design, steps).clocks(design)
    assert claimed - 32 <= simulated_period(design, register, tmp_path) <= claimed


@pytest.fixture
def tools(monkeypatch):
    """In place of Yosys and nextpnr: area grows with lanes and stages, and the clock falls."""
    mapped = {}

    def measure_area(design, chip, folder):
        folder.mkdir(parents=True, exist_ok=True)
        mapped[folder] = design
        cells = 300 + 50 * design.lanes + 170 * design.lanes * design.stages + 90 * design.stages
        return Area(cells, 0, cells, 0, cells, 0)

    def place_and_route(chip, folder, **_):
        design = mapped[folder.parent]
        return 100 - design.lanes - design.stages

    monkeypatch.setattr(job, "measure_area", measure_area)
    monkeypatch.setattr(job, "place_and_route", place_and_route)
    monkeypatch.setattr(job, "write_harnessed", lambda *_: None)
    monkeypatch.setattr(job, "tool_version", lambda _: "0")
    monkeypatch.setattr(job.Job, "size_that_fits", lambda _: None)
    monkeypatch.setattr(fit.Fit, "hopeless", lambda _: None)
    return mapped


HD = "synth edge --size 1920x1080 --arch stream --device ecp5-25k"


def test_a_rate_that_is_missed_exits_1(dtcnn, tools):
    """1080p60 takes 148.5 MHz, so 98 MHz gives 39.6 frames a second."""
    met, missed = dtcnn(HD, "--fps 39.5"), dtcnn(HD, "--fps 39.7")
    assert (met.code, met.out.split()[0]) == (0, "PASS")
    assert (missed.code, missed.out.split()[0]) == (1, "FAIL")
    keys = dtcnn(HD, "--fps 60 --json").json
    assert (keys["ok"], keys["fits"], keys["required_mhz"]) == (False, True, 148.5)
    keys = dtcnn(HD, "--raster 1920x1080 --json").json
    assert keys["frames_per_second"] == pytest.approx(98e6 / (1920 * 1080), rel=0.002)


@cache
def make(**shape):
    return Frame(network("diffuse"), width=48, height=48, **shape)


@pytest.mark.parametrize("fps", [2000, 6000, 11000, 40000])
def test_the_search_agrees_with_trying_every_design(fps, tools):
    how, lanes, stages = {"fps": fps, "steps": 12}, [1, 2, 4, 8], [1, 2, 4, 12]
    found = find_design(make, "ice40-hx8k", lanes=lanes, stages=stages, **how)
    every = [
        synthesise(make(lanes=width, stages=depth), "ice40-hx8k", **how)
        for width, depth in product(lanes, stages)
    ]
    smallest = min((each.area.logic_cells for each in every if each.ok), default=None)
    assert (found.best and found.best.synthesis.area.logic_cells) == smallest
    assert len(found.candidates) < len(every)


@pytest.mark.parametrize(("arch", "fps"), [("stream --stages 3", 35000), ("frame --steps 6", 7000)])
def test_the_search_keeps_the_other_options(arch, fps, dtcnn, tools):
    flags = "--pixels grey8 --ports axi --name mine --boundary zero-flux --signal-frac 9"
    command = f"synth diffuse --size 64x48 --device ecp5-25k --arch {arch} {flags}"
    assert dtcnn(command, f"--fps {fps} --search").code == 0
    searched = list(tools.values())
    assert any(design.lanes > 1 for design in searched)
    for design in searched:
        dtcnn(command, f"--lanes {design.lanes} --stages {design.stages} --no-route")
        assert design.verilog == list(tools.values())[-1].verilog
        assert design.stages == 3 or "frame" in arch


def test_the_search_shows_a_table_and_names_the_flags(dtcnn, tools):
    result = dtcnn(HD, "--fps 45 --search")
    rows = re.findall(r"(?m)^ +(\d+) .*  ([a-z ]+)$", result.out)
    assert (result.code, rows) == (0, [("1", "too slow"), ("2", "the smallest")])
    assert "--lanes 2 --stages 1" in result.out
    keys = dtcnn(HD, "--fps 45 --search --json").json
    assert (keys["lanes"], [each["ok"] for each in keys["candidates"]]) == (2, [False, True])


@pytest.mark.parametrize("flags", ["--fps 60 --lanes 1", "--fps 1e9"])
def test_a_search_that_finds_nothing_exits_1(flags, dtcnn, tools):
    result = dtcnn(HD, "--search", flags)
    assert (result.code, "FAIL no design" in result.out) == (1, True)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("life --fps 60", "an array has no frames"),
        ("life --fps 60 --search", "an array has no frames"),
        ("edge --arch stream --fps 0", "above 0"),
        ("edge --arch stream --fps nan", "above 0"),
        ("edge --arch stream --search", "give --fps"),
        ("edge --arch stream --fps 60 --no-route", "no clock figure"),
        ("edge --arch stream --fps 60 --search --no-route", "--no-route"),
        ("edge --arch stream --fps 60 --device xc7a35t", "no clock figure"),
        ("edge --arch stream --fps 60 --search --device xc7a35t", "no clock figure"),
        ("edge --arch stream --raster 9x7", "at least 8x8"),
        ("edge --arch frame --raster 9x9", "only a stream"),
        ("edge --arch frame --rounds 2", "for a program"),
        ("fill-holes --arch frame --fps 60", "needs --steps"),
        ("skeleton --fps 60", "needs --rounds"),
        ("skeleton --steps 3", "sets its own steps"),
    ],
)
def test_refusals(dtcnn, flags, message):
    result = dtcnn("synth --size 8x8 --device ecp5-25k", flags)
    assert (result.code, message in result.err) == (2, True), result.err


@pytest.mark.heavy
def test_a_search_with_the_real_tools(dtcnn, tmp_path):
    """One lane would need 297 MHz, which is far beyond this chip."""
    command = "synth edge --size 1920x1080 --arch stream --device ice40-hx8k --fps 120"
    keys = dtcnn(command, "--search --json -o kept").json
    assert keys["ok"] and keys["lanes"] * keys["fmax_mhz"] * 1e6 > 2200 * 1125 * 120
    assert keys["luts"] == (tmp_path / "kept/netlist.v").read_text().count("SB_LUT4")
