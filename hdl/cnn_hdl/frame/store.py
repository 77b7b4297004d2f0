"""The frame store: a RAM, with a register on each side that also fits it to the narrower ports.

A pass writes each row back where it was read. On a torus the first rows are read again at the end
of the pass, so they alone have two banks, which take turns.
"""

from typing import NamedTuple

from myhdl import always, block

from cnn_hdl.chain.chain import Chain
from cnn_hdl.chain.layout import Layout, earlier
from cnn_hdl.frame.sweeps import (
    READ_CLOCKS,
    before_reading,
    pass_sweep,
    read_sweeps,
    results_due,
    write_sweep,
)
from cnn_hdl.logic.arithmetic import weighted_sum
from cnn_hdl.logic.circuit import Circuit
from cnn_hdl.logic.clocked import Clocked, clocked_circuit, memory
from cnn_hdl.logic.gates import Pins, Process
from cnn_hdl.logic.lag import Lag
from cnn_hdl.logic.module import Module
from cnn_hdl.logic.word import HIGH, LOW, Word


class _Banks(NamedTuple):
    rows: int  # that have two
    in_place: Word  # a pass is under way that reads one and writes the other
    over: Word  # a pulse as a pass ends


@block
def _write_register(m: Pins) -> Process:
    @always(m.clk.posedge)
    def logic() -> None:
        if m.running:
            m.word.next = m.result
        elif m.load_valid:
            m.word.next = m.with_next_part

    return logic


@block
def _read_register(m: Pins) -> Process:
    @always(m.clk.posedge)
    def logic() -> None:
        if m.read_moves:
            if m.takes_word:
                m.word.next = m.fresh
            else:
                m.word.next = m.otherwise

    return logic


class Store:
    def __init__(
        self, name: str, layout: Layout, port_lanes: int, chain: Chain, pack_clocks: int
    ) -> None:
        """From the read register, a beat that is sent reaches the sender after `pack_clocks`."""
        self._layout, self._port_lanes = layout, port_lanes
        self._parts = layout.lanes // port_lanes  # beats of the port in a word
        self.planes = layout.stored_planes
        self._circuit = circuit = clocked_circuit()[0]
        circuit.flags(
            "input", loading="", running="", sending="", load_valid="", counted="", room=""
        )
        circuit.not_("not_running", circuit["running"])

        written = self._write_registers()
        due = results_due(circuit, layout, chain.clocks.plus(Lag(READ_CLOCKS)))
        write_word = write_sweep(circuit, layout, self._parts, *due)
        held = circuit["not_running"]
        if layout.entries:
            held = before_reading(circuit, layout, chain.entry_waits)
        pass_word = pass_sweep(circuit, layout, held)
        read_word = read_sweeps(circuit, layout, pass_word, port_lanes, pack_clocks)
        banks = _Banks(layout.halo[0], circuit["running"], circuit["counted"])
        words = write_word, read_word
        stored = _ram(
            circuit, f"{name}_ram", layout, banks, circuit["write_valid"], written, *words
        )
        self._read_registers(stored)
        self.module = circuit.finish(
            name, f"{name}: the picture, {layout.lanes} pixel(s) to a word."
        )

    def _write_registers(self) -> Word:
        """The word to write. The tally looks at it too."""
        circuit, layout, words = self._circuit, self._layout, {}
        circuit.section("The write register takes a pass's result, or a load a part at a time.")
        for plane, bits in layout.planes.items():
            port = "output" if plane in layout.tallied_planes else None
            words[plane] = word = circuit.vector(f"write_{plane}", layout.lanes * bits, port=port)
            result = circuit.vector(f"result_{plane}", word.width, port="input")
            if plane in layout.loaded_planes:
                part = circuit.vector(f"load_{plane}", self._port_lanes * bits, port="input")
                shifted = Word.join(part, word) >> part.width
                circuit.place(_write_register, word=word, result=result, with_next_part=shifted)
            else:
                Clocked(circuit).drive(word, result)
        return Word.join(*(words[plane] for plane in reversed(self.planes)))

    def _read_registers(self, stored: Word) -> None:
        circuit, layout, fresh = self._circuit, self._layout, {}
        circuit.section("The read register feeds the stages, and shifts the result out in parts.")
        for plane in self.planes:
            width = layout.lanes * layout.planes[plane]
            fresh[plane], stored = stored.resized(width), stored >> width
            circuit.vector(f"read_{plane}", width, port="output")
        part_bits = self._port_lanes * layout.planes[layout.result]
        for plane in layout.loaded_planes:
            word = circuit[f"read_{plane}"]
            shifts = plane == layout.result and self._parts > 1
            takes_word = circuit["fetched"] if shifts else HIGH
            rest = (word >> part_bits).resized(word.width)
            circuit.place(
                _read_register, word=word, takes_word=takes_word, fresh=fresh[plane], otherwise=rest
            )
        if layout.stores_earlier:
            starts = circuit.input("generation_starts", 1, "so the earlier planes are the present")
            for plane in layout.updated:
                word, kept = circuit[f"read_{earlier(plane)}"], fresh[earlier(plane)]
                circuit.place(
                    _read_register, word=word, takes_word=starts, fresh=fresh[plane], otherwise=kept
                )
        circuit.output("sent_pixels", circuit[f"read_{layout.result}"].resized(part_bits))


def picture_memory(
    name: str,
    layout: Layout,
    bits: int,
    *,
    port_lanes: int,
    banked_rows: int,
    is_loaded: bool,
    is_sent: bool,
) -> Module:
    """A store for one picture, whose addresses come from sweeps that several memories share."""
    circuit, _ = clocked_circuit()
    width, part_bits = layout.lanes * bits, port_lanes * bits
    circuit.flags("input", write="", read_moves="")
    words = [circuit.input(port, layout.words - 1) for port in ("word_to_write", "word_to_read")]
    result = circuit.vector("result", width, "what a pass writes", "input")
    written = circuit.vector("write_register", width, port="output")
    read = circuit.vector("read_register", width, port="output")
    if is_loaded:
        circuit.section("The write register takes a pass's result, or a load a part at a time.")
        circuit.flags("input", running="", load_valid="")
        shifted = Word.join(circuit.vector("load", part_bits, port="input"), written) >> part_bits
        circuit.place(_write_register, word=written, result=result, with_next_part=shifted)
    else:
        Clocked(circuit).drive(written, result)
    banks = _Banks(0, LOW, LOW)
    if banked_rows:
        banks = _Banks(banked_rows, circuit.input("changes_bank"), circuit.input("written"))
    stored = _ram(circuit, f"{name}_ram", layout, banks, circuit["write"], written, *words)
    circuit.section("The read register feeds the units, and shifts the result out in parts.")
    takes_word = circuit.input("fetched") if is_sent and part_bits < width else HIGH
    rest = (read >> part_bits).resized(width)
    circuit.place(_read_register, word=read, takes_word=takes_word, fresh=stored, otherwise=rest)
    return circuit.finish(name, f"{name}: a picture, in words of {layout.lanes} x {bits} bit(s).")


def _ram(
    circuit: Circuit,
    name: str,
    layout: Layout,
    banks: _Banks,
    write: Word,
    data: Word,
    write_word: Word,
    read_word: Word,
) -> Word:
    """What is stored at `read_word`, two clocks later. `write` follows `write_word` by one."""
    banked = layout.beats * min(banks.rows, layout.height)  # words
    last, read_bank, write_bank = layout.words + banked - 1, LOW, LOW

    def address(side: str, word: Word, bank: Word) -> Word:
        """The second bank lies after the picture."""
        if banked:
            single = circuit.at_least(f"{side}_has_one_bank", word, banked)
            moves = circuit.and_(f"{side}_in_second", circuit.not_(f"{side}_has_two", single), bank)
            second = weighted_sum(circuit, f"{side}_second", [(word, 1)], layout.words, top=last)
            word = circuit.select(f"{side}_address", moves, second, word)
        return Clocked(circuit).register(f"{side}_at", word.at_most(last))

    circuit.section("The addresses in the RAM.")
    if banked:
        circuit.section("The first rows have two banks. A pass reads one and writes the other.")
        read_bank = circuit.net("bank", 1, "the one that holds the picture now")
        pass_ends = circuit.and_("pass_ends", banks.in_place, banks.over)
        write_bank = circuit.xor("write_bank", read_bank, banks.in_place)
        Clocked(circuit, pass_ends, circuit["rst"]).drive(read_bank, write_bank)
    writes = {"write": write, "write_at": address("write", write_word, write_bank), "data": data}
    reads = {"read": HIGH, "read_at": address("read", read_word, read_bank)}
    circuit.section("The RAM.")
    stored = circuit.vector("stored", data.width)
    circuit.instance(memory(name, last + 1, data.width), "ram", out=stored, **writes, **reads)
    return stored
