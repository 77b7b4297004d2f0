"""Makes the bytes of a reply."""

from collections.abc import Sequence

from myhdl import always, always_comb, block

from cnn_hdl.devboard.checksum import drive_checksum
from cnn_hdl.devboard.protocol import ACCEPTED, CHECKSUM_BYTES, IDENTITY, REFUSED, Identity
from cnn_hdl.logic.circuit import Circuit
from cnn_hdl.logic.clocked import Clocked, Counter, clocked_circuit
from cnn_hdl.logic.gates import Pins, Process
from cnn_hdl.logic.module import Module
from cnn_hdl.logic.word import Word

_ABOUT = """{name}: sends a status, the design's identity, a body of rows if asked, and a checksum.
accepted and with_body must hold from start until busy falls."""


@block
def _state_machine(m: Pins) -> Process:
    @always_comb
    def decode() -> None:
        m.busy.next = m.state != m.IDLE
        m.send.next = m.busy and m.ready
        m.in_header.next = m.state == m.HEADER
        m.in_body.next = m.state == m.BODY
        m.in_checksum.next = m.state == m.CHECKSUM

    @always(m.clk.posedge)
    def step() -> None:
        if m.state == m.IDLE:
            if m.start:
                m.state.next = m.HEADER
        elif m.state == m.HEADER:
            if m.header_ends and m.with_body:
                m.state.next = m.BODY
            elif m.header_ends:
                m.state.next = m.CHECKSUM
        elif m.state == m.BODY:
            if m.body_ends:
                m.state.next = m.CHECKSUM
        else:
            if m.checksum_ends:
                m.state.next = m.IDLE
        if m.rst:
            m.state.next = m.IDLE

    return decode, step


def reply_writer(name: str, identity: Identity, row_bits: int) -> Module:
    circuit, clocked = clocked_circuit()
    circuit.flags("input", start="", accepted="", with_body="", last_row="", ready="")
    row = circuit.vector("row", row_bits, "the next of the body", "input")
    circuit.flags("output", send="", busy="")
    circuit.flags(in_header="", in_body="", in_checksum="")

    def count(unit: str, length: int, moves: Word) -> tuple[Word, Word]:
        """A position, and a pulse as it goes back to 0."""
        counter = Counter(clocked.when(moves), f"{unit}_at", length)
        return counter.value, circuit.and_(f"{unit}_ends", moves, counter.last)

    def sends(part: str) -> Word:
        return circuit.and_(f"sends_{part}", circuit[f"in_{part}"], circuit["ready"])

    circuit.section("The place in each part of the reply.")
    verdicts = Word.constant(ACCEPTED), Word.constant(REFUSED)
    header = [circuit.select("status", circuit["accepted"], *verdicts)]
    header += map(Word.constant, IDENTITY.pack(*identity))
    row_bytes = [row.part(index, 8) for index in range(-(-row_bits // 8))]
    header_at, header_ends = count("header", len(header), sends("header"))
    row_at, row_ends = count("row", len(row_bytes), sends("body"))
    body_ends = circuit.and_("body_ends", row_ends, circuit["last_row"])
    _, checksum_ends = count("checksum", CHECKSUM_BYTES, sends("checksum"))
    circuit.output("next_row", clocked.register("row_sent", row_ends), "a pulse after each row")

    circuit.section("The state machine.")
    circuit.states("state", IDLE="", HEADER="", BODY="", CHECKSUM="")
    ends = {
        "header_ends": header_ends,
        "body_ends": body_ends,
        "checksum_ends": checksum_ends,
    }
    circuit.place(_state_machine, **ends)

    circuit.section("The byte to send. Sending the checksum's high byte moves its low byte up.")
    crc, row_byte = circuit.vector("crc", 16), pick(circuit, "row_byte", row_at, row_bytes)
    rest = circuit.select("rest", circuit["in_body"], row_byte, crc >> 8)
    header_byte = pick(circuit, "header", header_at, header)
    data = circuit.output("data", circuit.select("byte", circuit["in_header"], header_byte, rest))
    drive_checksum(Clocked(circuit, circuit["send"], circuit["start"]), crc, data)
    return circuit.finish(name, _ABOUT.format(name=name))


def pick(circuit: Circuit, name: str, index: Word, words: Sequence[Word]) -> Word:
    """`words[index]`, as a tree of multiplexers."""
    if len(words) == 1:
        return words[0]
    bit = (len(words) - 1).bit_length() - 1
    low, high = (
        pick(circuit, name, index, half) for half in (words[: 1 << bit], words[1 << bit :])
    )
    return circuit.select(name, index.bit(bit), high, low)
