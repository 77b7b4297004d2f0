"""What a PASS says about the video and register ports, and what the hardware does there."""

import json
import re
from pathlib import Path

import numpy as np
import pytest

from cnn_hdl import Frame, Stream
from cnn_model import Network, Template, load_template
from cnn_sim import MismatchError, verify
from support import DATA, life, random_cells, run_tool
from wrapping import wrap

pytestmark = pytest.mark.filterwarnings("ignore::cnn_model.DtcnnWarning")


def engine():
    return Frame(life(boundary="wrap"), width=8, height=4, stages=2, lanes=4, fuse=True)


def fault_in(design, folder, **wrapper):
    design.write(folder)
    wrap(folder, **wrapper)
    with pytest.raises(MismatchError) as caught:
        verify(design, random_cells(design.width, design.height), steps=2, rtl=folder)
    return str(caught.value)


LAST_READ = """
reg [4:0] read_at = 0;
always @(posedge clk) if (s_axil_arvalid && s_axil_arready) read_at <= s_axil_araddr;
"""
REGISTER_FAULTS = {
    "a write ignores wvalid": ({"s_axil_wvalid": "1'b1"}, {}, "before s_axil_wvalid"),
    "a write ignores awvalid": ({"s_axil_awvalid": "s_axil_wvalid"}, {}, "before s_axil_awvalid"),
    "bvalid ignores bready": ({"s_axil_bready": "1'b1"}, {}, "s_axil_bvalid fell"),
    "rvalid ignores rready": ({"s_axil_rready": "1'b1"}, {}, "s_axil_rvalid fell"),
    "wstrb is ignored": ({"s_axil_wstrb": "4'hf"}, {}, "byte strobes"),
    "bresp is SLVERR": ({}, {"s_axil_bresp": "2'b10"}, "bresp was not OKAY"),
    "rresp is SLVERR": ({}, {"s_axil_rresp": "2'b10"}, "rresp was not OKAY"),
    "arready is tied high": ({}, {"s_axil_arready": "!rst"}, "no response"),
    "bvalid waits for bready": (
        {},
        {"s_axil_bvalid": "core_s_axil_bvalid && s_axil_bready"},
        "no response",
    ),
    "a bit of STEPS is stuck": ({"s_axil_wdata": "s_axil_wdata & ~(1 << 29)"}, {}, "STEPS is"),
    "CLOCKS counts by 2": (
        {},
        {"s_axil_rdata": "core_s_axil_rdata << (read_at == 20)"},
        "CLOCKS is",
    ),
    "DONE has 24 bits": (
        {},
        {"s_axil_rdata": "read_at == 12 ? core_s_axil_rdata[23:0] : core_s_axil_rdata"},
        "DONE is",
    ),
    "busy falls before the last beat": (
        {},
        {"s_axil_rdata": "core_s_axil_rdata & ~(read_at == 4 && m_axis_tvalid && m_axis_tlast)"},
        "busy fell",
    ),
    "stop does not end a load": (
        {"s_axil_wdata": "s_axil_awaddr == 0 && in_frame ? s_axil_wdata & ~8 : s_axil_wdata"},
        {},
        "stayed busy",
    ),
    "ready during a reset": ({}, {"s_axis_tready": "core_s_axis_tready || rst"}, "during a reset"),
}
LINES_TAKEN = """
integer lines = 0;
wire in_frame = lines % 4 != 0;
always @(posedge clk)
    if (s_axis_tvalid && s_axis_tready) lines <= (s_axis_tuser ? 0 : lines) + s_axis_tlast;
"""


@pytest.mark.parametrize("fault", REGISTER_FAULTS)
def test_a_fault_at_a_frame_engines_ports(fault, tmp_path):
    inputs, outputs, cause = REGISTER_FAULTS[fault]
    logic = LAST_READ + LINES_TAKEN
    assert cause in fault_in(engine(), tmp_path, inputs=inputs, outputs=outputs, logic=logic)


WAITING = """
integer gap = 0, stall = 0, sent = 0;
reg in_line = 0;
always @(posedge clk) begin
    if (s_axis_tvalid && s_axis_tready) in_line <= !s_axis_tlast;
    gap <= in_line && !s_axis_tvalid ? gap + 1 : 0;
    stall <= m_axis_tvalid && !m_axis_tready ? stall + 1 : 0;
    sent <= sent + (m_axis_tvalid && m_axis_tready);
end
"""
VIDEO_FAULTS = {
    "a long gap is taken for a beat": ({"s_axis_tvalid": "s_axis_tvalid || gap > 99"}, {}, "RTL"),
    "data changes in a long stall": (
        {},
        {"m_axis_tdata": "core_m_axis_tdata ^ (stall == 99)"},
        "its data changed",
    ),
    "a spare lane is not zero": (
        {},
        {"m_axis_tdata": "core_m_axis_tdata | m_axis_tlast << 32"},
        "spare lanes of line 0",
    ),
    "a beat follows the frame": (
        {},
        {
            "m_axis_tvalid": "core_m_axis_tvalid || sent == 100 * 50",
            "m_axis_tlast": "core_m_axis_tlast && sent != 100 * 50",
        },
        "more pixels came out",
    ),
}


@pytest.mark.parametrize("fault", VIDEO_FAULTS)
def test_a_fault_at_a_streams_ports_shows_in_the_first_frame(fault, tmp_path):
    """Past 20,000 cells, the first frame alone has gaps and stalls."""
    inputs, outputs, cause = VIDEO_FAULTS[fault]
    design = Stream(life(), width=499, height=50, lanes=5, fuse=True, pixels="grey8")
    assert cause in fault_in(design, tmp_path, inputs=inputs, outputs=outputs, logic=WAITING)


def test_the_designs_time_scale_does_not_set_the_clock(tmp_path):
    design = Stream(life(), width=4, height=3, fuse=True)
    for file in design.write(tmp_path):
        file.write_text(f"`timescale 1ms / 1fs\n{file.read_text()}")
    assert verify(design, random_cells(4, 3), rtl=tmp_path, timeout=20).skipped == ()


@pytest.mark.parametrize("size", [(8, 4), pytest.param((200, 101), marks=pytest.mark.heavy)])
def test_a_run_that_uses_only_8_bits_of_steps(size, tmp_path):
    """The register reads back whole, so only a run can show it."""
    design = Frame(life(), width=size[0], height=size[1], stages=2, lanes=8, fuse=True)
    logic = f"""{LAST_READ}
        reg [31:0] steps = 0;
        integer n;
        always @(posedge clk) if (rst) steps <= 0;
            else if (s_axil_awready && s_axil_awaddr == 8)
                for (n = 0; n < 32; n = n + 1) if (s_axil_wstrb[n / 8]) steps[n] <= s_axil_wdata[n];
    """
    inputs = {"s_axil_wdata": "s_axil_wdata[7:0]"}
    outputs = {"s_axil_rdata": "read_at == 8 ? steps : core_s_axil_rdata"}
    cause = fault_in(design, tmp_path, inputs=inputs, outputs=outputs, logic=logic)
    assert "DONE is 0 after a run of 256" in cause


def test_a_wrapper_without_a_fault_passes_at_its_ports(tmp_path):
    engine().write(tmp_path)
    wrap(tmp_path)
    report = verify(engine(), random_cells(8, 4), generations=3, rtl=tmp_path)
    assert (report.compared_at, report.skipped) == ("ports", ())


@pytest.mark.parametrize("kind", [Stream, Frame])
def test_a_large_design_that_takes_only_one_frame(kind, tmp_path):
    design = kind(life(), width=200, height=101, lanes=40, fuse=True)
    logic = """
        integer lines = 0;
        always @(posedge clk) if (rst) lines <= 0;
            else if (s_axis_tvalid && s_axis_tready) lines <= lines + s_axis_tlast;
    """
    inputs = {"s_axis_tvalid": "s_axis_tvalid && lines < 101"}
    outputs = {"s_axis_tready": "core_s_axis_tready && lines < 101"}
    cause = fault_in(design, tmp_path, inputs=inputs, outputs=outputs, logic=logic)
    assert re.search("never came out|stopped taking input", cause)


def test_a_stream_that_pauses_after_a_frames_first_beat(tmp_path):
    logic = """
        reg pause = 0;
        always @(posedge clk) pause <= s_axis_tvalid && s_axis_tready && s_axis_tuser;
    """
    inputs = {"s_axis_tvalid": "s_axis_tvalid && !pause"}
    outputs = {"s_axis_tready": "core_s_axis_tready && !pause"}
    design = Stream(life(), width=8, height=4, fuse=True)
    assert "tready fell" in fault_in(design, tmp_path, inputs=inputs, outputs=outputs, logic=logic)


def test_a_stream_that_needs_more_blanking_than_it_states(tmp_path):
    design = Stream(life(), width=8, height=4, fuse=True)
    design.write(tmp_path)
    stated = design.manifest | {"blanking": design.manifest["blanking"] - 1}
    (tmp_path / "manifest.json").write_text(json.dumps(stated))
    with pytest.raises(MismatchError, match="clocks apart"):
        verify(design, random_cells(8, 4), rtl=tmp_path)


def test_a_pass_names_what_it_skipped(dtcnn):
    command = "verify life --random 0.4 --arch stream --fuse --lanes 40 --stages 1 --size"
    assert dtcnn(f"{command} 40x4 --json").json["skipped"] == []
    skipped = dtcnn(f"{command} 200x101 --json").json["skipped"]
    assert any("broken frames" in each and "20,000 cells" in each for each in skipped)
    assert "\n  - ".join(["Skipped:", *skipped]) in dtcnn(f"{command} 200x101").out


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("diffuse", {"stages": 3, "pixels": "grey8"}),
        ("life", {"lanes": 3, "fuse": True}),
        ("not", {}),
    ],
)
def test_a_camera_loses_nothing_and_sees_the_stated_latency(name, options, tmp_path):
    """In a bench of its own, which goes by the header's numbers."""
    design = Stream(Network(load_template(name)), width=10, height=4, name="core", **options)
    files = design.write(tmp_path)
    header = Path(tmp_path, "core_stream.v").read_text()
    blanking = int(re.search(r"given (\d+) idle clocks", header)[1])
    latency = int(re.search(r"leaves (\d+) clocks after", header)[1])
    beats = -(-10 // design.lanes)
    numbers = [f"-Pcamera.{name}" for name in (f"BEATS={beats}", f"BLANKING={blanking}")]
    run_tool("iverilog", *numbers, "-o", tmp_path / "camera", DATA / "camera.v", *files)
    said = run_tool("vvp", tmp_path / "camera")
    assert f"lost 0, in reset 0, out {3 * 4 * beats}, latency {latency}, error 0" in said


def test_the_headers_formulas_are_what_the_ports_do():
    design = Stream(Network(Template(A=[[0.5]])), width=32, height=8, pixels="grey8")
    header = design.verilog[f"{design.top}.v"]
    assert "code = round(128 * (255 - 2 * pixel) / 255)" in header
    assert "pixel = floor((255 * (128 - code) + 128) / 256)" in header
    pixel = np.arange(256, dtype=np.uint8).reshape(8, 32)
    codes = np.round(128 * (255 - 2 * pixel.astype(int)) / 255)
    assert np.abs(verify(design, pixel).board.values * 128 - codes / 2).max() <= 0.5


@pytest.mark.parametrize("kind", [Stream, Frame])
def test_the_header_gives_the_weights_and_the_resets_polarity(kind):
    design = kind(
        Network(Template(B=[[0, 1, 0], [-0.5, 2, 0], [0, 0, 0]], z=-1)), width=8, height=4
    )
    header = design.verilog[f"{design.top}.v"]
    assert re.search(r"B, on u:\n.* 0 +256 +0\n.* -128 +512 +0\n", header)
    assert "z = -256" in header
    assert "active high" in header
    assert design.manifest["reset_polarity"] == "active-high"
