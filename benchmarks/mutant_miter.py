"""For the proofs of mutants: reads Yosys's netlist as gates, and sets a mutant beside it."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from mutant_circuit import LOW, Circuit

from cnn_hdl.interface.encoding import NO_CODE
from cnn_hdl.interface.manifest import ArrayManifest, FrameManifest, Manifest
from cnn_hdl.tools import run_yosys
from cnn_sim.runner.monitor import VALID_OF

MUTANTS, SELECT, SELECT_BITS, UNMUTATED = "mutants.il", "mutant", 12, 0

# The design after one clock of reset, with only as much of its outputs as has a meaning.
# The named outputs are for a frame engine. Whatever `running` does, a reset ends a pass.
_OBSERVED = """
module observed({ports}, output in_pass, output pass_starts, output finished);
reg started = 0, may_run = 0, was_in_pass = 0;
wire running;
always @(posedge clk) {{started, may_run, was_in_pass}} <= {{1'b1, !rst, in_pass}};
assign in_pass = running && may_run;
assign pass_starts = in_pass && !was_in_pass;
{body}
endmodule
"""
_FINISHED = "control.finished"  # a frame engine's register that ends a run
_TO_GATES = """
read_rtlil {mutants}
{expose}
read_verilog observed.v
hierarchy -top observed; proc; flatten; memory_map; opt_clean
setundef -zero -init; dffunmap; techmap
opt_expr -fine; opt_merge; opt_clean; aigmap; opt_clean -purge
write_aiger -ascii -zinit -symbols observed.aag
"""


@dataclass(frozen=True)
class Netlist:
    """The design with all its mutants."""

    circuit: Circuit
    select: list[int]  # the inputs that choose a mutant, the lowest bit first
    outputs: list[int]
    in_pass: int
    pass_starts: int
    finished: int


class Miter:
    """The design and a mutant as one circuit. The design's registers keep their signals.

    The mutant has its own copy only of the `unshared` registers. An alarm rises if the outputs
    differ, or if the two would put different values in a register that they share.
    """

    def __init__(self, netlist: Netlist, number: int, unshared: Collection[int]) -> None:
        whole = netlist.circuit
        self.circuit = circuit = Circuit(dict(whole.inputs), last=whole.last)
        self.own = {register: circuit.new_signal() for register in unshared}  # the mutant's
        sources = {signal: signal for signal in (*whole.inputs, *whole.registers)}
        good, bad = (
            circuit.copy(whole, sources | own | _bits_of(chosen, netlist.select))
            for chosen, own in ((UNMUTATED, {}), (number, self.own))
        )
        circuit.registers = {now: good[then] for now, then in whole.registers.items()}
        circuit.registers |= {own: bad[whole.registers[now]] for now, own in self.own.items()}
        self.in_pass, self.pass_starts = good[netlist.in_pass], good[netlist.pass_starts]
        differences = (circuit.differ(good[output], bad[output]) for output in netlist.outputs)
        self.outputs_differ = circuit.any_of(differences)
        self.differs = {now: circuit.differ(now, own) for now, own in self.own.items()}
        self.splits = {
            now: circuit.differ(good[then], bad[then])
            for now, then in whole.registers.items()
            if now not in self.own and good[then] != bad[then]
        }
        self.alarms = [self.outputs_differ, *self.splits.values()]
        # If a run may end after any pass, the control no longer depends on the picture or the
        # counters. That only adds behaviours, and makes proofs far shorter.
        finished = good[netlist.finished] & ~1
        if finished in whole.registers and finished not in self.own:
            circuit.registers[finished] = free = circuit.new_signal()
            circuit.inputs[free] = "finished"


def _bits_of(number: int, signals: list[int]) -> dict[int, int]:
    return {signal: number >> bit & 1 for bit, signal in enumerate(signals)}


def read_netlist(manifest: Manifest, folder: Path) -> Netlist:
    (folder / "observed.v").write_text(_observed(manifest))
    expose = "".join(f"expose w:{wire}\n" for wire in _inner_wires(manifest))
    run_yosys(_TO_GATES.format(mutants=MUTANTS, expose=expose), folder)
    header, *rest = (folder / "observed.aag").read_text().splitlines()
    lines, (variables, *counts) = iter(rest), map(int, header.split()[1:6])
    inputs, registers, outputs, gates = (
        [[int(word) for word in next(lines).split()] for _ in range(length)] for length in counts
    )
    names = dict(line.split()[:2] for line in lines if line[0] in "io")
    # An input without a name is what a read past the end of a memory gives.
    ins = {names.get(f"i{n}", f"unknown[{n}]"): signal for n, [signal] in enumerate(inputs)}
    outs = {names[f"o{n}"]: signal for n, [signal] in enumerate(outputs)}
    select = [ins.pop(f"{SELECT}[{bit}]") for bit in range(SELECT_BITS)]
    control = [outs.pop(name) for name in ("in_pass", "pass_starts", "finished")]
    ports = {signal: name.partition("[")[0] for name, signal in ins.items()}
    # Yosys may write one gate twice, so each is built anew.
    circuit = Circuit(ports, last=2 * variables)
    signals = {LOW: LOW} | {signal: signal for signal, *_ in inputs + registers}

    def built(signal: int) -> int:
        return signals[signal & ~1] ^ signal & 1

    for signal, a, b in gates:
        signals[signal] = circuit.both(built(a), built(b))
    circuit.registers = {now: built(then) for now, then in registers}
    return Netlist(circuit, select, [*map(built, outs.values())], *map(built, control))


def _inner_wires(manifest: Manifest) -> dict[str, str]:
    """Those that the proofs look at, each with its name in the module `observed`."""
    if isinstance(manifest, FrameManifest):
        return {manifest.taps[0].advance: "running", _FINISHED: "finished"}
    return {}


def _observed(manifest: Manifest) -> str:
    inputs, outputs = (
        {port.name: port.width for port in manifest.ports if port.direction == way}
        for way in ("input", "output")
    )
    inputs[SELECT] = SELECT_BITS
    pins = {name: name for name in inputs | outputs} | {"rst": "rst || !started"}
    if isinstance(manifest, ArrayManifest):
        meanings = _codes_of_a_row(manifest)
    else:
        meanings = [
            (width, f"{VALID_OF.get(name, 1)} ? {name} : 0") for name, width in outputs.items()
        ]
    ports = [f"input [{width - 1}:0] {name}" for name, width in inputs.items()]
    ports += [f"output [{width - 1}:0] seen{n}" for n, (width, _) in enumerate(meanings)]
    body = [f"wire [{width - 1}:0] {name};" for name, width in outputs.items()]
    body += [f"assign seen{n} = started ? ({value}) : 0;" for n, (_, value) in enumerate(meanings)]
    pins |= {f"\\{wire} ": net for wire, net in _inner_wires(manifest).items()}
    if not isinstance(manifest, FrameManifest):
        body.append("assign {running, finished} = 0;")
    body.append(f"{manifest.top} dut({', '.join(f'.{pin}({net})' for pin, net in pins.items())});")
    return _OBSERVED.format(ports=", ".join(ports), body="\n".join(body))


def _codes_of_a_row(manifest: ArrayManifest) -> list[tuple[int, str]]:
    """The width and the Verilog of each. Several words may stand for one code."""
    encoding = manifest.encodings["y"]
    bits, codes = encoding.bits, encoding.codes.tolist()
    codes += [NO_CODE] * ((1 << bits) - len(codes))

    def code(word: str) -> str:
        return "".join(f"{word} == {n} ? 16'd{c % (1 << 16)} : " for n, c in enumerate(codes)) + "0"

    return [(16, code(f"y_out[{col * bits} +: {bits}]")) for col in range(manifest.width)]
