"""Gathers the host's bytes into a request, and judges it."""

from myhdl import always, block

from cnn_hdl.devboard.checksum import drive_checksum
from cnn_hdl.devboard.protocol import CHECKSUM_BYTES, Protocol
from cnn_hdl.logic import gates
from cnn_hdl.logic.circuit import Circuit
from cnn_hdl.logic.clocked import Clocked, Counter
from cnn_hdl.logic.convert import convert
from cnn_hdl.logic.gates import Process, Signal
from cnn_hdl.logic.verilog import Module
from cnn_hdl.logic.word import HIGH, LOW, Word

_ABOUT = """{name}: gathers bytes into a request: a command, its payload and a checksum.
The command sets the length. A request also ends, as a bad one, after {quiet} clocks of silence,
so a lost byte cannot put later requests out of step."""


@block
def _follow(
    active: Signal,
    left: Signal,
    ended: Signal,
    clk: Signal,
    rst: Signal,
    valid: Signal,
    length: Signal,
    fewer: Signal,
    is_last: Signal,
    gives_up: Signal,
) -> Process:
    @always(clk.posedge)
    def logic() -> None:
        ended.next = 0
        if rst:
            active.next = 0
        elif active and (gives_up or (valid and is_last)):
            active.next = 0
            ended.next = 1
        elif valid:
            active.next = 1
        if valid:
            left.next = fewer if active else length

    return logic


def request_reader(name: str, protocol: Protocol, quiet_clocks: int) -> Module:
    circuit = Circuit()
    clk, rst, valid = map(circuit.input, ("clk", "rst", "valid"))
    data = circuit.vector("data", 8, port="input")
    ended = circuit.net("ended", 1, "a pulse for each request", "output")
    longest = max(protocol.payload_bytes.values())
    payload = circuit.vector("payload", 8 * longest, "a short one is in the top bytes", "output")
    clocked = Clocked(circuit, clk)

    known, length = LOW, Word.constant(CHECKSUM_BYTES)
    for command, size in protocol.payload_bytes.items():
        named = circuit.equals(f"is_{command.name.lower()}", data, command.value)
        known = circuit.either("is_command", named, known)
        length = circuit.select("length", named, Word.constant(size + CHECKSUM_BYTES), length)

    active, left = circuit.net("active", 1), circuit.net("left", length.top, "bytes to come")
    idle = circuit.inverse("idle", active)
    fewer = circuit.wire("fewer", left.top, "", gates.subtract, left, HIGH.resized(left.width))
    is_last = circuit.equals("is_last", left, 1)
    silent = clocked.cleared_by(circuit.either("heard", valid, idle))
    gives_up = Counter(silent, "silence", quiet_clocks).last
    circuit.place(_follow, [active, left, ended], clk, rst, valid, length, fewer, is_last, gives_up)

    first = clocked.when(circuit.both("begins", valid, idle))
    circuit.output("command", first.register("first_byte", data))
    early = circuit.at_least("before_checksum", left, CHECKSUM_BYTES + 1)
    in_payload = circuit.both("in_payload", active, early)
    gathering = clocked.when(circuit.both("gathers", valid, in_payload))
    gathering.drive(payload, Word.join(data, payload >> 8))

    crc = circuit.vector("crc", 16)
    drive_checksum(clocked.when(valid).cleared_by(circuit.either("anew", rst, ended)), crc, data)
    intact = circuit.both(
        "intact", circuit.equals("complete", left, 0), circuit.equals("adds_up", crc, 0)
    )
    good = circuit.both("sound", intact, first.register("known", known))
    circuit.output("good", good, "with ended: the request may be obeyed")
    return convert(circuit, name, _ABOUT.format(name=name, quiet=quiet_clocks))
