"""The proof of a stream: its output holds while it is stalled, and its FIFO cannot overflow."""

from collections.abc import Callable, Mapping
from pathlib import Path

from cnn_hdl.interface.manifest import StreamManifest
from cnn_hdl.proof.abc import ask
from cnn_hdl.proof.fifo import LOWERING, open_fifo
from cnn_hdl.proof.flat import flatten
from cnn_hdl.proof.monitor import monitor_modules
from cnn_hdl.proof.report import READING, Proof, Violation
from cnn_hdl.tools import run_yosys
from cnn_model import ToolError

_CLAIMS = {
    "hold": "while m_axis_tready is low, a beat stays valid with the same tdata, tuser and tlast",
    "ring": "the FIFO's two addresses start at 0, and go round its {depth} words in turn",
    "overflow": "the FIFO cannot overflow: no write brings its address round to the read address",
}
_ASSUMPTION = "{reset} is {active} for a clock at the start, and a reset may drop any beat"
_UNPROVED = (
    "framing and order: that each beat comes out once, in its place, with its tuser and tlast",
    "progress: that every frame is taken and comes out, and how soon",
    "the error flag",
    "other sizes, and other numbers of stages and lanes",
)

# Each X, each undriven net and each register's first value becomes a free input.
_TO_GATES = """
read_json hardware.json
read_verilog monitor.v
proc -norom
flatten
delete hardware
setundef -undriven -anyseq
opt_clean -purge
techmap
setundef -anyseq
aigmap
opt_clean -purge
design -save gates
"""
_TO_AIGER = """
design -load gates
hierarchy -top {top}
delete -output {unwanted}
opt_clean
write_aiger -zinit -map {circuit}.map {circuit}.aig
"""
_CIRCUITS = (
    {"circuit": "exercised", "top": "traffic", "unwanted": "o:hold o:ring o:overflow"},
    {"circuit": "traffic", "top": "traffic", "unwanted": "o:exercised"},
    {"circuit": "claims", "top": "monitor", "unwanted": "o:exercised o:s_axis_tready"},
)


def prove_handshakes(
    manifest: StreamManifest,
    sources: Mapping[str, bytes],
    folder: Path,
    time_left: Callable[[], float],
) -> Proof:
    style = manifest.port_style
    opened = open_fifo(flatten(sources, manifest.top, LOWERING, folder, time_left()), style)
    (folder / "hardware.json").write_text(opened.text)
    (folder / "monitor.v").write_text(monitor_modules(opened, manifest))
    script = _TO_GATES + "".join(_TO_AIGER.format(**circuit) for circuit in _CIRCUITS)
    run_yosys(script, folder, timeout=time_left())
    violation = _simulate(_clocks_to_fill(manifest, opened.depth), folder, time_left)
    violation = violation or _model_check(folder, time_left())
    claims = [claim.format(depth=opened.depth) for claim in _CLAIMS.values()]
    assumptions = [_ASSUMPTION.format(reset=style.reset, active=style.active), READING]
    return Proof(claims, assumptions, 0, 0, violation, [*_UNPROVED])


def _simulate(clocks: int, folder: Path, time_left: Callable[[], float]) -> Violation | None:
    """64 random runs. They prove nothing, but find deep faults and show the claims not empty."""
    engine = f"sim3 -F {clocks} -W 1 -R 1"
    if not ask(engine, "exercised", folder, time_left()).output:
        return Violation("output", clocks)
    answer = ask(engine, "traffic", folder, time_left())
    return Violation(answer.output, answer.clock) if answer.output else None


def _model_check(folder: Path, timeout: float) -> Violation | None:
    answer = ask("pdr", "claims", folder, timeout)
    if answer.output:
        return Violation(answer.output, answer.clock)
    if not answer.never:
        raise ToolError("ABC's pdr ended without an answer")
    return None


def _clocks_to_fill(manifest: StreamManifest, depth: int) -> int:
    """Ample time to fill the FIFO. Each frame first waits for the stages, and may be small."""
    frames = -(-depth // (manifest.line_beats * manifest.height))
    return frames * (manifest.lag + depth) + 16 * depth
