"""Asks the ABC inside Yosys whether any output of an AIGER file can ever be high."""

from dataclasses import dataclass
from pathlib import Path

from cnn_hdl.tools import run_yosys
from cnn_model import ToolError

# Yosys starts ABC only to map some logic, so the script ends by handing this gate back.
_GATE = "module gate(input a, b, output y); assign y = a & b; endmodule"
_YOSYS = "read_verilog gate.v; simplemap; abc -script question.abc"
_SCRIPT = """
write_blif gate.blif
read_aiger {circuit}.aig
{engine}
write_status {circuit}.status
read_blif gate.blif; strash; map
"""


@dataclass(frozen=True)
class Answer:
    """`never` is a proof. `output` was high at `clock`. With neither, nothing is known."""

    never: bool = False
    output: str | None = None
    clock: int = 0


def ask(engine: str, circuit: str, folder: Path, timeout: float) -> Answer:
    """`circuit` names the .aig and .map files that Yosys's `write_aiger` made."""
    (folder / "gate.v").write_text(_GATE)
    (folder / "question.abc").write_text(_SCRIPT.format(circuit=circuit, engine=engine))
    run_yosys(_YOSYS, folder, timeout=timeout)
    status = folder / f"{circuit}.status"
    if not status.exists():
        raise ToolError(f"ABC could not run `{engine}`")
    # The first line is the verdict, a depth, a name, and for a failure its output and its clock.
    verdict, *numbers = status.read_text().splitlines()[0].split()
    if verdict != "snl_SAT":
        return Answer(never=verdict == "snl_UNSAT")
    *_, output, clock = numbers
    symbols = (line.split() for line in (folder / f"{circuit}.map").read_text().splitlines())
    names = {fields[1]: fields[-1] for fields in symbols if fields[0] == "output"}
    return Answer(output=names[output], clock=int(clock))
