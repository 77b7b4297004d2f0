"""The AXI4-Stream output. Its FIFO takes up the beats under way when the sink stalls."""

from myhdl import always, always_comb, block

from cnn_hdl.buses.raster import Raster
from cnn_hdl.interface.buses import video_output
from cnn_hdl.logic.clocked import clocked_circuit, memory
from cnn_hdl.logic.countdown import counter
from cnn_hdl.logic.gates import Pins, Process
from cnn_hdl.logic.module import Module
from cnn_hdl.logic.word import LOW, Word


@block
def _fifo(m: Pins) -> Process:
    @always_comb
    def handshake() -> None:
        m.pop.next = m.write_at != m.read_at and (m.m_axis_tready or not m.head_valid)
        m.sender_empty.next = m.write_at == m.read_at and not m.head_valid
        m.m_axis_tvalid.next = m.head_valid and not m.rst

    @always(m.clk.posedge)
    def pointers() -> None:
        if m.push:
            m.write_at.next = m.write_at + 1
        if m.pop:
            m.read_at.next = m.read_at + 1
        m.head_valid.next = m.pop or (m.head_valid and not m.m_axis_tready)
        m.room.next = not m.half_full
        if m.rst:
            m.write_at.next = 0
            m.read_at.next = 0
            m.head_valid.next = 0
            m.room.next = 0

    return handshake, pointers


def sender(name: str, bits: int, last_bits: int, raster: Raster, under_way: int) -> Module:
    """A row's last beat holds `last_bits`. `under_way` beats may come after `room` falls."""
    depth = 2 << max((under_way + 3).bit_length(), 3)
    circuit, clocked = clocked_circuit()
    circuit.bundle(video_output(bits))
    push, beat = circuit.input("push"), circuit.vector("beat", bits, port="input")
    circuit.flags(
        "output",
        room="the FIFO can take all that is under way, and more",
        sender_empty="every beat that was pushed has left",
    )

    circuit.section("Each beat's place in the frame gives its tuser and tlast.")
    beats, rows, _ = raster.lengths_in(circuit)
    if raster.resizable:
        clocked = clocked.cleared_by(circuit.input("restart", 1, "a frame of a new size follows"))
    column = counter(clocked.when(push), "column", beats)
    row = counter(clocked.when(circuit.and_("next_row", push, column.last)), "row", rows)
    first = circuit.and_("first", column.at(0), row.at(0))
    if last_bits < bits:
        spare = circuit.select(
            "spare", column.last, LOW, beat >> last_bits, "zero past a line's end"
        )
        beat = Word.join(spare.resized(bits - last_bits), beat.resized(last_bits))

    circuit.section("The FIFO. Its memory's output register is its head.")
    write_at, read_at = (circuit.net(pointer, depth - 1) for pointer in ("write_at", "read_at"))
    circuit.flags(pop="", head_valid="")
    head = circuit.vector("head", bits + 2, "{tuser, tlast, tdata}")
    level = circuit.subtract("level", depth - 1, write_at, read_at)
    circuit.place(_fifo, half_full=level.bit(level.width - 1))
    entry, words = Word.join(first, column.last, beat), memory(f"{name}_fifo", depth, head.width)
    circuit.instance(words, "fifo", write=push, data=entry, read=circuit["pop"], out=head)
    for port, low in {"tdata": 0, "tlast": bits, "tuser": bits + 1}.items():
        circuit.assign(circuit[f"m_axis_{port}"], head >> low)
    size = f"{'up to ' if raster.resizable else ''}{raster.rows} lines of {raster.beats} beats"
    return circuit.finish(name, f"{name}: sends frames of {size}.")
