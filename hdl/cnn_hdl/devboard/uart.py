"""A serial port of 8 data bits, no parity and 1 stop bit. A bit lasts `divisor` clocks."""

from myhdl import always, block

from cnn_hdl.logic.clocked import Clocked, Counter, clocked_circuit
from cnn_hdl.logic.gates import Pins, Process
from cnn_hdl.logic.module import Module
from cnn_hdl.logic.word import HIGH, LOW, Word

_BITS = 10  # with the start and the stop


@block
def _receive(m: Pins) -> Process:
    @always(m.clk.posedge)
    def logic() -> None:
        m.valid.next = m.middle and m.at_stop and m.line and not m.rst
        if m.rst:
            m.idle.next = 1
        elif m.idle:
            m.idle.next = m.line
        elif m.middle:
            "A start bit that is over by its middle was a glitch."
            m.idle.next = m.at_stop or (m.at_start and m.line)

    return logic


@block
def _send(m: Pins) -> Process:
    @always(m.clk.posedge)
    def logic() -> None:
        if m.rst:
            m.ready.next = 1
            m.bits.next = m.all_high
        elif m.send:
            m.ready.next = 0
            m.bits.next = m.start_and_data
        elif m.bit_ends:
            m.ready.next = m.ready or m.at_stop
            m.bits.next = m.shifted

    return logic


def uart_receiver(name: str, divisor: int) -> Module:
    circuit, _ = clocked_circuit()
    clocked = Clocked(circuit)
    circuit.section("rx is not synchronous to clk.")
    line = clocked.delay("line", circuit.input("rx"), 2)
    circuit.section("Each bit is sampled in its middle.")
    timing = clocked.cleared_by(circuit.net("idle", 1))
    middle = Counter(timing, "phase", divisor).at(divisor // 2 - 1)
    place = Counter(timing.when(middle), "place", _BITS)
    bits = circuit.vector("bits", 9, "the data, below the stop bit")
    clocked.when(middle).drive(bits, Word.join(line, bits >> 1))
    circuit.output("data", bits.resized(8))
    circuit.flags("output", valid="a pulse for each byte")
    circuit.place(_receive, middle=middle, at_start=place.at(0), at_stop=place.last)
    about = f"{name}: receives at {divisor} clocks a bit. A byte with no stop bit is dropped."
    return circuit.finish(name, about)


def uart_sender(name: str, divisor: int) -> Module:
    circuit, clocked = clocked_circuit()
    data = circuit.vector("data", 8, port="input")
    circuit.input("send", 1, "take the data; only while ready")
    timing = clocked.cleared_by(circuit.net("ready", 1, port="output"))
    bit_ends = Counter(timing, "phase", divisor).last
    place = Counter(timing.when(bit_ends), "place", _BITS)
    bits = circuit.vector("bits", 9, "what is left to send, lowest first")
    circuit.place(
        _send,
        bit_ends=bit_ends,
        at_stop=place.last,
        all_high=Word.constant(bits.top),
        start_and_data=Word.join(data, LOW),
        shifted=Word.join(HIGH, bits >> 1),
    )
    circuit.output("tx", bits.bit(0))
    return circuit.finish(name, f"{name}: sends at {divisor} clocks a bit.")
