"""The Verilog around a design in simulation. Taps live here, so the design carries none."""

from typing import Any

from cnn_hdl.interface.manifest import encodings_of, ports_in
from cnn_hdl.logic.verilog import Port, instance, module
from cnn_sim.runner.monitor import Monitor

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


def harnesses(manifest: dict[str, Any]) -> list[str]:
    """The harness with taps, and then one without, for RTL that has not kept the tapped nets."""
    parts = _array if manifest["architecture"] == "array" else _video
    ports, body, tap_ports, taps = parts(manifest)
    tapped = [*ports, Port("sample", "input", 1), *tap_ports]
    both = [
        module(TOP, "", tapped, body + taps, registers={"snapshot"}),
        module(TOP, "", ports, body),
    ]
    return [each.files[f"{TOP}.v"] for each in both]


def _array(manifest: dict[str, Any]) -> tuple[list[Port], str, list[Port], str]:
    ports = ports_in(manifest)
    width, height, bits = manifest["width"], manifest["height"], encodings_of(manifest)["y"].bits
    snapshot = Port("snapshot", "output", width * height * bits, is_vector=True)
    taps = _SNAPSHOT.format(width=width, height=height, bits=bits, row_bits=width * bits)
    return ports, instance(manifest["top"], "dut", [port.name for port in ports]), [snapshot], taps


def _video(manifest: dict[str, Any]) -> tuple[list[Port], str, list[Port], str]:
    monitor, links = Monitor(manifest), enumerate(manifest["taps"]["links"])
    taps = "".join(
        _LINK.format(**link, number=n, file=TAP_FILE.format(n), mark=RESTART) for n, link in links
    )
    return monitor.ports, monitor.body, [], taps
