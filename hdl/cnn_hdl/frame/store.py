"""The frame store: a RAM, with a register on each side that also fits it to the narrower ports.

A pass writes each row back where it was read. On a torus the first rows are read again at the end
of the pass, so they alone have two banks, which take turns.
"""

from myhdl import always, block

from cnn_hdl.chain.layout import Layout, earlier
from cnn_hdl.frame.sweeps import pass_sweep, send_sweep, write_sweep
from cnn_hdl.logic.arithmetic import weighted_sum
from cnn_hdl.logic.clocked import Clocked, clocked_circuit, memory
from cnn_hdl.logic.gates import Pins, Process
from cnn_hdl.logic.word import HIGH, LOW, Word

READ_CLOCKS = 4  # from the counters to the read register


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
        self, name: str, layout: Layout, port_lanes: int, chain_clocks: int, pack_clocks: int
    ) -> None:
        """From the read register, a beat comes back as a result after `chain_clocks`.

        One that is sent reaches the sender after `pack_clocks`.
        """
        self._layout, self._port_lanes = layout, port_lanes
        self._parts = layout.lanes // port_lanes  # beats of the port in a word
        self.slots = layout.beats * self._parts  # beats of the port that fill a stored row
        self.planes = layout.stored_planes
        self._banked = layout.beats * min(layout.halo[0], layout.height)  # words
        self._circuit, self._clocked = circuit, _ = clocked_circuit()
        circuit.flags(
            "input", loading="", running="", sending="", load_valid="", counted="", room=""
        )
        circuit.not_("not_running", circuit["running"])

        written = self._write_registers()
        write_word = write_sweep(circuit, layout, self._parts, READ_CLOCKS + chain_clocks)
        read_word = self._read_sweeps(pack_clocks)
        write_at, read_at = self._addresses(write_word, read_word)
        circuit.section("The RAM.")
        stored = circuit.vector("stored", written.width)
        circuit.instance(
            memory(f"{name}_ram", layout.words + self._banked, written.width),
            "ram",
            write=circuit["write_valid"],
            write_at=write_at,
            data=written,
            read=HIGH,
            read_at=read_at,
            out=stored,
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

    def _read_sweeps(self, pack_clocks: int) -> Word:
        """The word to read. It also delays each control, to meet that word at the read register."""
        circuit, clocked, layout = self._circuit, self._clocked, self._layout
        running, plain = circuit["running"], Clocked(circuit)
        pass_word = pass_sweep(circuit, layout)
        port_beats = -(-layout.width // self._port_lanes)
        send_word, first_part, send_ends = send_sweep(circuit, layout, self._parts, port_beats)

        circuit.section("The controls follow each address through the RAM.")
        reads = circuit.or_("reads", circuit["part_due"], running)
        clocked.delay("read_moves", reads, READ_CLOCKS - 1)
        fetches = circuit.or_("fetches", first_part, running)
        self._fetched = plain.delay("fetched", fetches, READ_CLOCKS - 1)
        starts = circuit.and_(
            "pass_starts", running, plain.register("was_idle", circuit["not_running"])
        )
        circuit.output("read_restart", clocked.delay("restarts", starts, READ_CLOCKS - 1))
        circuit.output("sent_valid", clocked.delay("sent", circuit["pixels_due"], READ_CLOCKS))
        circuit.output("all_sent", clocked.delay("ended", send_ends, READ_CLOCKS + pack_clocks))
        return plain.register("read_word", circuit.select("to_read", running, pass_word, send_word))

    def _addresses(self, write_word: Word, read_word: Word) -> tuple[Word, Word]:
        circuit, read_bank, write_bank = self._circuit, LOW, LOW
        circuit.section("The addresses in the RAM.")
        if self._banked:
            circuit.section("The first rows have two banks. A pass reads one and writes the other.")
            read_bank = circuit.net("bank", 1, "the one that holds the picture now")
            pass_ends = circuit.and_("pass_ends", circuit["running"], circuit["counted"])
            write_bank = circuit.xor("write_bank", read_bank, circuit["running"])
            self._clocked.when(pass_ends).drive(read_bank, write_bank)
        return self._in_bank("write", write_word, write_bank), self._in_bank(
            "read", read_word, read_bank
        )

    def _in_bank(self, side: str, word: Word, bank: Word) -> Word:
        """A clock later, the word's address. The second bank lies after the picture."""
        circuit, words = self._circuit, self._layout.words
        last = words + self._banked - 1
        if self._banked:
            single = circuit.at_least(f"{side}_has_one_bank", word, self._banked)
            moves = circuit.and_(f"{side}_in_second", circuit.not_(f"{side}_has_two", single), bank)
            second = weighted_sum(circuit, f"{side}_second", [(word, 1)], words, top=last)
            word = circuit.select(f"{side}_address", moves, second, word)
        return Clocked(circuit).register(f"{side}_at", word.at_most(last))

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
            takes_word = self._fetched if plane == layout.result and self._parts > 1 else HIGH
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
