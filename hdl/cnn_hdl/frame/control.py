"""The frame engine's sequencer: it loads, runs passes over the store, and sends."""

import numpy as np
from myhdl import always, always_comb, block

from cnn_hdl.chain.layout import Layout
from cnn_hdl.interface.buses import DATA_BITS
from cnn_hdl.logic.arithmetic import weighted_sum
from cnn_hdl.logic.circuit import Circuit
from cnn_hdl.logic.clocked import Clocked, clocked_circuit
from cnn_hdl.logic.gates import Pins, Process
from cnn_hdl.logic.lookup import lookup
from cnn_hdl.logic.module import Module
from cnn_hdl.logic.word import HIGH, LOW, Word

PLANNING_CLOCKS = 3  # before each pass, and once more to find that the run is over

_STATES = {
    "IDLE": "",
    "LOAD": "",
    "SEND": "",
    "SUBTRACT": "a run: find how many steps are left",
    "COMPARE": "a run: find whether it is over, and how many stages the next pass needs",
    "DECIDE": "a run: end it, or start the pass",
    "PASS": "a run: the picture goes through the stages once",
}


@block
def _state_machine(m: Pins) -> Process:
    @always_comb
    def decode() -> None:
        m.idle.next = m.state == m.IDLE and not m.load_begins
        m.loading.next = m.state == m.LOAD
        m.sending.next = m.state == m.SEND
        m.running.next = m.state == m.PASS
        m.in_run.next = (
            m.state == m.SUBTRACT or m.state == m.COMPARE or m.state == m.DECIDE or m.running
        )
        m.run_starts.next = m.idle and m.run_waits
        m.may_load.next = m.idle and not m.run_waits and not m.send_waits
        m.busy.next = not m.may_load or not m.sender_empty

    @always(m.clk.posedge)
    def step() -> None:
        if m.state == m.IDLE:
            if m.load_begins:
                m.state.next = m.LOAD
            elif m.run_waits:
                m.state.next = m.SUBTRACT
            elif m.send_waits:
                m.state.next = m.SEND
        elif m.state == m.LOAD:
            if m.counted:
                m.state.next = m.IDLE
        elif m.state == m.SEND:
            if m.all_sent:
                m.state.next = m.IDLE
        elif m.state == m.SUBTRACT:
            m.state.next = m.COMPARE
        elif m.state == m.COMPARE:
            m.state.next = m.DECIDE
        elif m.state == m.DECIDE:
            if m.finished:
                m.state.next = m.IDLE
            else:
                m.state.next = m.PASS
        else:
            if m.counted:
                m.state.next = m.SUBTRACT
        if m.rst:
            m.state.next = m.IDLE

    return decode, step


@block
def _commands(m: Pins) -> Process:
    @always(m.clk.posedge)
    def logic() -> None:
        if m.run and not m.in_run and not m.run_waits:
            m.run_waits.next = 1
            m.ends_if_settled.next = m.until_settled
            m.resumes.next = m.resume
            m.steps_asked.next = m.steps_register
        m.send_waits.next = m.send or (m.send_waits and (m.run_waits or not m.idle))
        "A stop lasts as long as the load or the run that it is for."
        m.give_up.next = (m.give_up or m.stop) and m.loading
        m.stopping.next = (m.stopping or m.stop) and (m.in_run or m.run_waits)
        if m.rst or m.in_run:
            m.run_waits.next = 0
        if m.rst:
            m.send_waits.next = 0
            m.stopping.next = 0

    return logic


@block
def _progress(m: Pins) -> Process:
    @always_comb
    def events() -> None:
        m.pass_ends.next = m.running and m.counted

    @always(m.clk.posedge)
    def plan() -> None:
        m.steps_left.next = m.steps_asked - m.done
        m.finished.next = m.steps_left == 0 or m.settled or m.stopping
        if not m.running:
            m.active.next = m.planned

    @always(m.clk.posedge)
    def counters() -> None:
        if m.rst or (m.run_starts and not m.resumes):
            m.done.next = 0
            m.clocks.next = 0
        elif m.in_run:
            m.clocks.next = m.clocks + 1
            if m.pass_ends:
                m.done.next = m.done + m.steps_in_pass
        elif m.preset:
            m.done.next = m.steps_register
            m.clocks.next = m.steps_register

    @always(m.clk.posedge)
    def settling() -> None:
        if m.rst or m.run_starts or m.loading:
            m.settled.next = 0
        elif m.pass_ends:
            m.settled.next = m.ends_if_settled and m.whole_generation and not m.changed

    return events, plan, counters, settling


@block
def _phase(m: Pins) -> Process:
    @always_comb
    def decode() -> None:
        m.generation_starts.next = m.phase == 0
        m.whole_generation.next = (m.saw_start or m.generation_starts) and m.next_phase == 0

    @always(m.clk.posedge)
    def logic() -> None:
        if m.pass_ends:
            m.phase.next = m.next_phase
            m.saw_start.next = m.saw_start or m.generation_starts
        if m.run_starts:
            m.saw_start.next = 0
        if m.rst or m.loading:
            m.phase.next = 0

    return decode, logic


def control(name: str, layout: Layout, per_generation: int) -> Module:
    """`per_generation` is how many stages' work makes a generation."""
    (circuit, _), stages = clocked_circuit(), layout.stages
    circuit.flags("input", run="", until_settled="", send="", stop="", resume="", preset="")
    circuit.vector("steps_register", DATA_BITS, port="input")
    circuit.flags(
        "input",
        load_begins="",
        counted="a load or a pass has been stored and tallied",
        changed="that pass changed a cell",
        all_sent="the picture has reached the sender",
        sender_empty="",
    )
    circuit.flags("output", loading="", running="a pass is under way", sending="", may_load="")
    circuit.flags("output", busy="", settled="", give_up="end the load as soon as it has to wait")
    for counter in ("done", "clocks"):
        circuit.vector(counter, DATA_BITS, port="output")

    circuit.section("The state machine.")
    circuit.states("state", **_STATES)
    circuit.flags(idle="", in_run="", run_starts="", run_waits="", send_waits="", finished="")
    circuit.place(_state_machine)

    circuit.section(
        "A command waits its turn, so one that is given during a load follows the load."
    )
    circuit.flags(ends_if_settled="", resumes="", stopping="")
    circuit.vector("steps_asked", DATA_BITS, "STEPS, as it was at the run command")
    circuit.place(_commands)

    circuit.section("A pass uses every stage, unless fewer steps are left.")
    left = circuit.vector("steps_left", DATA_BITS)
    active = circuit.net("active", max(stages, 2), "the stages that work in this pass")
    circuit.flags(pass_ends="")
    enough = circuit.at_least("enough_left", left, stages)
    planned = circuit.select("planned", enough, Word.constant(stages), left.resized(active.width))
    whole_generation = HIGH
    if per_generation > 1:
        planned, whole_generation = _by_generations(circuit, planned, active, per_generation)

    circuit.section("The run's progress.")
    circuit.place(
        _progress,
        planned=planned.resized(active.width),
        steps_in_pass=active.resized(DATA_BITS),
        whole_generation=whole_generation,
    )

    if layout.bypass:
        _shortcut(circuit, layout, active)
    return circuit.finish(name, f"{name}: loads, runs passes over the store, and sends.")


def _shortcut(circuit: Circuit, layout: Layout, active: Word) -> None:
    """The last stage always works, since it shows what changed."""
    counts, size, plain = np.arange(1, layout.stages + 1), layout.group, Clocked(circuit)
    entered = np.minimum(-(-counts // size) * size, layout.stages)  # stages from the entry on
    circuit.section("A short pass bypasses the first stages of the last group.")
    spare = lookup(circuit, "spare_stages", active, counts, entered - counts)
    skips = (circuit.at_least(f"skips_{n}", spare, n) for n in reversed(range(1, size)))
    bypass = plain.register("skipped", Word.join(LOW, *skips).whole())
    circuit.output("bypass", bypass, "bit n: stage n + 1 of the last group passes its input on")
    if layout.entries:
        circuit.section("It enters at the latest group that leaves it enough stages.")
        flags = [
            lookup(circuit, f"enters_at_{n + 1}", active, counts, entered == layout.stages - n)
            for n in reversed(layout.entries)
        ]
        enters = plain.register("entered", Word.join(*flags).whole())
        circuit.output("enters", enters, "bit n: the pass enters at group n + 2")


def _by_generations(
    circuit: Circuit, planned: Word, active: Word, length: int
) -> tuple[Word, Word]:
    """The stages for the next pass, and whether this pass ends a generation that the run began."""
    circuit.section("To see a generation settle, a pass must end where the generation does.")
    phase = circuit.net("phase", max(length - 1, 2), "steps into the generation")
    circuit.flags(saw_start="this run saw the generation begin", whole_generation="")
    circuit.flags("output", generation_starts="")
    rest = weighted_sum(
        circuit, "rest", [(phase, -1)], length, top=length, note="of this generation"
    )
    sign = max(planned.width, rest.width)
    overshoot = weighted_sum(
        circuit, "overshoot", [(planned, 1), (rest, -1)], 1 << sign, top=(2 << sign) - 1
    )
    cut = circuit.and_("cut", circuit["ends_if_settled"], overshoot.bit(sign))
    reached = weighted_sum(circuit, "reached", [(phase, 1), (active, 1)])
    sums = np.arange(reached.top + 1)
    next_phase = lookup(circuit, "next_phase", reached, sums, sums % length)
    circuit.place(_phase, next_phase=next_phase.resized(phase.width))
    return circuit.select("within_generation", cut, rest, planned), circuit["whole_generation"]
