"""A serial port of 8 data bits, no parity and 1 stop bit. A bit lasts `divisor` clocks."""

from cnn_hdl.logic.circuit import Circuit
from cnn_hdl.logic.clocked import Clocked, Counter
from cnn_hdl.logic.convert import convert
from cnn_hdl.logic.verilog import Module
from cnn_hdl.logic.word import HIGH, LOW, Word

_BITS = 10  # with the start and the stop


def uart_receiver(name: str, divisor: int) -> Module:
    circuit = Circuit()
    clk, rst, rx = map(circuit.input, ("clk", "rst", "rx"))
    clocked = Clocked(circuit, clk)
    line = clocked.delay("line", rx, 2)  # rx is not synchronous to clk
    idle = circuit.net("idle", 1)
    timing = clocked.cleared_by(idle)
    middle = Counter(timing, "phase", divisor).at(divisor // 2 - 1)
    place = Counter(timing.when(middle), "place", _BITS)
    stops = circuit.both("stops", middle, place.last)
    glitch = circuit.both("glitch", circuit.both("at_start", middle, place.at(0)), line)
    ends = circuit.either("ends", stops, glitch)
    clocked.cleared_by(rst).drive(idle, circuit.select("idle_next", idle, line, ends), HIGH)

    bits = circuit.vector("bits", 9, "the data, below the stop bit")
    clocked.when(middle).drive(bits, Word.join(line, bits >> 1))
    circuit.output("data", bits.resized(8))
    valid = clocked.cleared_by(rst).register("framed", circuit.both("stop_is_high", stops, line))
    circuit.output("valid", valid, "a pulse for each byte")
    about = f"{name}: receives at {divisor} clocks a bit. A byte with no stop bit is dropped."
    return convert(circuit, name, about)


def uart_sender(name: str, divisor: int) -> Module:
    circuit = Circuit()
    clk, rst = map(circuit.input, ("clk", "rst"))
    data = circuit.vector("data", 8, port="input")
    send = circuit.input("send", 1, "take the data; only while ready")
    ready = circuit.net("ready", 1, port="output")
    clocked = Clocked(circuit, clk, reset=rst)
    timing = clocked.cleared_by(ready)
    bit_ends = Counter(timing, "phase", divisor).last
    place = Counter(timing.when(bit_ends), "place", _BITS)
    ends = circuit.both("ends", bit_ends, place.last)
    waits = circuit.inverse("waits", send)
    clocked.drive(ready, circuit.select("ready_next", ready, waits, ends), HIGH)

    bits = circuit.vector("bits", 9, "what is left to send, lowest first")
    following = circuit.select("bits_next", send, Word.join(data, LOW), Word.join(HIGH, bits >> 1))
    moves = circuit.either("moves", send, bit_ends)
    clocked.when(moves).drive(bits, following, Word.constant(bits.top))
    circuit.output("tx", bits.bit(0))
    return convert(circuit, name, f"{name}: sends at {divisor} clocks a bit.")
