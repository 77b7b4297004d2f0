"""Makes the bytes of a reply."""

from collections.abc import Sequence

from myhdl import always, block

from cnn_hdl.devboard.checksum import drive_checksum
from cnn_hdl.devboard.protocol import ACCEPTED, CHECKSUM_BYTES, REFUSED, Protocol
from cnn_hdl.logic.circuit import Circuit
from cnn_hdl.logic.clocked import Clocked, Counter
from cnn_hdl.logic.convert import convert
from cnn_hdl.logic.gates import Process, Signal
from cnn_hdl.logic.verilog import Module
from cnn_hdl.logic.word import Word

_ABOUT = """{name}: sends a status, the design's identity, the picture if asked, and a checksum.
accepted and with_picture must hold from start until busy falls."""


@block
def _follow(
    in_header: Signal,
    in_picture: Signal,
    in_checksum: Signal,
    clk: Signal,
    rst: Signal,
    start: Signal,
    with_picture: Signal,
    header_ends: Signal,
    picture_ends: Signal,
    checksum_ends: Signal,
) -> Process:
    @always(clk.posedge)
    def logic() -> None:
        if start:
            in_header.next = 1
        if header_ends:
            in_header.next = 0
            in_picture.next = with_picture
            in_checksum.next = not with_picture
        if picture_ends:
            in_picture.next = 0
            in_checksum.next = 1
        if rst or checksum_ends:
            in_header.next = 0
            in_picture.next = 0
            in_checksum.next = 0

    return logic


def reply_writer(name: str, protocol: Protocol, row_bits: int) -> Module:
    circuit = Circuit()
    clk, rst, start, accepted, with_picture, ready = map(
        circuit.input, ("clk", "rst", "start", "accepted", "with_picture", "ready")
    )
    row = circuit.vector("row", row_bits, "the array's top row", "input")
    clocked = Clocked(circuit, clk, reset=rst)
    parts = ("header", "picture", "checksum")
    in_header, in_picture, in_checksum = phases = [circuit.net(f"in_{part}", 1) for part in parts]

    def count(unit: str, length: int, moves: Word) -> tuple[Word, Word]:
        """A position, and a pulse as it goes back to 0."""
        counter = Counter(clocked.when(moves), unit, length)
        return counter.value, circuit.both(f"{unit}_wraps", moves, counter.last)

    status = circuit.select("status", accepted, Word.constant(ACCEPTED), Word.constant(REFUSED))
    header = [status, *map(Word.constant, protocol.identity)]
    row_bytes = [row.part(index, 8) for index in range(protocol.row_bytes["y"])]
    sends_header, sends_picture, sends_checksum = (
        circuit.both(f"sends_{part}", phase, ready)
        for part, phase in zip(parts, phases, strict=True)
    )
    header_at, header_ends = count("header_at", len(header), sends_header)
    row_at, row_ends = count("row_at", len(row_bytes), sends_picture)
    _, picture_ends = count("picture_at", protocol.height, row_ends)
    _, checksum_ends = count("checksum_at", CHECKSUM_BYTES, sends_checksum)
    ends = header_ends, picture_ends, checksum_ends
    circuit.place(_follow, phases, clk, rst, start, with_picture, *ends)

    # To take in its own high byte moves the checksum's low byte up, so that is always the next.
    crc = circuit.vector("crc", 16)
    rest = circuit.select("rest", in_picture, _pick(circuit, "pixels", row_at, row_bytes), crc >> 8)
    data = circuit.select("chosen", in_header, _pick(circuit, "header", header_at, header), rest)
    busy = circuit.either("under_way", in_header, circuit.either("late", in_picture, in_checksum))
    send = circuit.both("sends", busy, ready)
    drive_checksum(clocked.when(send).cleared_by(start), crc, data)

    circuit.output("data", data)
    circuit.output("send", send)
    circuit.output("busy", busy)
    circuit.output("next_row", clocked.register("row_sent", row_ends), "a pulse after each row")
    return convert(circuit, name, _ABOUT.format(name=name))


def _pick(circuit: Circuit, name: str, index: Word, words: Sequence[Word]) -> Word:
    """`words[index]`, as a tree of multiplexers."""
    if len(words) == 1:
        return words[0]
    bit = (len(words) - 1).bit_length() - 1
    low, high = (
        _pick(circuit, name, index, half) for half in (words[: 1 << bit], words[1 << bit :])
    )
    return circuit.select(name, index.bit(bit), high, low)
