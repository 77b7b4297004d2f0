"""The AXI4-Stream output. Its FIFO takes up the beats under way when the sink stalls."""

from myhdl import always, always_comb, block

from cnn_hdl.logic import gates
from cnn_hdl.logic.circuit import Circuit
from cnn_hdl.logic.clocked import Clocked, Counter, memory
from cnn_hdl.logic.convert import convert
from cnn_hdl.logic.gates import Process, Signal
from cnn_hdl.logic.verilog import Module
from cnn_hdl.logic.word import LOW, Word


@block
def _fifo(
    written: Signal,
    read: Signal,
    pop: Signal,
    valid: Signal,
    empty: Signal,
    clk: Signal,
    rst: Signal,
    push: Signal,
    ready: Signal,
) -> Process:
    @always_comb
    def handshake() -> None:
        pop.next = written != read and (ready or not valid)
        empty.next = written == read and not valid

    @always(clk.posedge)
    def pointers() -> None:
        if push:
            written.next = written + 1
        if pop:
            read.next = read + 1
        valid.next = pop or (valid and not ready)
        if rst:
            written.next = 0
            read.next = 0
            valid.next = 0

    return handshake, pointers


def sender(name: str, bits: int, last_bits: int, beats: int, height: int, under_way: int) -> Module:
    """A row's last beat holds `last_bits`. `under_way` beats may come after `room` falls."""
    half = 1 << max((under_way + 3).bit_length(), 3)
    circuit = Circuit()
    clk, rst, push, ready = map(circuit.input, ("clk", "rst", "push", "tready"))
    beat, valid = circuit.vector("beat", bits, port="input"), circuit.net("valid", 1)
    circuit.output("tvalid", circuit.both("offers", valid, circuit.inverse("not_rst", rst)))
    empty = circuit.net("empty", 1, "every beat that was pushed has left", "output")
    clocked = Clocked(circuit, clk, reset=rst)
    column = Counter(clocked.when(push), "column", beats)
    row = Counter(clocked.when(circuit.both("row_ends", push, column.last)), "row", height)
    first = circuit.both("first", column.at(0), row.at(0))
    if last_bits < bits:
        spare = circuit.select("spare", column.last, LOW, beat >> last_bits).resized(
            bits - last_bits
        )
        beat = Word.join(spare, beat.resized(last_bits))

    written, read = (circuit.net(pointer, 2 * half - 1) for pointer in ("written", "read"))
    pop, head = circuit.net("pop", 1), circuit.vector("head", bits + 2)
    circuit.place(_fifo, [written, read, pop, valid, empty], clk, rst, push, ready)
    pins = {"write": push, "write_at": written, "read": pop, "read_at": read, "out": head}
    entry = Word.join(first, column.last, beat)
    circuit.instance(
        memory(f"{name}_fifo", 2 * half, head.width), "fifo", {"clk": clk, "data": entry, **pins}
    )
    level = circuit.wire("level", written.top, "", gates.subtract, written, read)
    below_half = circuit.inverse("below_half", level >> level.width - 1)
    circuit.output("room", clocked.register("has_room", below_half))
    for port, word in (
        ("tdata", head.resized(bits)),
        ("tlast", head.bit(bits)),
        ("tuser", head.bit(bits + 1)),
    ):
        circuit.output(port, word)
    return convert(circuit, name, f"{name}: sends frames of {height} lines of {beats} beats.")
