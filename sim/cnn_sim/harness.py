"""The Verilog around a design in simulation. Taps live here, so the design carries none."""

from typing import Any

from cnn_hdl.logic.verilog import Port, instance, module
from cnn_hdl.manifest import encodings_of

TOP = "dtcnn_harness"
TAP_FILE = "tap{}.txt"
RESTART = "R"

# A continuous assignment from each cell to one wide port would take quadratic time.
_SNAPSHOT = """
integer row, col;
reg [{row_bits}-1:0] line;
always @(posedge sample)
    for (row = 0; row < {height}; row = row + 1) begin
        for (col = 0; col < {width}; col = col + 1)
            line[col * {bits} +: {bits}] = dut.y[row * {width} + col];
        snapshot[row * {row_bits} +: {row_bits}] = line;
    end
"""

# Through a file, a beat costs the bench nothing while the simulation runs.
_LINK = """
integer tap{number};
initial tap{number} = $fopen("{file}", "w");
always @(posedge sample) $fflush(tap{number});
always @(posedge clk)
    if (!rst && dut.{restart}) $fwrite(tap{number}, "{mark}\\n");
    else if (!rst && dut.{advance}) $fwrite(tap{number}, "%b\\n", dut.{y});
"""

# cocotbext-axi stops at an X, so the harness hides each one and reports it. A pixel's goes in tid.
_VIDEO_CHECKS = """
genvar lane;
generate for (lane = 0; lane < {lanes}; lane = lane + 1) begin : lanes
    wire [{bits}-1:0] pixel = raw_m_axis_tdata[lane * {bits} +: {bits}];
    assign m_axis_tid[lane] = ^pixel !== 1'b0 && ^pixel !== 1'b1;
    assign m_axis_tdata[lane * {bits} +: {bits}] = m_axis_tid[lane] ? 0 : pixel;
end endgenerate
wire [{lanes} * {bits} + 2:0] offer =
    {{raw_m_axis_tvalid, raw_m_axis_tuser, raw_m_axis_tlast, raw_m_axis_tdata}};
reg [{lanes} * {bits} + 2:0] last_offer;
reg stalled;
always @(posedge clk) begin
    last_offer <= offer;
    stalled <= !rst && m_axis_tvalid && !m_axis_tready;
    unstable <= !rst && (unstable || stalled && offer !== last_offer);
    unknown <= !rst && (unknown || {unknown});
end
"""
_ONLY_WHILE = {
    "m_axis_tuser": "m_axis_tvalid",
    "m_axis_tlast": "m_axis_tvalid",
    "s_axil_rdata": "s_axil_rvalid",
}


def harnesses(manifest: dict[str, Any]) -> list[str]:
    """The harness with taps, and then one without, for RTL that has not kept the tapped nets."""
    ports = [
        Port(p["name"], p["direction"], p["width"], is_vector=p["width"] > 1)
        for p in manifest["ports"]
    ]
    parts = _array if manifest["architecture"] == "array" else _video
    ports, body, tap_ports, taps = parts(manifest, ports)
    registers = {"snapshot", "unstable", "unknown"}
    both = [
        module(
            TOP,
            "",
            [*ports, Port("sample", "input", 1), *tap_ports],
            body + taps,
            registers=registers,
        ),
        module(TOP, "", ports, body, registers=registers),
    ]
    return [each.files[f"{TOP}.v"] for each in both]


def _array(manifest: dict[str, Any], ports: list[Port]) -> tuple[list[Port], str, list[Port], str]:
    width, height, bits = manifest["width"], manifest["height"], encodings_of(manifest)["y"].bits
    snapshot = Port("snapshot", "output", width * height * bits, is_vector=True)
    taps = _SNAPSHOT.format(width=width, height=height, bits=bits, row_bits=width * bits)
    return ports, instance(manifest["top"], "dut", [port.name for port in ports]), [snapshot], taps


def _video(manifest: dict[str, Any], ports: list[Port]) -> tuple[list[Port], str, list[Port], str]:
    outputs = [port for port in ports if port.direction == "output"]
    lines = [f"wire [{port.width - 1}:0] raw_{port.name};" for port in outputs]
    pins = {port.name: "raw_" * (port in outputs) + port.name for port in ports}
    lines.append(instance(manifest["top"], "dut", pins))
    unknown = []
    for name in (port.name for port in outputs if port.name != "m_axis_tdata"):
        lines.append(
            f"assign {name} = ^raw_{name} === 1'b0 || ^raw_{name} === 1'b1 ? raw_{name} : 0;"
        )
        unknown.append(f"{_ONLY_WHILE.get(name, '1')} && {name} !== raw_{name}")
    video = manifest["video"]
    lines.append(
        _VIDEO_CHECKS.format(lanes=video["lanes"], bits=video["bits"], unknown=" || ".join(unknown))
    )
    checks = [Port(name, "output", 1) for name in ("unstable", "unknown")]
    checks.append(Port("m_axis_tid", "output", video["lanes"], is_vector=True))
    links = enumerate(manifest["taps"]["links"])
    taps = "".join(
        _LINK.format(**link, number=n, file=TAP_FILE.format(n), mark=RESTART) for n, link in links
    )
    return [*ports, *checks], "\n".join(lines), [], taps
