"""Gathers the host's bytes into a request, and judges it."""

from collections.abc import Mapping

from myhdl import always, block

from cnn_hdl.devboard.checksum import drive_checksum
from cnn_hdl.devboard.protocol import CHECKSUM_BYTES, Command
from cnn_hdl.logic.clocked import Clocked, Counter, clocked_circuit
from cnn_hdl.logic.gates import Pins, Process
from cnn_hdl.logic.module import Module
from cnn_hdl.logic.word import LOW, Word

_ABOUT = """{name}: gathers bytes into a request: a command, its payload and a checksum.
The command sets the length. A request also ends, as a bad one, after {quiet} clocks of silence,
so a lost byte cannot put later requests out of step."""


@block
def _follow(m: Pins) -> Process:
    @always(m.clk.posedge)
    def logic() -> None:
        m.ended.next = 0
        if m.rst:
            m.active.next = 0
        elif m.active and (m.gives_up or (m.valid and m.left == 1)):
            m.active.next = 0
            m.ended.next = 1
        elif m.valid:
            m.active.next = 1
        if m.valid and m.active:
            m.left.next = m.left - 1
        elif m.valid:
            m.left.next = m.length

    return logic


def request_reader(
    name: str, payloads: Mapping[Command, int], kept_bytes: int, quiet_clocks: int
) -> Module:
    circuit, _ = clocked_circuit()
    rst, valid, data = (
        circuit["rst"],
        circuit.input("valid"),
        circuit.vector("data", 8, port="input"),
    )
    ended = circuit.net("ended", 1, "a pulse for each request", "output")
    payload = circuit.vector("payload", 8 * kept_bytes, "its last byte is the highest", "output")
    clocked = Clocked(circuit)

    circuit.section("The first byte says how many follow.")
    known, length = LOW, Word.constant(CHECKSUM_BYTES)
    for command, size in payloads.items():
        named = circuit.equals(f"is_{command.name.lower()}", data, command.value)
        known = circuit.or_("is_command", named, known)
        length = circuit.select("length", named, Word.constant(size + CHECKSUM_BYTES), length)

    circuit.section("The place in the request.")
    active, left = circuit.net("active", 1), circuit.net("left", length.top, "bytes to come")
    idle = circuit.not_("idle", active)
    silent = clocked.cleared_by(circuit.or_("heard", valid, idle))
    gives_up = Counter(silent, "silence", quiet_clocks).last
    circuit.place(_follow, length=length.resized(left.width), gives_up=gives_up)

    circuit.section("The command and the payload.")
    first = clocked.when(circuit.and_("begins", valid, idle))
    circuit.output("command", first.register("first_byte", data))
    early = circuit.at_least("before_checksum", left, CHECKSUM_BYTES + 1)
    in_payload = circuit.and_("in_payload", active, early)
    gathering = clocked.when(circuit.and_("gathers", valid, in_payload))
    gathering.drive(payload, Word.join(data, payload >> 8))

    crc = circuit.vector("crc", 16)
    drive_checksum(clocked.when(valid).cleared_by(circuit.or_("anew", rst, ended)), crc, data)
    intact = circuit.and_(
        "intact", circuit.equals("complete", left, 0), circuit.equals("adds_up", crc, 0)
    )
    good = circuit.and_("sound", intact, first.register("known", known))
    circuit.output("good", good, "with ended: the request may be obeyed")
    return circuit.finish(name, _ABOUT.format(name=name, quiet=quiet_clocks))
