"""A machine's sequencer: it loads, works through the instructions, and sends."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from myhdl import always, always_comb, block

from cnn_hdl.interface.buses import DATA_BITS
from cnn_hdl.interface.registers import STATEMENT_BITS
from cnn_hdl.logic import gates
from cnn_hdl.logic.circuit import Circuit
from cnn_hdl.logic.clocked import Clocked, clocked_circuit
from cnn_hdl.logic.gates import Pins, Process
from cnn_hdl.logic.module import Module, Symbol
from cnn_hdl.logic.word import HIGH, LOW, Word
from cnn_hdl.program.fields import field_of
from cnn_hdl.program.instructions import Branch, Instruction

CLOCKS_BESIDE_A_PASS = 3  # in each instruction
CLOSING_CLOCKS = 2
MOST_ROUNDS = (1 << DATA_BITS) - 1

_STATES = {
    "IDLE": "",
    "LOAD": "",
    "SEND": "",
    "FETCH": "a run: look the instruction up",
    "DECODE": "a run: end it, or start the instruction's pass if it has one",
    "PASS": "a run: pictures go through a unit once",
    "BRANCH": "a run: choose the next instruction",
}
_BRANCHES = {
    Branch.SKIP: "forward, unless a pass has changed something",
    Branch.REPEAT: "back, until the loop has had its rounds",
    Branch.AGAIN: "back, if a pass has changed something",
}


@block
def _state_machine(m: Pins) -> Process:
    @always_comb
    def decode() -> None:
        m.idle.next = m.state == m.IDLE and not m.load_begins
        m.loading.next = m.state == m.LOAD
        m.sending.next = m.state == m.SEND
        m.running.next = m.state == m.PASS
        m.branches.next = m.state == m.BRANCH
        m.in_run.next = m.state == m.FETCH or m.state == m.DECODE or m.running or m.branches
        m.run_starts.next = m.idle and m.run_waits
        m.run_ends.next = m.state == m.DECODE and (m.at_the_end or m.gave_up or m.stopping)
        m.may_load.next = m.idle and not m.run_waits and not m.send_waits
        m.busy.next = not m.may_load or not m.sender_empty

    @always(m.clk.posedge)
    def step() -> None:
        if m.state == m.IDLE:
            if m.load_begins:
                m.state.next = m.LOAD
            elif m.run_waits:
                m.state.next = m.FETCH
            elif m.send_waits:
                m.state.next = m.SEND
        elif m.state == m.LOAD:
            if m.written:
                m.state.next = m.IDLE
        elif m.state == m.SEND:
            if m.all_sent:
                m.state.next = m.IDLE
        elif m.state == m.FETCH:
            if m.has_fields:
                m.state.next = m.DECODE
        elif m.state == m.DECODE:
            if m.run_ends:
                m.state.next = m.IDLE
            elif m.has_a_pass:
                m.state.next = m.PASS
            else:
                m.state.next = m.BRANCH
        elif m.state == m.PASS:
            if m.written:
                m.state.next = m.BRANCH
        else:
            m.state.next = m.FETCH
        if m.rst:
            m.state.next = m.IDLE

    return decode, step


@block
def _commands(m: Pins) -> Process:
    @always(m.clk.posedge)
    def logic() -> None:
        m.run_waits.next = (m.run or m.run_waits) and not m.in_run and not m.rst
        m.send_waits.next = (m.send or (m.send_waits and (m.run_waits or not m.idle))) and not m.rst
        "A stop lasts as long as the load or the run that it is for."
        m.give_up.next = (m.give_up or m.stop) and m.loading
        m.stopping.next = (m.stopping or m.stop) and (m.in_run or m.run_waits) and not m.rst

    return logic


@block
def _branching(m: Pins) -> Process:
    @always_comb
    def decide() -> None:
        m.skips.next = m.branch == m.SKIP and not m.changed
        m.wants_again.next = m.branch == m.AGAIN and m.changed
        m.goes_back.next = (m.branch == m.REPEAT or m.wants_again) and not m.last_round
        m.counts.next = m.branches and (m.branch == m.REPEAT or m.branch == m.AGAIN)

    @always(m.clk.posedge)
    def follow() -> None:
        if m.rst or m.run_starts:
            m.instruction.next = 0
            m.changed.next = 0
            m.gave_up.next = 0
        elif m.branches:
            if m.wants_again and m.last_round:
                m.gave_up.next = 1
            elif m.skips or m.goes_back:
                m.instruction.next = m.to
            else:
                m.instruction.next = m.instruction + 1
            if m.branch == m.SKIP or m.branch == m.AGAIN:
                m.changed.next = 0
        elif m.differs:
            m.changed.next = 1

    return decide, follow


@block
def _round_counter(m: Pins) -> Process:
    @always(m.clk.posedge)
    def logic() -> None:
        if m.run_starts or (m.counts and m.is_this_loop and not m.goes_back):
            m.round.next = 1
        elif m.counts and m.is_this_loop:
            m.round.next = m.next_round

    return logic


@block
def _status(m: Pins) -> Process:
    @always(m.clk.posedge)
    def logic() -> None:
        if m.rst or m.run_starts:
            m.done.next = 0
            m.stopped.next = 0
            m.clocks.next = 0
        elif m.in_run:
            m.done.next = m.run_ends
            m.stopped.next = m.run_ends and m.stopping and not m.at_the_end
            m.clocks.next = m.clocks + 1
        elif m.acknowledge:
            m.done.next = 0
        if m.rst or m.run_starts:
            m.statement.next = 0
        elif m.state == m.DECODE:
            m.statement.next = m.its_statement

    return logic


class Fields(NamedTuple):
    """Of the instruction. They must be right from the clock after `ready`."""

    ready: Word
    at_the_end: Word
    has_a_pass: Word
    statement: Word
    branch: Word
    to: Word
    level: Word
    rounds: Word  # of a REPEAT


def tabled_fields(circuit: Circuit, instructions: Sequence[Instruction]) -> Fields:
    """For a program that is fixed."""

    def field(name: str, value: Callable[[Instruction], int], beyond: int = 0) -> Word:
        return field_of(circuit, name, [*map(value, instructions), beyond])

    return Fields(
        ready=HIGH,
        at_the_end=field("at_the_end", lambda each: 0, beyond=1),
        has_a_pass=field("has_a_pass", lambda each: int(each.work is not None)),
        statement=field("its_statement", lambda each: each.statement.number),
        branch=field("branch", lambda each: int(each.branch)),
        to=field("to", lambda each: each.to),
        level=field("level", lambda each: each.level),
        rounds=field("rounds", lambda each: each.count),
    )


def most_rounds(instructions: Sequence[Instruction]) -> dict[int, int]:
    """For each level at which a loop ends."""
    most: dict[int, int] = {}
    for each in instructions:
        if each.branch in (Branch.REPEAT, Branch.AGAIN):
            rounds = each.count if each.branch == Branch.REPEAT else MOST_ROUNDS
            most[each.level] = max(most.get(each.level, 0), rounds)
    return most


def sequencer(
    name: str,
    about: str,
    length: int,
    fields_in: Callable[[Circuit], Fields],
    loops: Mapping[int, int],
) -> Module:
    """The program has up to `length` instructions. `loops` is as `most_rounds` gives it."""
    circuit, _ = clocked_circuit()
    circuit.flags("input", run="", acknowledge="", send="", stop="")
    circuit.vector("limit_register", DATA_BITS, port="input")
    circuit.flags(
        "input",
        load_begins="",
        written="a load or a pass has been stored",
        differs="a pass that is watched has changed a cell",
        all_sent="the picture has reached the sender",
        sender_empty="",
    )
    circuit.flags("output", loading="", running="a pass is under way", sending="", may_load="")
    circuit.flags("output", busy="", gave_up="", done="", stopped="", run_starts="")
    circuit.flags("output", give_up="end the load as soon as it has to wait")
    circuit.flags("output", branches="an instruction ends")
    circuit.net("instruction", max(length, 2), port="output")
    circuit.vector("statement", STATEMENT_BITS, port="output")
    circuit.vector("clocks", DATA_BITS, port="output")

    circuit.states("state", **_STATES)
    circuit.flags(idle="", in_run="", run_ends="", run_waits="", send_waits="", stopping="")
    circuit.section("The instruction's fields.")
    at = fields_in(circuit)

    circuit.section("The state machine.")
    circuit.place(
        _state_machine, has_fields=at.ready, at_the_end=at.at_the_end, has_a_pass=at.has_a_pass
    )

    circuit.section("A command waits its turn, so one that is given during a load follows it.")
    circuit.place(_commands)

    circuit.flags(changed="", skips="", wants_again="", goes_back="", counts="a loop's round ends")
    last_round = _count_rounds(circuit, at, loops)

    circuit.section("The next instruction.")
    for branch, note in _BRANCHES.items():
        circuit.symbols[branch.name] = Symbol(branch.name, branch.value, 2, f"a branch: {note}")
    to = at.to.resized(circuit["instruction"].width)
    circuit.place(_branching, branch=at.branch.resized(2), to=to, last_round=last_round)

    circuit.section("What software sees. A run that gives up leaves the number of its statement.")
    its_statement = at.statement.resized(STATEMENT_BITS)
    circuit.place(_status, at_the_end=at.at_the_end, its_statement=its_statement)
    return circuit.finish(name, f"{name}: {about}")


def _count_rounds(circuit: Circuit, at: Fields, loops: Mapping[int, int]) -> Word:
    """A counter for each level of loop. Gives whether this instruction's is in its last round."""
    if not loops:
        return LOW
    circuit.section("The rounds of the loops at each level, from 1.")
    next_round, present = circuit.net("next_round", max(loops.values())), LOW
    for level, most in sorted(loops.items()):
        is_this_loop = circuit.equals(f"at_level{level}", at.level, level)
        rounds = circuit.net(f"round{level}", most)
        following = next_round.resized(rounds.width)
        circuit.place(_round_counter, round=rounds, is_this_loop=is_this_loop, next_round=following)
        present = (
            rounds if present is LOW else circuit.select("round", is_this_loop, rounds, present)
        )
    present = present.resized(next_round.width)
    circuit.place(gates.add, out=next_round, a=present, b=Word.constant(1, present.width))
    is_limited = circuit.equals("is_limited", at.branch, Branch.AGAIN)
    most_now = circuit.select("most", is_limited, circuit["limit_register"], at.rounds)
    reached = circuit.wire(
        "reached", 1, "", gates.at_least, a=present, b=most_now.resized(present.width)
    )
    return Clocked(circuit).register("last_round", reached)
