"""The AXI4-Stream input. Whatever arrives, whole frames of the right size come out."""

from myhdl import always, always_comb, block

from cnn_hdl.buses.raster import Raster
from cnn_hdl.interface.buses import video_input
from cnn_hdl.logic.clocked import Clocked, clocked_circuit
from cnn_hdl.logic.countdown import Length, counter
from cnn_hdl.logic.gates import Pins, Process
from cnn_hdl.logic.lag import Lag
from cnn_hdl.logic.module import Module
from cnn_hdl.logic.word import LOW, Word

_ABOUT = """{name}: takes video frames, and checks their tuser and tlast.
received_restart is high as a frame begins, and received_advance for each of its beats.
A broken frame is filled up with zeros, and then input is dropped until the next start of frame."""


@block
def _input_register(m: Pins) -> Process:
    @always_comb
    def ready() -> None:
        m.may_refill.next = not m.held or m.takes or m.drops
        m.s_axis_tready.next = m.may_refill and not m.rst

    @always(m.clk.posedge)
    def refill() -> None:
        if m.may_refill:
            m.held.next = m.s_axis_tvalid
            m.held_user.next = m.s_axis_tuser
            m.held_last.next = m.s_axis_tlast
            m.held_data.next = m.s_axis_tdata
        if m.rst:
            m.held.next = 0

    return ready, refill


@block
def _events(m: Pins) -> Process:
    @always_comb
    def logic() -> None:
        m.idle.next = m.state == m.IDLE
        m.draining.next = m.drains and m.state == m.DRAIN
        "A frame begins as its first beat arrives, so that the second need not wait."
        m.begins.next = (
            m.idle
            and m.may_begin
            and ((m.s_axis_tvalid and m.s_axis_tuser) or (m.held and m.held_user))
        )
        m.drops.next = m.idle and m.held and not m.held_user
        m.next_frame_waits.next = m.held and m.held_user and not m.at_first_beat
        m.takes.next = m.state == m.PIXELS and m.room and m.held and not m.next_frame_waits
        m.advances.next = m.takes or (m.room and not m.idle and m.state != m.PIXELS)

    return logic


@block
def _state_machine(m: Pins) -> Process:
    @always(m.clk.posedge)
    def logic() -> None:
        if m.state == m.IDLE:
            m.at_first_beat.next = 1
            if m.begins:
                m.state.next = m.PIXELS
            if m.drops:
                m.error.next = 1
        elif m.state == m.PIXELS:
            if m.takes:
                m.at_first_beat.next = 0
                if m.frame_ends:
                    m.state.next = m.after_frame
                    m.error.next = not m.held_last
                elif m.held_last != m.line_ends:
                    m.state.next = m.ZEROS
                    m.error.next = 1
                elif m.pads and m.line_ends:
                    m.state.next = m.PADDING
            elif m.next_frame_waits or (m.give_up and not m.held):
                m.state.next = m.ZEROS
                m.error.next = 1
        elif m.state == m.PADDING:
            if m.room and m.frame_ends:
                m.state.next = m.after_frame
                m.error.next = 0
            elif m.room and m.row_ends:
                m.state.next = m.PIXELS
        elif m.state == m.ZEROS:
            if m.room and m.frame_ends:
                m.state.next = m.after_frame
        else:
            if m.room and m.drained:
                m.state.next = m.IDLE
        if m.rst:
            m.state.next = m.IDLE
            m.error.next = 0

    return logic


def receiver(name: str, bits: int, raster: Raster, drain: Lag) -> Module:
    """Each frame is followed by `drain` more beats."""
    circuit, clocked = clocked_circuit()
    circuit.bundle(video_input(bits))
    circuit.flags(
        "input",
        may_begin="a new frame may start",
        room="beats may go on",
        give_up="do not wait for the rest of this frame",
    )
    circuit.flags("output", error="from a fault to the end of the next good frame")

    circuit.section("One beat is held here while the state machine looks at it.")
    circuit.flags(held="", held_user="", held_last="", may_refill="")
    data = circuit.vector("held_data", bits)
    circuit.flags(takes="the held beat goes on", drops="it is outside any frame")
    circuit.place(_input_register)

    circuit.section("What happens in this clock.")
    circuit.states(
        "state",
        IDLE="between frames",
        PIXELS="passing a line on",
        PADDING="adding beats after a line, to fill a row",
        ZEROS="filling up a broken frame",
        DRAIN="adding beats after a frame, to push its last lines through",
    )
    circuit.flags(idle="", draining="", begins="", at_first_beat="", next_frame_waits="")
    circuit.flags(advances="a beat goes on, whether it came in or was added")
    drains = drain != Lag()
    circuit.place(_events, drains=Word.constant(int(drains)))

    circuit.section("The place in the frame.")
    slots, rows, pictures = raster.lengths_in(circuit)
    counting, advances = clocked.cleared_by(circuit["idle"]), circuit["advances"]
    slot = counter(counting.when(advances), "slot", slots)
    next_row = circuit.and_("next_row", advances, slot.last)
    row = counter(counting.when(next_row), "row", rows)
    picture = counter(
        counting.when(circuit.and_("next_picture", next_row, row.last)), "picture", pictures
    )
    places = {
        "line_ends": slot.at(raster.beats - raster.slots - 1),
        "row_ends": slot.last,
        "frame_ends": circuit.and_(
            "frame_ends", slot.last, circuit.and_("at_last_line", row.last, picture.last)
        ),
        "drained": _drained(clocked, drain.length(circuit, "drain_beats", slots)),
    }

    circuit.section("The state machine.")
    after_frame = circuit.symbols["DRAIN" if drains else "IDLE"]
    pads = Word.constant(int(raster.slots > raster.beats))
    circuit.place(_state_machine, pads=pads, after_frame=after_frame, **places)

    circuit.section("The outputs. A beat that was added is zero.")
    circuit.output("received_restart", clocked.register("began", circuit["begins"]))
    circuit.output("received_advance", clocked.register("advanced", advances))
    beat = circuit.select("beat", circuit["takes"], data, LOW)
    circuit.output("received", Clocked(circuit).register("taken", beat))
    if raster.has_settings:
        circuit.assign(circuit.net("between_frames", 1, port="output"), circuit["idle"])
    return circuit.finish(name, _ABOUT.format(name=name))


def _drained(clocked: Clocked, beats: Length) -> Word:
    """High with the last of the beats that follow a frame."""
    circuit, waits = clocked.circuit, clocked.circuit["idle"]
    if isinstance(beats, Word):  # which is late, since the size changes as a frame begins
        beats = Clocked(circuit).register("drain_length", beats)
        waits = circuit.not_("not_draining", circuit["draining"])
    moves = circuit.and_("drain_advances", circuit["room"], circuit["draining"])
    return counter(Clocked(circuit, moves, waits), "drain_count", beats or 1).last
