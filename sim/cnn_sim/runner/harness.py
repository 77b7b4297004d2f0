"""The Verilog around a design in simulation. Taps live here, so the design carries none."""

from collections.abc import Set
from functools import singledispatch
from typing import NamedTuple

from cnn_hdl.emit.text import instance, module_text
from cnn_hdl.interface.manifest import ArrayManifest, Manifest, VideoManifest
from cnn_hdl.logic.grid import stored_bit
from cnn_hdl.logic.module import Port
from cnn_sim.runner.monitor import Monitor
from cnn_sim.runner.traffic import Traffic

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
wire {handle}_restarts = !rst && dut.{tap.restart};
wire {handle}_runs = !rst && dut.{tap.restart} !== 1'b1;
wire {handle}_turns = {handle}_restarts !== {handle}_restarted;
wire {handle}_shows = {handle}_runs && dut.{tap.advance};
always @(posedge clk) begin
    if ({handle}_turns) begin
        {handle}_restarted <= {handle}_restarts;
        if ({handle}_runs && {handle}_restarted) $fwrite({handle}, "{mark}\\n");
    end
    if ({handle}_shows) $fdisplayb({handle}, dut.{net});
end
"""


class _Parts(NamedTuple):
    ports: list[Port]
    body: str
    snapshots: list[Port]
    taps: str
    registers: Set[str] = frozenset()  # among the ports
    modules: str = ""  # that the body uses


def harnesses(manifest: Manifest) -> list[str]:
    """The harness with taps, and then one without, for RTL that has not kept the tapped nets."""
    ports, body, snapshots, taps, registers, modules = _parts(manifest)
    tapped = [*ports, Port("sample", "input", 1), *snapshots]
    return [
        modules
        + module_text(TOP, "", tapped, body + taps, {*registers, *(p.name for p in snapshots)}),
        modules + module_text(TOP, "", ports, body, registers),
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
    monitor, traffic, taps = Monitor(manifest), Traffic(manifest), ""
    for stage, tap in enumerate(manifest.taps):
        for plane, net in tap.planes.items():
            file = TAP_FILE.format(stage=stage, plane=plane)
            taps += _TAP.format(
                handle=f"tap{stage}_{plane}", file=file, tap=tap, net=net, mark=RESTART
            )
    ports, body = [*monitor.ports, *traffic.ports], f"{monitor.body}\n{traffic.body}"
    return _Parts(ports, body, [], taps, traffic.registers, traffic.modules)
