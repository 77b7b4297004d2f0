"""The AXI4-Stream input. Whatever arrives, whole frames of the right size come out."""

from myhdl import always, always_comb, block

from cnn_hdl.logic.circuit import Circuit
from cnn_hdl.logic.clocked import Clocked, Counter
from cnn_hdl.logic.convert import convert
from cnn_hdl.logic.gates import Process, Signal
from cnn_hdl.logic.verilog import Module
from cnn_hdl.logic.word import LOW

_ABOUT = """{name}: takes video frames, and checks their tuser and tlast.
A frame begins with a pulse on restart, and each of its beats is a pulse on advance. A broken
frame is filled up with zeros, and then input is dropped until the next start of frame."""


@block
def _decide(
    begins: Signal,
    takes: Signal,
    cut_short: Signal,
    stray: Signal,
    moves: Signal,
    ready: Signal,
    full: Signal,
    user: Signal,
    offered_start: Signal,
    give_up: Signal,
    active: Signal,
    fresh: Signal,
    filling: Signal,
    may_begin: Signal,
    room: Signal,
) -> Process:
    @always_comb
    def events() -> None:
        # A frame begins as its first beat arrives, so that the second need not wait.
        begins.next = (offered_start or (full and user)) and not active and may_begin
        stray.next = full and not user and not active
        takes.next = full and active and room and not filling and (fresh or not user)
        cut_short.next = (
            active and not filling and ((full and user and not fresh) or (give_up and not full))
        )

    @always_comb
    def results() -> None:
        moves.next = takes or (active and room and filling)
        ready.next = not full or takes or stray

    return events, results


@block
def _remember(
    active: Signal,
    fresh: Signal,
    broken: Signal,
    padding: Signal,
    flushing: Signal,
    error: Signal,
    clk: Signal,
    rst: Signal,
    begins: Signal,
    takes: Signal,
    cut_short: Signal,
    stray: Signal,
    moves: Signal,
    last: Signal,
    line_ends: Signal,
    row_ends: Signal,
    frame_ends: Signal,
    all_done: Signal,
) -> Process:
    @always(clk.posedge)
    def logic() -> None:
        if begins:
            active.next = 1
            fresh.next = 1
        if moves:
            fresh.next = 0
            padding.next = (padding or line_ends) and not row_ends
            if frame_ends and not flushing:
                flushing.next = 1
                error.next = broken
        if cut_short or (takes and last != line_ends):
            broken.next = 1
            error.next = 1
        if stray:
            error.next = 1
        if rst or (moves and all_done):
            active.next = 0
            broken.next = 0
            padding.next = 0
            flushing.next = 0
        if rst:
            error.next = 0

    return logic


def receiver(name: str, bits: int, beats: int, slots: int, height: int, flush: int) -> Module:
    """Each row of `beats` is padded to `slots`, and each frame is followed by `flush` more."""
    circuit = Circuit()
    clk, rst, valid, user_in, last_in = map(
        circuit.input, ("clk", "rst", "tvalid", "tuser", "tlast")
    )
    data_in, ready = circuit.vector("tdata", bits, port="input"), circuit.net("ready", 1)
    circuit.output("tready", circuit.both("accepts", ready, circuit.inverse("not_rst", rst)))
    give_up = circuit.input("give_up", 1, "do not wait for the rest of this frame")
    may_begin = circuit.input("may_begin", 1, "a new frame may start")
    room = circuit.input("room", 1, "beats may go on")
    error = circuit.net("error", 1, "from a fault to the end of the next good frame", "output")
    clocked = Clocked(circuit, clk)
    full = (
        clocked.when(ready)
        .cleared_by(rst)
        .register("full", valid, "a beat waits in user, last and data")
    )
    user, last, data = (
        clocked.when(ready).register(*each)
        for each in (("user", user_in), ("last", last_in), ("data", data_in))
    )
    events = [circuit.net(net, 1) for net in ("begins", "takes", "cut_short", "stray", "moves")]
    state = [circuit.net(net, 1) for net in ("active", "fresh", "broken", "padding", "flushing")]
    (begins, takes, _, _, moves), (active, fresh, broken, padding, flushing) = events, state
    filling = circuit.either("filling", broken, circuit.either("extra", padding, flushing))
    offered_start = circuit.both("offered_start", valid, user_in)
    beat = full, user, offered_start, give_up
    circuit.place(_decide, [*events, ready], *beat, active, fresh, filling, may_begin, room)

    counting = clocked.cleared_by(circuit.inverse("idle", active))
    slot = Counter(counting.when(moves), "slot", slots)
    row = Counter(counting.when(circuit.both("row_moves", moves, slot.last)), "row", height)
    all_done = frame_ends = circuit.both("frame_ends", slot.last, row.last)
    if flush:
        flushed = Counter(
            counting.when(circuit.both("flush_moves", moves, flushing)), "flushed", flush
        )
        all_done = circuit.both("all_done", flushing, flushed.last)
    position = slot.at(beats - 1), slot.last, frame_ends, all_done
    circuit.place(_remember, [*state, error], clk, rst, *events, last, *position)

    circuit.output("restart", clocked.cleared_by(rst).register("began", begins))
    circuit.output("advance", clocked.cleared_by(rst).register("moved", moves))
    circuit.output("beat", clocked.register("taken", circuit.select("or_zero", takes, data, LOW)))
    return convert(circuit, name, _ABOUT.format(name=name))
