"""The plain Verilog bench fails a design that breaks the protocol at its ports."""

import pytest

from cnn_hdl import Frame, Stream
from plain_bench import failure, passes
from support import edit, life, random_cells
from wrapping import wrap


def written(kind, folder, width=8, height=4, lanes=4):
    design = kind(life(), width=width, height=height, stages=2, lanes=lanes, fuse=True)
    design.write_vectors(folder, random_cells(width, height), generations=2)
    return design


def misread(address, value):
    return {"s_axil_rdata": f"read_at == {address} ? {value} : core_s_axil_rdata"}


def miswritten(address, value):
    return {"s_axil_wdata": f"s_axil_awaddr == {address} ? {value} : s_axil_wdata"}


REGISTER_FAULTS = {
    "a write ignores wvalid": ({"s_axil_wvalid": "1"}, {}, "without both"),
    "a write ignores awvalid": ({"s_axil_awvalid": "1"}, {}, "without both"),
    "bvalid ignores bready": ({"s_axil_bready": "1"}, {}, "bvalid fell"),
    "rvalid ignores rready": ({"s_axil_rready": "1"}, {}, "rvalid fell"),
    "wstrb is ignored": ({"s_axil_wstrb": "15"}, {}, "register STEPS"),
    "CONTROL ignores wstrb": (
        {"s_axil_wstrb": "s_axil_awaddr == 0 ? 15 : s_axil_wstrb"},
        {},
        "none was due",
    ),
    "bresp is SLVERR": ({}, {"s_axil_bresp": "2"}, "bresp is not OKAY"),
    "rresp is SLVERR": ({}, {"s_axil_rresp": "2"}, "rresp is not OKAY"),
    "arready is tied high": ({}, {"s_axil_arready": "1"}, "in a reset"),
    "arready is high after a reset": ({}, {"s_axil_arready": "!rst"}, "hangs"),
    "bvalid waits for bready": (
        {},
        {"s_axil_bvalid": "core_s_axil_bvalid && s_axil_bready"},
        "hangs",
    ),
    "rdata needs rready": (
        {},
        {"s_axil_rdata": "s_axil_rready ? core_s_axil_rdata : 0"},
        "rdata changed",
    ),
    "a bit of STEPS is stuck": (miswritten(8, "s_axil_wdata & ~(1 << 29)"), {}, "register STEPS"),
    "an address bit is ignored": ({"s_axil_awaddr": "s_axil_awaddr & 15"}, {}, "none was due"),
    "only 8 bits of STEPS are used": (
        miswritten(8, "s_axil_wdata[7:0]"),
        misread(8, "steps"),
        "ended before it was stopped",
    ),
    "a run of 256 steps or a few more ends early": (
        miswritten(8, "s_axil_wdata < 512 ? s_axil_wdata[7:0] : s_axil_wdata"),
        misread(8, "steps"),
        "register DONE",
    ),
    "CLOCKS counts by 2": ({}, misread(20, "2 * core_s_axil_rdata"), "register CLOCKS"),
    "CLOCKS has 24 bits": ({}, misread(20, "core_s_axil_rdata[23:0]"), "register CLOCKS"),
    "DONE has 24 bits": ({}, misread(12, "core_s_axil_rdata[23:0]"), "register DONE"),
    "POPULATION is 0": ({}, misread(16, "0"), "register POPULATION"),
    "busy falls before the last beat": (
        {},
        misread(4, "core_s_axil_rdata & ~(m_axis_tvalid && m_axis_tlast)"),
        "busy fell",
    ),
    "stop does not end a load": (miswritten(0, "s_axil_wdata & ~(in_frame << 3)"), {}, "hangs"),
    "a load that is given up raises no flag": (
        {},
        misread(4, "core_s_axil_rdata & 3"),
        "STATUS: expected 4",
    ),
}
REGISTER_WATCHERS = """
reg [4:0] read_at = 0;
reg [31:0] steps = 0;
reg in_frame = 0;
integer n;
always @(posedge clk) begin
    if (s_axil_arvalid && s_axil_arready) read_at <= s_axil_araddr;
    if (s_axil_awready && s_axil_awaddr == 8)
        for (n = 0; n < 32; n = n + 1) if (s_axil_wstrb[n / 8]) steps[n] <= s_axil_wdata[n];
    if (rst) steps <= 0;
    if (s_axis_tvalid && s_axis_tready) in_frame <= s_axis_tuser;
end
"""


@pytest.mark.parametrize("fault", REGISTER_FAULTS)
def test_a_fault_in_the_registers(fault, tmp_path):
    inputs, outputs, cause = REGISTER_FAULTS[fault]
    written(Frame, tmp_path)
    wrap(tmp_path, inputs, outputs, REGISTER_WATCHERS)
    assert cause in failure(tmp_path)


def test_a_run_that_takes_steps_late(tmp_path):
    """The wrapper holds back a run that is ordered in mid-load, and orders it at the next read."""
    logic = """
        reg held = 0, replaying = 0;
        integer beats = 0;
        wire holds = s_axil_awaddr == 0 && s_axil_wdata == 5 && beats % 8 > 1;
        always @(posedge clk) begin
            if (s_axis_tvalid && s_axis_tready) beats <= s_axis_tuser ? 1 : beats + 1;
            if (s_axil_awready && holds) held <= 1;
            if (held && s_axil_arvalid) {held, replaying} <= 1;
            if (core_s_axil_bvalid) replaying <= 0;
        end
    """
    inputs = {
        "s_axil_awaddr": "replaying ? 0 : s_axil_awaddr",
        "s_axil_wdata": "replaying ? 5 : holds ? 0 : s_axil_wdata",
        "s_axil_wstrb": "replaying ? 15 : s_axil_wstrb",
        "s_axil_awvalid": "replaying || s_axil_awvalid",
        "s_axil_wvalid": "replaying || s_axil_wvalid",
    }
    written(Frame, tmp_path)
    wrap(tmp_path, inputs, {"s_axil_bvalid": "core_s_axil_bvalid && !replaying"}, logic)
    assert failure(tmp_path).startswith("FAIL at step 2, row")


VIDEO_FAULTS = {
    "tready in a reset": ({}, {"s_axis_tready": "core_s_axis_tready || rst"}, "in a reset"),
    "tvalid outlasts the start of a reset": (
        {},
        {"m_axis_tvalid": "core_m_axis_tvalid || (rst && stalled)"},
        "in a reset",
    ),
    "tready is ignored": ({"m_axis_tready": "1"}, {}, "changed while stalled"),
    "tdata needs tready": (
        {},
        {"m_axis_tdata": "m_axis_tready ? core_m_axis_tdata : 0"},
        "changed while stalled",
    ),
    "tvalid waits for tready": (
        {},
        {"m_axis_tvalid": "core_m_axis_tvalid && m_axis_tready"},
        "hangs",
    ),
    "a beat comes twice": (
        {"m_axis_tready": "m_axis_tready && lines_out != 3"},
        {},
        "tuser or tlast",
    ),
}
VIDEO_WATCHERS = """
reg stalled = 0;
integer lines_out = 0;
always @(posedge clk) begin
    stalled <= m_axis_tvalid && !m_axis_tready;
    if (m_axis_tvalid && m_axis_tready) lines_out <= lines_out + m_axis_tlast;
end
"""


@pytest.mark.parametrize("kind", [Stream, Frame])
@pytest.mark.parametrize("fault", VIDEO_FAULTS)
def test_a_fault_in_the_video_ports(kind, fault, tmp_path):
    inputs, outputs, cause = VIDEO_FAULTS[fault]
    written(kind, tmp_path)
    wrap(tmp_path, inputs, outputs, VIDEO_WATCHERS)
    assert cause in failure(tmp_path)


@pytest.mark.parametrize("size", [(8, 4, 4), pytest.param((200, 101, 8), marks=pytest.mark.heavy)])
@pytest.mark.parametrize("kind", [Stream, Frame])
def test_a_design_that_takes_only_one_frame(kind, size, tmp_path):
    design = written(kind, tmp_path, *size)
    logic = f"""
        integer lines = 0;
        wire open = lines < {design.height};
        always @(posedge clk) if (rst) lines <= 0;
            else if (s_axis_tvalid && s_axis_tready) lines <= lines + s_axis_tlast;
    """
    wrap(tmp_path, {"s_axis_tvalid": "s_axis_tvalid && open"}, logic=logic)
    assert "FAIL at step 4" in failure(tmp_path)


def test_a_stream_that_pauses_after_a_frames_first_beat(tmp_path):
    logic = """
        reg pause = 0;
        always @(posedge clk) pause <= s_axis_tvalid && s_axis_tready && s_axis_tuser;
    """
    inputs = {"s_axis_tvalid": "s_axis_tvalid && !pause"}
    written(Stream, tmp_path)
    wrap(tmp_path, inputs, {"s_axis_tready": "core_s_axis_tready && !pause"}, logic)
    assert "cannot wait" in failure(tmp_path)


def test_a_stream_that_needs_more_blanking_than_it_states(tmp_path):
    design = written(Stream, tmp_path)
    stated = design.manifest["blanking"]
    edit(tmp_path / f"{design.top}_bench.v", f"BLANKING = {stated};", f"BLANKING = {stated - 1};")
    assert "cannot wait" in failure(tmp_path)


@pytest.mark.parametrize("kind", [Stream, Frame])
def test_a_wrapper_without_a_fault_passes_with_nothing_skipped(kind, tmp_path):
    written(kind, tmp_path)
    wrap(tmp_path)
    assert passes(tmp_path).endswith("up to step 4\n")


@pytest.mark.parametrize(
    ("size", "skipped"),
    [((4, 1, 4), "a load that is cut short"), ((64, 48, 8), "a whole run of 259 steps")],
)
def test_a_pass_names_what_it_skipped(size, skipped, tmp_path):
    written(Frame, tmp_path, *size)
    assert f"; skipped {skipped} (" in passes(tmp_path)
