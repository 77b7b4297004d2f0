"""For mutants.py: proves mutants equivalent at the ports.

Two whole copies of a design are too much for a prover. So the design and the mutant share every
register and memory bit in which they seem to agree, and an alarm rises if their outputs differ, or
if they would put different values in a shared register. A proof shows that no alarm ever rises.

Random simulation guesses what to share, and which lemmas may help. Every guess is proved before it
is relied on, so a wrong one can only make a proof fail.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from functools import reduce
from itertools import count, product
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from pysat.solvers import Solver

from cnn_hdl.frame.control import PLANNING_CLOCKS
from cnn_hdl.frame.store import READ_CLOCKS
from cnn_hdl.interface.encoding import NO_CODE
from cnn_hdl.interface.manifest import ArrayManifest, FrameManifest, Manifest
from cnn_hdl.tools import run_yosys
from cnn_sim.runner.monitor import VALID_OF

MUTANTS, SELECT, SELECT_BITS, UNMUTATED = "mutants.il", "mutant", 12, 0

_RANDOM_RUNS, _RANDOM_CLOCKS = 1024, 600
_ATTEMPTS = 6  # by ABC, each without the guess that it refuted in the last
_PDR = "pdr -t -T 3"  # with abstraction, for three seconds
_DEPTHS = (2, 20)  # of induction, in clocks. The second outlasts a line buffer.
_CONFLICTS = 300_000  # after which the SAT solver gives up on a question

# The design after one clock of reset, with only as much of its outputs as has a meaning.
_OBSERVED = """
module observed({ports});
reg started = 0;
always @(posedge clk) started <= 1;
{body}
endmodule
"""
# A stopwatch for a frame engine's pass. It drives nothing but `moment`, of which lemmas speak.
_STOPWATCH = """
reg [{bits}-1:0] elapsed = 0;
always @(posedge clk)
    if (rst || !started) elapsed <= 0;
    else if (restart) elapsed <= 1;
    else elapsed <= elapsed == 0 || elapsed >= {clocks} ? 0 : elapsed + 1;
genvar n;
for (n = 0; n <= {clocks}; n = n + 1)
    assign moment[n] = started && elapsed == n;
"""
_TO_GATES = """
read_rtlil {mutants}
{expose}
read_verilog observed.v
hierarchy -top observed; proc; flatten; memory_map; opt_clean
setundef -zero -init; dffunmap; techmap
opt_expr -fine; opt_merge; opt_clean; aigmap; opt_clean -purge
write_aiger -ascii -zinit -symbols observed.aag
"""
# Yosys starts ABC only to map some logic, so each script ends by handing this gate back.
_GATE = "module gate(input a, b, output y); assign y = a & b; endmodule"
_ABC = "read_verilog gate.v; techmap; abc -script proofs.abc"
_QUESTION = "read_blif {name}.blif; strash; scleanup; {engine}; write_status {name}.status"

# As in AIGER, a signal is an even number, and `signal ^ 1` is its inverse.
_LOW, _HIGH = 0, 1
_Lemma = tuple[int, int]  # two signals that are never high together
_Runs = NDArray[np.uint64]  # each bit is a run of its own


@dataclass
class _Circuit:
    """And-gates, each built only once, and one-bit registers that start at 0."""

    inputs: dict[int, str]  # the name of each one's port
    registers: dict[int, int] = field(default_factory=dict)  # each one's next value
    gates: dict[tuple[int, int], int] = field(default_factory=dict)  # in order of evaluation
    last: int = 0  # the highest signal

    def new_signal(self) -> int:
        self.last += 2
        return self.last

    def both(self, a: int, b: int) -> int:
        a, b = sorted((a, b))
        if a in (_LOW, b ^ 1):
            return _LOW
        if a in (_HIGH, b):
            return b
        if (a, b) not in self.gates:
            self.gates[a, b] = self.new_signal()
        return self.gates[a, b]

    def any_of(self, signals: Iterable[int]) -> int:
        return reduce(self.both, (signal ^ 1 for signal in signals), _HIGH) ^ 1

    def differ(self, a: int, b: int) -> int:
        return self.any_of((self.both(a, b ^ 1), self.both(a ^ 1, b)))

    def copy(self, other: "_Circuit", sources: dict[int, int]) -> dict[int, int]:
        """Build the gates of `other` on these sources. Give its signals' counterparts here."""
        signals = {}
        for signal, source in ({_LOW: _LOW} | sources).items():
            signals[signal], signals[signal ^ 1] = source, source ^ 1
        for (a, b), signal in other.gates.items():
            signals[signal] = self.both(signals[a], signals[b])
            signals[signal ^ 1] = signals[signal] ^ 1
        return signals

    def behind(self, signals: Iterable[int]) -> "_Circuit":
        """Only as much of the circuit as can ever affect these signals."""
        feeds = {signal: pair for pair, signal in self.gates.items()}
        feeds |= {now: (then, then) for now, then in self.registers.items()}
        kept, waiting = set(), list(signals)
        while waiting:
            if (signal := waiting.pop() & ~1) not in kept:
                kept.add(signal)
                waiting += feeds.get(signal, ())
        registers = {now: then for now, then in self.registers.items() if now in kept}
        gates = {pair: signal for pair, signal in self.gates.items() if signal in kept}
        return _Circuit(self.inputs, registers, gates, self.last)


@dataclass(frozen=True)
class _Netlist:
    """The design with all its mutants."""

    circuit: _Circuit
    select: list[int]  # the inputs that choose a mutant, the lowest bit first
    outputs: list[int]
    moments: list[int]  # number n is high n clocks into a pass, and number 0 at other times


class _Miter:
    """The design and a mutant as one circuit. The design's registers keep their signals."""

    def __init__(self, netlist: _Netlist, number: int, unshared: Collection[int]) -> None:
        whole = netlist.circuit
        self.circuit = circuit = _Circuit(whole.inputs, last=whole.last)
        self.own = {register: circuit.new_signal() for register in unshared}  # the mutant's
        sources = {signal: signal for signal in (*whole.inputs, *whole.registers)}
        good, bad = (
            circuit.copy(whole, sources | own | _bits_of(chosen, netlist.select))
            for chosen, own in ((UNMUTATED, {}), (number, self.own))
        )
        circuit.registers = {now: good[then] for now, then in whole.registers.items()}
        circuit.registers |= {own: bad[whole.registers[now]] for now, own in self.own.items()}
        self.moments = [good[moment] for moment in netlist.moments]
        self.outputs_differ = circuit.any_of(circuit.differ(good[o], bad[o]) for o in netlist.outputs)
        self.differs = {now: circuit.differ(now, own) for now, own in self.own.items()}
        self.splits = {
            now: circuit.differ(good[then], bad[then])
            for now, then in whole.registers.items()
            if now not in self.own and good[then] != bad[then]
        }
        self.alarms = [self.outputs_differ, *self.splits.values()]


def proved_equivalent(
    manifest: Manifest, numbers: list[int], controls: list[int], folder: Path
) -> set[int]:
    """Those that no inputs can tell from the design, after a reset from all-zero registers.

    The `controls` are known faults. Both provers get them too, and must fail.
    """
    netlist = _netlist(manifest, folder)
    guesses = {number: _guess_unshared(netlist, number) for number in numbers}
    unshared = {number: own for number, own in guesses.items() if own is not None}
    unshared |= {number: set() for number in controls}
    proved, refuted = _prove_with_abc(netlist, unshared, folder)
    schedule = _proved_schedule(netlist, folder)
    for number in sorted(unshared.keys() - proved - refuted | set(controls)):
        if _prove_by_induction(_Miter(netlist, number, unshared[number]), schedule):
            proved.add(number)
    assert proved.isdisjoint(controls), "a mutant that was caught was also proved equivalent"
    return proved


def _bits_of(number: int, signals: list[int]) -> dict[int, int]:
    return {signal: number >> bit & 1 for bit, signal in enumerate(signals)}


# Guesses


def _guess_unshared(netlist: _Netlist, number: int) -> set[int] | None:
    """The registers in which the mutant is seen to differ. None if its outputs do."""
    miter = _Miter(netlist, number, netlist.circuit.registers)
    signals = np.array(list(miter.differs.values()))
    seen = np.zeros(len(signals), bool)
    for values in _simulate(miter):
        if values[miter.outputs_differ].any():
            return None
        seen |= values[signals].any(axis=1)
    return {register for register, differs in zip(miter.differs, seen, strict=True) if differs}


def _guess_lemmas(miter: _Miter, lemmas: Iterable[_Lemma]) -> list[_Lemma]:
    """Those of them that are not seen to fail."""
    pairs = np.array(list(lemmas), int).reshape(-1, 2)
    for values in _simulate(miter):
        pairs = pairs[~(values[pairs[:, 0]] & values[pairs[:, 1]]).any(axis=1)]
    return [(a, b) for a, b in pairs.tolist()]


def _simulate(miter: _Miter) -> Iterator[_Runs]:
    """Every signal in each clock after a reset. Memories start with noise, to have some data."""
    circuit, generator = miter.circuit, np.random.default_rng(0)
    values = np.zeros((circuit.last + 2, _RANDOM_RUNS // 64), np.uint64)

    def drive(signals: NDArray[np.int64], runs: _Runs) -> None:
        values[signals], values[signals + 1] = runs, ~runs

    def noise(rows: int, halvings: int = 1) -> _Runs:
        """One bit in 2 ** halvings is high."""
        shape = halvings, rows, values.shape[1]
        return np.bitwise_and.reduce(generator.integers(1 << 64, size=shape, dtype=np.uint64))

    inputs = np.array(list(circuit.inputs))
    names, ports = np.unique(list(circuit.inputs.values()), return_inverse=True)
    reset = inputs[names[ports] == "rst"]
    # In each run, a port's bits are mostly low, mostly high or neither.
    leans, upwards, wavers = (noise(len(names))[ports] for _ in range(3))
    wavers |= noise(len(names))[ports]
    now, then = np.array(list(circuit.registers.items())).T
    drive(np.array([_LOW]), values[:1])
    drive(now, noise(len(now)))
    drive(np.array(list(miter.own.values()), int), values[list(miter.own)])
    layers = _layers(circuit)
    for clock in range(_RANDOM_CLOCKS):
        drive(inputs, (noise(len(inputs), 4) & wavers ^ upwards) & leans | noise(len(inputs)) & ~leans)
        drive(reset, noise(1, 9) if clock else values[[_HIGH]])
        for signals, a, b in layers:
            drive(signals, values[a] & values[b])
        if clock:
            yield values
        drive(now, values[then])


def _layers(circuit: _Circuit) -> list[NDArray[np.int64]]:
    """Gates that can be evaluated together, as rows of outputs, first inputs and second inputs."""
    depths: dict[int, int] = {}
    layers: dict[int, list[tuple[int, int, int]]] = {}
    for (a, b), signal in circuit.gates.items():
        depths[signal] = 1 + max(depths.get(a & ~1, 0), depths.get(b & ~1, 0))
        layers.setdefault(depths[signal], []).append((signal, a, b))
    return [np.array(layers[depth]).T for depth in sorted(layers)]


# Proofs by ABC


def _prove_with_abc(
    netlist: _Netlist, unshared: dict[int, set[int]], folder: Path
) -> tuple[set[int], set[int]]:
    """The mutants proved and those refuted. Registers that turn out to split join `unshared`."""
    proved, refuted, waiting = set(), set(), list(unshared)
    # `scorr` may leave no register, which only `iprove` accepts.
    engine = f"scorr; {_PDR}; iprove"
    for _ in range(_ATTEMPTS):
        miters = {number: _Miter(netlist, number, unshared[number]) for number in waiting}
        questions = {f"mutant{n}": (miter.circuit, miter.alarms) for n, miter in miters.items()}
        answers, waiting = _ask_abc(engine, questions, folder), []
        for (number, miter), (never, alarm) in zip(miters.items(), answers, strict=True):
            if never:
                proved.add(number)
            elif alarm == 0:
                refuted.add(number)
            elif alarm is not None:
                unshared[number].add(list(miter.splits)[alarm - 1])
                waiting.append(number)
    return proved, refuted


def _ask_abc(
    engine: str, questions: dict[str, tuple[_Circuit, list[int]]], folder: Path
) -> list[tuple[bool, int | None]]:
    """For each circuit: is it proved that no alarm ever rises, and else which is seen to?"""
    if not questions:
        return []
    for name, (circuit, alarms) in questions.items():
        (folder / f"{name}.blif").write_text(_blif(circuit.behind(alarms), alarms))
        (folder / f"{name}.status").unlink(missing_ok=True)
    (folder / "gate.v").write_text(_GATE)
    asking = [_QUESTION.format(name=name, engine=engine) for name in questions]
    script = ["write_blif gate.blif", *asking, "read_blif gate.blif; strash; map"]
    (folder / "proofs.abc").write_text("\n".join(script) + "\n")
    run_yosys(_ABC, folder)
    # The first line is the verdict, a depth, a name, and for a failure its alarm and its clock.
    lines = ((folder / f"{name}.status").read_text().splitlines()[0].split() for name in questions)
    return [
        (verdict == "snl_UNSAT", int(failure[0]) if verdict == "snl_SAT" and failure else None)
        for verdict, _, _, *failure in lines
    ]


def _blif(circuit: _Circuit, alarms: list[int]) -> str:
    def gate(name: str, *signals: int) -> str:
        nets = " ".join(f"s{signal & ~1}" for signal in signals)
        return f".names {nets} {name}\n{''.join('10'[signal & 1] for signal in signals)} 1"

    lines = [
        ".model miter",
        ".inputs " + " ".join(f"s{signal}" for signal in circuit.inputs),
        ".outputs " + " ".join(f"alarm{n}" for n in range(len(alarms))),
        *(f".latch next{now} s{now} 0" for now in circuit.registers),
        f".names s{_LOW}",
        *(gate(f"s{signal}", *pair) for pair, signal in circuit.gates.items()),
        *(gate(f"next{now}", then) for now, then in circuit.registers.items()),
        *(gate(f"alarm{n}", alarm) for n, alarm in enumerate(alarms)),
    ]
    return "\n".join([*lines, ".end\n"])


# Proofs by induction


def _proved_schedule(netlist: _Netlist, folder: Path) -> list[tuple[int, int]]:
    """What a frame engine's control does in a pass, which is too long for ABC to find out.

    Each entry is a clock of the pass and a register or its inverse, which is low in that clock.
    ABC proves the entries for the first clock, and induction those that follow.
    """
    if not netlist.moments:
        return []
    miter = _Miter(netlist, UNMUTATED, ())
    moments = miter.moments[1:]
    signals = [register ^ inverse for register in miter.circuit.registers for inverse in (0, 1)]
    guesses = _guess_lemmas(miter, product(moments, signals))
    # Data is known in a few clocks at most, and then perhaps only by chance.
    clocks_known = Counter(signal & ~1 for _, signal in guesses)
    guesses = [each for each in guesses if clocks_known[each[1] & ~1] > len(moments) // 2]
    first = [lemma for lemma in guesses if lemma[0] == moments[0]]
    questions = {f"start{b}": (miter.circuit, [miter.circuit.both(a, b)]) for a, b in first}
    answers = _ask_abc(_PDR, questions, folder)
    known = [lemma for lemma, (never, _) in zip(first, answers, strict=True) if never]
    circuit = miter.circuit.behind(signal for lemma in guesses for signal in lemma)
    proved = _inductive(circuit, 1, known, [], guesses)
    return [(miter.moments.index(moment), signal) for moment, signal in proved]


def _prove_by_induction(miter: _Miter, schedule: list[tuple[int, int]]) -> bool:
    """With lemmas that say when each unshared register agrees, or has a known value."""
    known = [(miter.moments[clock], signal) for clock, signal in schedule]
    control = {signal ^ inverse for _, signal in schedule for inverse in (0, 1)}
    alarms = [(_HIGH, alarm) for alarm in miter.alarms]
    matters = miter.circuit.behind(miter.alarms).registers
    claims = [
        claim
        for now, own in miter.own.items()
        if own in matters
        for claim in ((miter.differs[now], own, own ^ 1) if now in control else [miter.differs[now]])
    ]
    guesses = _guess_lemmas(miter, product([_HIGH, *miter.moments, *sorted(control)], claims))
    circuit = miter.circuit.behind(s for lemma in known + alarms + guesses for s in lemma)
    return any(_inductive(circuit, depth, known, alarms, guesses) for depth in _DEPTHS)


def _inductive(
    circuit: _Circuit, depth: int, known: list[_Lemma], goals: list[_Lemma], guesses: list[_Lemma]
) -> list[_Lemma]:
    """The goals and as many guesses as can be proved with them, or nothing if a goal cannot.

    They hold in the first `depth` clocks, and in any clock that follows `depth` in which they held.
    """
    lemmas = list(dict.fromkeys(goals + guesses))
    for from_the_start in (True, False):
        unrolled, clocks = _unrolled(circuit, depth + (not from_the_start), from_the_start)
        assumed, checked = ([], clocks) if from_the_start else (clocks[:-1], clocks[-1:])
        with Solver(name="cadical195") as solver:
            solver.add_clause([_literal(_HIGH)])
            for (a, b), signal in unrolled.gates.items():
                solver.append_formula(_and_clauses(*map(_literal, (signal, a, b))))
            for clock, (a, b) in product(clocks, known):
                solver.add_clause([-_literal(clock[a]), -_literal(clock[b])])
            variables = count(_literal(unrolled.new_signal()))
            holds, fails = {}, {}
            for a, b in lemmas:
                holds[a, b], fails[a, b] = next(variables), []
                for clock in assumed:
                    solver.add_clause([-holds[a, b], -_literal(clock[a]), -_literal(clock[b])])
                for clock in checked:
                    if (both := (clock[a], clock[b])) and _LOW not in both:
                        fails[a, b].append(fail := next(variables))
                        solver.append_formula(_and_clauses(fail, *map(_literal, both)))
            while True:
                asked = next(variables)
                solver.add_clause([-asked, *(fail for lemma in lemmas for fail in fails[lemma])])
                solver.conf_budget(_CONFLICTS)
                answer = solver.solve_limited([asked, *(holds[lemma] for lemma in lemmas)])
                if answer is False:
                    break
                if answer is None:
                    return []
                model = solver.get_model()
                failed = {lemma for lemma in lemmas if any(model[v - 1] > 0 for v in fails[lemma])}
                if not failed.isdisjoint(goals):
                    return []
                lemmas = [lemma for lemma in lemmas if lemma not in failed]
                solver.add_clause([-asked])
    return lemmas


def _unrolled(
    circuit: _Circuit, length: int, from_the_start: bool
) -> tuple[_Circuit, list[dict[int, int]]]:
    """So many clocks as one circuit without registers, and where each clock's signals are in it."""
    unrolled, clocks = _Circuit({}), []
    state = {now: _LOW if from_the_start else unrolled.new_signal() for now in circuit.registers}
    for _ in range(length):
        inputs = {signal: unrolled.new_signal() for signal in circuit.inputs}
        clocks.append(unrolled.copy(circuit, inputs | state))
        state = {now: clocks[-1][then] for now, then in circuit.registers.items()}
    return unrolled, clocks


def _literal(signal: int) -> int:
    """As a SAT solver numbers it."""
    return -(signal // 2 + 1) if signal & 1 else signal // 2 + 1


def _and_clauses(out: int, a: int, b: int) -> list[list[int]]:
    return [[-out, a], [-out, b], [out, -a, -b]]


# From Yosys's netlist to gates


def _netlist(manifest: Manifest, folder: Path) -> _Netlist:
    (folder / "observed.v").write_text(_observed(manifest))
    expose = f"expose w:{manifest.taps[0].restart}" if isinstance(manifest, FrameManifest) else ""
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
    moments = [outs.pop(f"moment[{n}]") for n in range(len(outs)) if f"moment[{n}]" in outs]
    ports = {signal: name.partition("[")[0] for name, signal in ins.items()}
    # Yosys may write one gate twice, so each is built anew.
    circuit = _Circuit(ports, last=2 * variables)
    signals = {_LOW: _LOW} | {signal: signal for signal, *_ in inputs + registers}

    def built(signal: int) -> int:
        return signals[signal & ~1] ^ signal & 1

    for signal, a, b in gates:
        signals[signal] = circuit.both(built(a), built(b))
    circuit.registers = {now: built(then) for now, then in registers}
    return _Netlist(circuit, select, [*map(built, outs.values())], [*map(built, moments)])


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
    if isinstance(manifest, FrameManifest):
        clocks = manifest.pass_clocks - PLANNING_CLOCKS - READ_CLOCKS
        pins[manifest.taps[0].restart] = "restart"
        ports.append(f"output [{clocks}:0] moment")
        body += ["wire restart;", _STOPWATCH.format(clocks=clocks, bits=clocks.bit_length())]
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
