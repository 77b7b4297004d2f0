"""The Verilog around a design in simulation. Taps live here, so the design carries none."""

from typing import Any

from cnn_hdl.logic.verilog import Port, instance, module
from cnn_hdl.manifest import encodings_of

TOP = "dtcnn_harness"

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


def harnesses(manifest: dict[str, Any]) -> list[str]:
    """The harness with taps, and then one without, for RTL that has not kept the tapped nets."""
    ports = [Port(port["name"], port["direction"], port["width"]) for port in manifest["ports"]]
    dut = instance(manifest["top"], "dut", [port.name for port in ports])
    width, height, bits = manifest["width"], manifest["height"], encodings_of(manifest)["y"].bits
    taps = [
        Port("sample", "input", 1),
        Port("snapshot", "output", width * height * bits, is_vector=True),
    ]
    snapshot = _SNAPSHOT.format(width=width, height=height, bits=bits, row_bits=width * bits)
    both = [
        module(TOP, "", ports + taps, f"{dut}\n{snapshot}", registers={"snapshot"}),
        module(TOP, "", ports, dut),
    ]
    return [each.files[f"{TOP}.v"] for each in both]
