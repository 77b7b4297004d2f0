"""The universal machine's data side: equal memories, and one programmable stage between them."""

from collections.abc import Callable
from dataclasses import replace

from cnn_hdl.chain.chain import Chain, Link
from cnn_hdl.chain.layout import Layout, earlier
from cnn_hdl.datapath import Datapath
from cnn_hdl.datapath.programmable import ProgrammableDatapath
from cnn_hdl.frame.store import picture_memory
from cnn_hdl.interface.manifest import Tap
from cnn_hdl.interface.programmable import SETTABLE, SETTABLE_OR_WRAP
from cnn_hdl.interface.settings import Store
from cnn_hdl.logic import gates
from cnn_hdl.logic.circuit import Circuit
from cnn_hdl.logic.clocked import Clocked
from cnn_hdl.logic.module import Module, Symbol
from cnn_hdl.logic.word import HIGH, LOW, Word
from cnn_hdl.program.sequencer import CLOCKS_BESIDE_A_PASS
from cnn_hdl.program.timing import OPERAND_CLOCKS, pass_clocks, sweeps
from cnn_hdl.program.units import Unit
from cnn_hdl.universal.assembly import Pace
from cnn_hdl.universal.record import OPERANDS, Record
from cnn_hdl.universal.store import fetch_clocks
from cnn_model.fixed import Format


class UniversalMachine:
    """It meets the instruction's fields as nets of their own names."""

    def __init__(
        self,
        record: Record,
        format: Format,
        layout_for: Callable[[Datapath, int], Layout],
        prefix: str,
        port_lanes: int,
    ) -> None:
        self._record, self._one, self._prefix, self._port_lanes = (
            record,
            format.one,
            prefix,
            port_lanes,
        )
        datapath = ProgrammableDatapath(record.shape, format, SETTABLE_OR_WRAP)
        self.layout = replace(layout_for(datapath, 1), resizable=True, carries_earlier=True)
        self.encoding = datapath.encodings["y"]
        self._unit = Unit("unit", [], datapath, self.layout, Chain(datapath, self.layout, prefix))
        self._numbers = range(1, record.memories + 1)

    @property
    def pace(self) -> Pace:
        record, unit = self._record, self._unit
        bounded = replace(unit, layout=replace(self.layout, boundary=SETTABLE))
        idle = fetch_clocks(record) + CLOCKS_BESIDE_A_PASS - 1
        store = Store(
            memories=record.memories,
            instructions=record.instructions,
            idle_clocks=idle,
            pass_clocks=(idle + pass_clocks(bounded), idle + pass_clocks(unit)),
        )
        return Pace(store, bounded.layout.growth(unit.chain.lag), self.layout.halo)

    def build(
        self, circuit: Circuit, received: Link, pack_clocks: int, most_pictures: int
    ) -> tuple[Word, list[Tap]]:
        """The pixels to send, which are the operand u, and a tap on each memory's writes."""
        layout, bits = self.layout, self.encoding.bits
        reads = {n: circuit.vector(f"memory{n}_read", layout.lanes * bits) for n in self._numbers}
        circuit.section("The order in which the memories' words are read and written.")
        name, to_sender = f"{self._prefix}_sweeps", OPERAND_CLOCKS + pack_clocks
        order = sweeps(name, {0: self._unit}, 0, self._port_lanes, to_sender, most_pictures)
        circuit.instance(order, "sweeps", load_valid=received.advance)

        circuit.section("The instruction selects the operands.")
        selector = self._selector()
        planes = {
            plane: self._place_selector(circuit, selector, plane, reads) for plane in OPERANDS
        }
        signs = (planes["mask"].part(lane, bits) >> bits - 1 for lane in range(layout.lanes))
        planes["mask"] = Word.join(*reversed(list(signs)))
        restart = Clocked(circuit).delay(
            "operands_restart", circuit["read_restart"], OPERAND_CLOCKS
        )
        results = self._unit.chain.build(Clocked(circuit), Link(restart, HIGH, planes))[-1].planes

        circuit.section("Whether a pass that is watched changes a cell.")
        same = circuit.wire("same", 1, "", gates.equal, a=results["y"], b=results[earlier("y")])
        watched = circuit.and_("watched", circuit.not_("unequal", same), circuit["compares"])
        writes = circuit.and_("pass_writes", circuit["write_valid"], circuit["running"])
        changes = circuit.and_("changes", writes, Clocked(circuit).register("was_changed", watched))
        Clocked(circuit).drive(circuit["differs"], changes)

        circuit.section("The memories. A load fills the first ones, a picture in each.")
        picture = circuit["write_picture"] if most_pictures > 1 else LOW
        module = picture_memory(
            f"{self._prefix}_memory",
            layout,
            bits,
            port_lanes=self._port_lanes,
            banked_rows=layout.halo[0],
            is_loaded=True,
            is_sent=True,
        )
        (load,) = received.planes.values()
        shared = {"result": results["y"], "load": load, "load_valid": received.advance}
        taps = [self._place_memory(circuit, module, n, picture, shared) for n in self._numbers]
        return planes["u"].resized(self._port_lanes * bits), taps

    def _selector(self) -> Module:
        circuit, name, top = Circuit(), f"{self._prefix}_operand", self.encoding.top
        circuit.input("clk")
        source = circuit.setting("source", self._record.memories)
        choices = {Symbol("CONSTANT", 0, source.width): circuit.setting("constant", top)}
        for n in self._numbers:
            choices[Symbol(f"MEMORY{n}", n, source.width)] = circuit.input(f"from{n}", top)
        word = circuit.case("chosen", source, choices).at_most(top)
        positive = circuit.at_least("positive", word, self._one + 1)
        sign = circuit.select("its_sign", positive, Word.constant(top), LOW)
        taken = circuit.select("taken", circuit.setting("binary"), sign, word)
        Clocked(circuit).drive(circuit.net("operand", top, port="output"), taken)
        return circuit.finish(name, f"{name}: a pixel from any memory, or a constant.")

    def _place_selector(
        self, circuit: Circuit, selector: Module, plane: str, reads: dict[int, Word]
    ) -> Word:
        lanes, bits = self.layout.lanes, self.encoding.bits
        beats = {f"from{n}": word for n, word in reads.items()}
        beats["operand"] = circuit.vector(f"{plane}_operand", lanes * bits)
        settings = {port: circuit[f"{plane}_{port}"] for port in selector.settings}
        circuit.row(
            selector, f"{plane}_selector", lanes, dict.fromkeys(beats, bits), beats | settings
        )
        return beats["operand"]

    def _place_memory(
        self, circuit: Circuit, module: Module, number: int, picture: Word, shared: dict[str, Word]
    ) -> Tap:
        name, running = f"memory{number}", circuit["running"]
        is_target = circuit.equals(f"{name}_is_target", circuit["target"], number)
        is_loaded = circuit.equals(f"{name}_is_loaded", picture, number - 1)
        takes = circuit.select(f"{name}_takes", running, is_target, is_loaded)
        write = circuit.and_(f"{name}_write", takes, circuit["write_valid"])
        wraps = circuit.and_(f"{name}_wraps", is_target, circuit["wraps"])
        written = circuit.vector(f"{name}_written", shared["result"].width)
        circuit.instance(
            module,
            name,
            write=write,
            changes_bank=circuit.and_(f"{name}_in_place", wraps, running),
            write_register=written,
            read_register=circuit[f"{name}_read"],
            **shared,
        )
        circuit.tapped.append(written)
        return Tap("read_restart", str(write), {"picture": str(written)}, 0)
