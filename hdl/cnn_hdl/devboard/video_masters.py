"""Between the link's bytes and a frame engine's video ports. A beat's low byte comes first."""

from myhdl import always, always_comb, block

from cnn_hdl.devboard.protocol import BLOCK_BYTES, COUNT_BYTES
from cnn_hdl.devboard.reply import pick
from cnn_hdl.interface.buses import video_input, video_output
from cnn_hdl.logic.clocked import Clocked, Counter, clocked_circuit, memory
from cnn_hdl.logic.gates import Pins, Process
from cnn_hdl.logic.module import Module
from cnn_hdl.logic.word import LOW, Word

_BUFFER_BYTES = 2 * BLOCK_BYTES  # enough for a whole request
_SOURCE = """{name}: keeps each request's bytes, so that none reaches the engine unchecked.
After start, it sends the count bytes that followed the command, as beats."""


@block
def _follow_frame(m: Pins) -> Process:
    @always_comb
    def decode() -> None:
        m.line_ends.next = m.column == m.last_column

    @always(m.clk.posedge)
    def step() -> None:
        if m.restart:
            m.last_column.next = m.last_beat
        if m.rst or m.restart:
            m.first.next = 1
            m.column.next = 0
        elif m.moves:
            m.first.next = 0
            if m.line_ends:
                m.column.next = 0
            else:
                m.column.next = m.column + 1

    return decode, step


@block
def _feed(m: Pins) -> Process:
    @always_comb
    def decode() -> None:
        m.busy.next = m.state != m.IDLE
        m.shifts.next = m.state == m.SHIFT
        m.s_axis_tvalid.next = m.state == m.OFFER
        m.passes.next = m.state == m.OFFER and m.s_axis_tready

    @always(m.clk.posedge)
    def step() -> None:
        if m.state == m.IDLE:
            m.read_at.next = 0
            if m.start:
                m.state.next = m.NEXT
        elif m.state == m.NEXT:
            m.read_at.next = m.read_at + 1
            if m.read_at == m.count:
                m.state.next = m.IDLE
            else:
                m.state.next = m.FETCH
        elif m.state == m.FETCH:
            m.state.next = m.SHIFT
        elif m.state == m.SHIFT:
            if m.fills_beat:
                m.state.next = m.OFFER
            else:
                m.state.next = m.NEXT
        else:
            if m.s_axis_tready:
                m.state.next = m.NEXT
        if m.rst or m.gives_up:
            m.state.next = m.IDLE

    return decode, step


@block
def _judge(m: Pins) -> Process:
    @always_comb
    def logic() -> None:
        m.missing.next = m.taken and not m.m_axis_tvalid
        m.misplaced.next = (
            m.taken
            and m.m_axis_tvalid
            and (m.m_axis_tuser != m.first or m.m_axis_tlast != m.line_ends)
        )

    return logic


def video_marks(name: str) -> Module:
    circuit, _ = clocked_circuit()
    circuit.flags("input", restart="a frame begins", moves="a beat passes")
    circuit.vector("last_beat", 8 * COUNT_BYTES, "of a line, from 0; taken at restart", "input")
    circuit.flags("output", first="the next beat has tuser", line_ends="it has tlast")
    for register in ("column", "last_column"):
        circuit.vector(register, 8 * COUNT_BYTES)
    circuit.place(_follow_frame)
    return circuit.finish(name, f"{name}: follows a frame's beats, to give their tuser and tlast.")


def video_source(name: str, bits: int) -> Module:
    circuit, _ = clocked_circuit()
    circuit.bundle(video_input(bits).flipped())
    circuit.flags("input", hears="", request_ends="", start="", gives_up="", first="", line_ends="")
    heard = circuit.vector("heard", 8, "a byte from the host, with hears", "input")
    circuit.vector("count", 8, port="input")
    circuit.flags("output", busy="", passes="a beat passes")

    circuit.section("The request, with its command at address 0.")
    anew = circuit.or_("anew", circuit["rst"], circuit["request_ends"])
    write_at = Counter(Clocked(circuit, circuit["hears"], anew), "write_at", _BUFFER_BYTES).value
    buffer, fetched = memory(f"{name}_buffer", _BUFFER_BYTES, 8), circuit.vector("fetched", 8)
    pins = {"write": circuit["hears"], "write_at": write_at, "data": heard, "out": fetched}
    circuit.instance(buffer, "buffer", read=circuit["busy"], **pins)

    circuit.section("Each beat is put together a byte at a time.")
    circuit.states("state", IDLE="", NEXT="", FETCH="", SHIFT="", OFFER="")
    shifts, beat = circuit.net("shifts", 1), circuit["s_axis_tdata"]
    filled = Counter(Clocked(circuit, shifts, circuit["start"]), "filled", bits // 8)
    circuit.place(_feed, fills_beat=filled.last)
    Clocked(circuit, shifts).drive(beat, Word.join(fetched, beat) >> 8)
    circuit.assign(circuit["s_axis_tuser"], circuit["first"])
    circuit.assign(circuit["s_axis_tlast"], circuit["line_ends"])
    return circuit.finish(name, _SOURCE.format(name=name))


def video_sink(name: str, bits: int) -> Module:
    circuit, _ = clocked_circuit()
    circuit.bundle(video_output(bits).flipped())
    circuit.flags("input", restart="a frame begins", taken="data has gone", first="", line_ends="")
    circuit.flags("output", missing="no beat was there", misplaced="its tuser or tlast is wrong")
    circuit.place(_judge)
    taken, anew = circuit["taken"], circuit.or_("anew", circuit["rst"], circuit["restart"])
    place = Counter(Clocked(circuit, taken, anew), "place", bits // 8)
    passes = circuit.output("passes", circuit.and_("beat_gone", taken, place.last))
    circuit.assign(circuit["m_axis_tready"], passes)
    parts = [circuit["m_axis_tdata"].part(index, 8) for index in range(bits // 8)]
    part = pick(circuit, "part", place.value, parts)
    circuit.output("data", circuit.select("shown", circuit["m_axis_tvalid"], part, LOW))
    about = f"{name}: shows beats a byte at a time. It never waits, as the engine is far faster."
    return circuit.finish(name, about)
