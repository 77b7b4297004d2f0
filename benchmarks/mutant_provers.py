"""For the proofs of mutants: asks ABC or a SAT solver whether a circuit can raise an alarm."""

from pathlib import Path

from mutant_circuit import HIGH, LOW, Circuit
from pysat.solvers import Solver

from cnn_hdl.tools import run_yosys

_CONFLICTS = 300_000  # after which the SAT solver gives up

# Yosys starts ABC only to map some logic, so the script ends by handing this gate back.
_GATE = "module gate(input a, b, output y); assign y = a & b; endmodule"
_ABC = """
write_blif gate.blif
read_blif question.blif; strash; pdr -t -T 60; write_status answer.status
read_blif gate.blif; strash; map
"""


def ask_abc(circuit: Circuit, alarms: list[int], folder: Path) -> tuple[bool, int | None]:
    """Is it proved that no alarm ever rises? If one is seen to rise, its index."""
    (folder / "question.blif").write_text(_blif(circuit.behind(alarms), alarms))
    (folder / "answer.status").unlink(missing_ok=True)
    (folder / "gate.v").write_text(_GATE)
    (folder / "proof.abc").write_text(_ABC)
    run_yosys("read_verilog gate.v; techmap; abc -script proof.abc", folder)
    # The first line is the verdict, a depth, a name, and for a failure its alarm and its clock.
    verdict, _, _, *failure = (folder / "answer.status").read_text().splitlines()[0].split()
    return verdict == "snl_UNSAT", int(failure[0]) if verdict == "snl_SAT" and failure else None


def never_high(circuit: Circuit, alarms: list[int]) -> bool:
    """Is it proved that no values of the inputs and the registers raise an alarm?"""

    def literal(signal: int) -> int:
        return -(signal // 2 + 1) if signal & 1 else signal // 2 + 1

    with Solver(name="cadical195") as solver:
        solver.add_clause([literal(HIGH)])
        for pair, signal in circuit.behind(alarms).gates.items():
            out, a, b = map(literal, (signal, *pair))
            solver.append_formula([[-out, a], [-out, b], [out, -a, -b]])
        for alarm in dict.fromkeys(alarms):
            solver.conf_budget(_CONFLICTS)
            if solver.solve_limited([literal(alarm)]) is not False:
                return False
            solver.add_clause([-literal(alarm)])
    return True


def _blif(circuit: Circuit, alarms: list[int]) -> str:
    def gate(name: str, *signals: int) -> str:
        nets = " ".join(f"s{signal & ~1}" for signal in signals)
        return f".names {nets} {name}\n{''.join('10'[signal & 1] for signal in signals)} 1"

    lines = [
        ".model miter",
        ".inputs " + " ".join(f"s{signal}" for signal in circuit.inputs),
        ".outputs " + " ".join(f"alarm{n}" for n in range(len(alarms))),
        *(f".latch next{now} s{now} 0" for now in circuit.registers),
        f".names s{LOW}",
        *(gate(f"s{signal}", *pair) for pair, signal in circuit.gates.items()),
        *(gate(f"next{now}", then) for now, then in circuit.registers.items()),
        *(gate(f"alarm{n}", alarm) for n, alarm in enumerate(alarms)),
    ]
    return "\n".join([*lines, ".end\n"])
