"""The frame store, with a register on each side that also gears it to the narrower ports.

A pass writes each row back where it was read. On a torus the first rows are read again at the end
of the pass, so they alone have two banks, which take turns.
"""

from myhdl import always, block

from cnn_hdl.chain.layout import EARLIER, Layout
from cnn_hdl.logic.arithmetic import weighted_sum
from cnn_hdl.logic.circuit import Circuit
from cnn_hdl.logic.clocked import Clocked, Counter, memory
from cnn_hdl.logic.convert import convert
from cnn_hdl.logic.gates import Process, Signal
from cnn_hdl.logic.word import HIGH, Word

READ_CLOCKS = 4  # from the counters to the read register


@block
def _switch(out: Signal, clk: Signal, off: Signal, on: Signal) -> Process:
    @always(clk.posedge)
    def logic() -> None:
        out.next = (out or on) and not off

    return logic


class Store:
    def __init__(
        self, name: str, layout: Layout, port_lanes: int, chain_clocks: int, pack_clocks: int
    ) -> None:
        """From the read register, a beat comes back as a result after `chain_clocks`.

        One that is sent reaches the sender after `pack_clocks`.
        """
        self._layout, self._port_lanes, self._pack_clocks = layout, port_lanes, pack_clocks
        self._gears = layout.lanes // port_lanes
        self.slots = layout.beats * self._gears  # port beats that fill a stored row
        self.planes = [
            plane for plane in layout.planes if plane != EARLIER or layout.stores_earlier
        ]
        self._words = layout.beats * layout.height
        self._banked = layout.beats * min(layout.halo[0], layout.height)
        self._circuit = circuit = Circuit()
        self._clocked = Clocked(circuit, circuit.input("clk"))
        self._rst, self._loading, self._running, self._sending = map(
            circuit.input, ("rst", "loading", "running", "sending")
        )
        self._in_pass = self._clocked.cleared_by(circuit.inverse("no_pass", self._running))
        self._bank = circuit.net("bank", 1, "which holds the first rows now")
        write, write_at, beat = self._write_side(READ_CLOCKS + chain_clocks)
        stored = circuit.vector("stored", beat.width)
        pins = {"write": write, "write_at": write_at, "data": beat, "read": HIGH, "out": stored}
        ram = memory(f"{name}_ram", self._words + self._banked, beat.width)
        circuit.instance(
            ram, "ram", {"clk": self._clocked.clk, "read_at": self._read_side(stored), **pins}
        )
        self.module = convert(
            circuit, name, f"{name}: the picture, {layout.lanes} pixel(s) to a word."
        )

    def _write_side(self, round_trip: int) -> tuple[Word, Word, Word]:
        circuit, clocked, layout = self._circuit, self._clocked, self._layout
        load_valid = circuit.input("load_valid")
        moves = circuit.either("write_moves", load_valid, self._running)
        beat = {}
        for plane, bits in layout.planes.items():
            held = circuit.vector(
                f"write_{plane}", layout.lanes * bits, port="output" if plane != "u" else None
            )
            value = circuit.vector(f"result_{plane}", held.width, port="input")
            if plane != EARLIER:
                loaded = circuit.vector(f"load_{plane}", self._port_lanes * bits, port="input")
                shifted = Word.join(loaded, held) >> loaded.width
                value = circuit.select(f"next_{plane}", self._running, value, shifted)
            beat[plane] = clocked.when(moves).drive(held, value)

        gear = Counter(clocked.cleared_by(self._rst).when(load_valid), "load_gear", self._gears)
        loaded_all = circuit.both("beat_loaded", load_valid, gear.last)
        is_beat = circuit.either("is_beat", loaded_all, self._results(round_trip))
        sweep = circuit.either("in_sweep", self._loading, self._running)
        counting = clocked.cleared_by(circuit.inverse("no_sweep", sweep))
        full = circuit.net("full", 1, "the sweep has written every word")
        accepted = circuit.both("accepted", is_beat, circuit.inverse("not_full", full))
        address = Counter(counting.when(accepted), "write_count", self._words)
        column = Counter(counting.when(accepted), "write_column", layout.beats)
        ends = circuit.both("sweep_ends", accepted, address.last)
        circuit.place(_switch, [full], clocked.clk, counting.reset, ends)
        flips = circuit.both("bank_flips", circuit.input("counted"), self._running)
        other_bank = circuit.inverse("other_bank", self._bank)
        clocked.cleared_by(self._rst).when(flips).drive(self._bank, other_bank)

        flags = {"write_valid": accepted, "write_last": ends, "write_row_ends": column.last}
        ports = {
            port: circuit.output(
                port, clocked.cleared_by(self._rst).drive(circuit.net(f"{port}_now", 1), flag)
            )
            for port, flag in flags.items()
        }
        bank = circuit.select("write_bank", self._running, other_bank, self._bank)
        write_at = self._in_bank("write_at", address.value, bank)
        return (
            ports["write_valid"],
            write_at,
            Word.join(*(beat[plane] for plane in reversed(self.planes))),
        )

    def _results(self, round_trip: int) -> Word:
        """High from the first beat of the picture to come back, but for a torus's halo."""
        circuit, layout, (rows, beats) = self._circuit, self._layout, self._layout.halo
        wait = Counter(self._in_pass, "wait_count", round_trip + rows * layout.line_beats + beats)
        arrived, off = circuit.net("arrived", 1), self._in_pass.reset
        circuit.place(_switch, [arrived], self._clocked.clk, off, wait.last)
        inside = arrived
        if beats:
            column = Counter(self._in_pass.when(arrived), "result_column", layout.line_beats)
            in_halo, halo_ends = (
                circuit.net("in_halo", 1),
                circuit.either("halo_ends", off, column.last),
            )
            circuit.place(
                _switch, [in_halo], self._clocked.clk, halo_ends, column.at(layout.beats - 1)
            )
            inside = circuit.both("is_inside", arrived, circuit.inverse("not_halo", in_halo))
        return circuit.both("is_result", inside, self._running)

    def _read_side(self, stored: Word) -> Word:
        """Drive the read register from the RAM's output, and give the address to read."""
        circuit, clocked, layout = self._circuit, self._clocked, self._layout
        safe = clocked.cleared_by(self._rst)
        address, ticks, first_gear = self._send_sweep()
        linear = circuit.select("to_read", self._running, self._pass_address(), address)
        read_at = self._in_bank("read_at", clocked.register("read_count", linear), self._bank)
        moves = safe.delay(
            "read_moves", circuit.either("reads", ticks, self._running), READ_CLOCKS - 1
        )
        fetches = circuit.either("fetches", first_gear, self._running)
        fetched = clocked.delay("fetched", fetches, READ_CLOCKS - 1)
        held = {}
        for plane in self.planes:
            bits = layout.planes[plane]
            value, stored = stored.resized(layout.lanes * bits), stored >> layout.lanes * bits
            held[plane] = circuit.vector(f"read_{plane}", value.width, port="output")
            if plane == "y":
                fresh_y = value
                if self._gears > 1:
                    value = circuit.select(
                        "y_or_shifted", fetched, value, held[plane] >> self._port_lanes * bits
                    )
            elif plane == EARLIER:
                value = circuit.select(
                    "y_or_earlier", circuit.input("generation_starts"), fresh_y, value
                )
            clocked.when(moves).drive(held[plane], value)
        circuit.output("sent_y", held["y"].resized(self._port_lanes * layout.planes["y"]))
        starts = circuit.both(
            "pass_starts", self._running, clocked.register("was_no_pass", self._in_pass.reset)
        )
        circuit.output("read_restart", safe.delay("restarts", starts, READ_CLOCKS - 1))
        return read_at

    def _pass_address(self) -> Word:
        """From the halo's top left on. It goes round and round, so the stages never run dry."""
        circuit, layout, (rows, beats) = self._circuit, self._layout, self._layout.halo
        line = Counter(self._in_pass, "line_count", layout.line_beats)
        new_line = self._clocked.cleared_by(
            circuit.either("new_line", self._in_pass.reset, line.last)
        )
        column = Counter(
            new_line, "read_column", layout.beats, Word.constant(-beats % layout.beats)
        )
        first = Word.constant(-rows % layout.height * layout.beats)
        row = Counter(
            self._in_pass.when(line.last), "row_start", layout.height, first, layout.beats
        )
        return weighted_sum(circuit, "pass_count", [(row.value, 1), (column.value, 1)])

    def _send_sweep(self) -> tuple[Word, Word, Word]:
        """(address, a port beat is due, it is the first of its word)"""
        circuit, clocked, layout = self._circuit, self._clocked, self._layout
        safe, off = clocked.cleared_by(self._rst), circuit.inverse("no_send", self._sending)
        swept = circuit.net("swept", 1)
        going = circuit.both("going", self._sending, circuit.inverse("not_swept", swept))
        ticks = circuit.both("ticks", going, circuit.input("room"))
        counting = clocked.cleared_by(off).when(ticks)
        gear, slot = (
            Counter(counting, "send_gear", self._gears),
            Counter(counting, "slot", self.slots),
        )
        word_ends = circuit.both("word_ends", ticks, gear.last)
        address = Counter(counting.when(word_ends), "send_count", self._words)
        ends = circuit.both("send_ends", word_ends, address.last)
        circuit.place(_switch, [swept], clocked.clk, off, ends)
        real, valid = -(-layout.width // self._port_lanes), ticks
        if real < self.slots:
            padding = circuit.net("padding", 1)
            row_ends = circuit.either(
                "padding_ends", off, circuit.both("row_ends", ticks, slot.last)
            )
            circuit.place(
                _switch,
                [padding],
                clocked.clk,
                row_ends,
                circuit.both("line_ends", ticks, slot.at(real - 1)),
            )
            valid = circuit.both("is_pixels", ticks, circuit.inverse("not_padding", padding))
        circuit.output("sent_valid", safe.delay("sent", valid, READ_CLOCKS))
        circuit.output("all_sent", safe.delay("ended", ends, READ_CLOCKS + self._pack_clocks))
        return address.value, ticks, gear.at(0)

    def _in_bank(self, name: str, address: Word, bank: Word) -> Word:
        """A clock later, the address in the RAM."""
        circuit = self._circuit
        if self._banked:
            low = circuit.inverse(
                f"{name}_low", circuit.at_least(f"{name}_high", address, self._banked)
            )
            moved = weighted_sum(
                circuit,
                f"{name}_moved",
                [(address, 1)],
                self._words,
                top=self._words + self._banked - 1,
            )
            address = circuit.select(
                f"{name}_next", circuit.both(f"{name}_moves", low, bank), moved, address
            )
        return self._clocked.register(name, address)
