"""The Verilog around a design in simulation. Taps live here, so the design carries none."""

from functools import singledispatch
from typing import NamedTuple

from cnn_hdl.emit.text import instance, module_text
from cnn_hdl.interface.manifest import ArrayManifest, Manifest, VideoManifest
from cnn_hdl.logic.grid import stored_bit
from cnn_hdl.logic.module import Port
from cnn_sim.runner.monitor import Monitor

TOP = "dtcnn_harness"
TAP_FILE = "tap{stage}_{plane}.txt"
RESTART = "R"

# A continuous assignment from each cell to one wide port would take quadratic time.
_SNAPSHOT = """
always @(posedge sample or negedge sample) begin : sample_{plane}
    integer row, col;
    reg [{row_bits}-1:0] line;
    for (row = 0; row < {height}; row = row + 1) begin
        {take_line}
        {plane}_snapshot[row * {row_bits} +: {row_bits}] = line;
    end
end
"""
_LINE_OF_CELLS = """for (col = 0; col < {width}; col = col + 1)
            line[col * {bits} +: {bits}] = dut.{plane}[row * {width} + col];"""

# Through a file, a beat costs the bench nothing while the simulation runs.
# A restart may last many clocks, and its mark comes as it ends.
_TAP = """
integer {handle};
initial {handle} = $fopen("{file}", "w");
always @(posedge sample) $fflush({handle});
reg {handle}_restarted = 0;
always @(posedge clk) begin
    {handle}_restarted <= !rst && dut.{tap.restart};
    if (!rst && dut.{tap.restart} !== 1'b1) begin
        if ({handle}_restarted) $fwrite({handle}, "{mark}\\n");
        if (dut.{tap.advance}) $fwrite({handle}, "%b\\n", dut.{net});
    end
end
"""


class _Parts(NamedTuple):
    ports: list[Port]
    body: str
    snapshots: list[Port]
    taps: str


def harnesses(manifest: Manifest) -> list[str]:
    """The harness with taps, and then one without, for RTL that has not kept the tapped nets."""
    ports, body, snapshots, taps = _parts(manifest)
    tapped = [*ports, Port("sample", "input", 1), *snapshots]
    return [
        module_text(TOP, "", tapped, body + taps, registers={port.name for port in snapshots}),
        module_text(TOP, "", ports, body),
    ]


@singledispatch
def _parts(manifest: Manifest) -> _Parts:
    raise NotImplementedError(manifest.architecture)


@_parts.register
def _array(manifest: ArrayManifest) -> _Parts:
    """A row of a snapshot is in the design's own order: a cell at a time, or a bit at a time."""
    snapshots, taps, width = [], "", manifest.width
    for plane in manifest.updated:
        bits = manifest.encodings[plane].bits
        snapshots.append(Port(f"{plane}_snapshot", "output", manifest.cells * bits, is_vector=True))
        if manifest.layout == "rows":
            nets = (f"dut.{stored_bit(plane, place)}[row]" for place in reversed(range(bits)))
            take_line = f"line = {{{', '.join(nets)}}};"
        else:
            take_line = _LINE_OF_CELLS.format(plane=plane, bits=bits, width=width)
        taps += _SNAPSHOT.format(
            plane=plane, row_bits=width * bits, height=manifest.height, take_line=take_line
        )
    body = instance(manifest.top, "dut", [port.name for port in manifest.ports])
    return _Parts(manifest.ports, body, snapshots, taps)


@_parts.register
def _video(manifest: VideoManifest) -> _Parts:
    monitor, taps = Monitor(manifest), ""
    for stage, tap in enumerate(manifest.taps):
        for plane, net in tap.planes.items():
            file = TAP_FILE.format(stage=stage, plane=plane)
            taps += _TAP.format(
                handle=f"tap{stage}_{plane}", file=file, tap=tap, net=net, mark=RESTART
            )
    return _Parts(monitor.ports, monitor.body, [], taps)
