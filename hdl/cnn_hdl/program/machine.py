"""The data side of a sequenced machine: memories, units, and the selectors between them."""

from collections.abc import Callable, Iterable, Mapping

from cnn_hdl.chain.chain import Link
from cnn_hdl.chain.layout import Layout, earlier
from cnn_hdl.datapath import Datapath
from cnn_hdl.frame.store import picture_memory
from cnn_hdl.interface.manifest import Tap
from cnn_hdl.logic import gates
from cnn_hdl.logic.circuit import Circuit
from cnn_hdl.logic.clocked import Clocked
from cnn_hdl.logic.names import identifier
from cnn_hdl.logic.word import HIGH, LOW, Word
from cnn_hdl.program.fields import field_of, flag_of, selected
from cnn_hdl.program.instructions import Pass, instructions_for
from cnn_hdl.program.memories import Memory, allocate
from cnn_hdl.program.operations import Lowered
from cnn_hdl.program.recoding import Recoder
from cnn_hdl.program.timing import OPERAND_CLOCKS, pass_clocks, sweeps
from cnn_hdl.program.units import Unit, units_for


class Machine:
    """`layout_for` gives the shape of a chain of so many stages for a datapath."""

    def __init__(
        self,
        lowered: Lowered,
        layout_for: Callable[[Datapath, int], Layout],
        prefix: str,
        port_lanes: int,
    ) -> None:
        self._lowered, self._prefix, self._port_lanes = lowered, prefix, port_lanes
        self.instructions = instructions_for(lowered)
        self._passes = {n: each.work for n, each in enumerate(self.instructions) if each.work}
        self._unit_of = units_for(self._passes.values(), layout_for, prefix)
        self.units = list(dict.fromkeys(self._unit_of.values()))
        self.memory_of, loaded = allocate(
            self.instructions, lowered.inputs.values(), lowered.result
        )
        self.memories = list(dict.fromkeys(self.memory_of.values()))
        self.loaded = {plane: each for plane, each in lowered.inputs.items() if each in loaded}
        self._layout = self.units[0].layout  # for what they all share: the size and the lanes

    def pass_clocks(self, work: Pass) -> int:
        return pass_clocks(self._unit_of[work.system])

    def growth(self, work: Pass) -> tuple[int, int]:
        unit = self._unit_of[work.system]
        return unit.layout.growth(unit.chain.lag)

    def build(self, circuit: Circuit, received: Link, pack_clocks: int) -> tuple[Word, list[Tap]]:
        """The pixels to send, and a tap on each memory's writes."""
        self._circuit, self._settings, lanes = circuit, received.settings, self._layout.lanes
        self._recoder = Recoder(circuit, self._prefix, lanes)
        self._read = {m: circuit.vector(f"{m.name}_read", lanes * m.bits) for m in self.memories}
        circuit.section("The order in which the memories' words are read and written.")
        units = {number: self._unit_of[each.system] for number, each in self._passes.items()}
        name, bits = f"{self._prefix}_sweeps", circuit["instruction"].width
        order = sweeps(name, units, bits, self._port_lanes, pack_clocks)
        circuit.instance(order, "sweeps", load_valid=received.advance)
        restart = Clocked(circuit).delay(
            "operands_restart", circuit["read_restart"], OPERAND_CLOCKS
        )
        results = {unit: self._place_unit(unit, restart) for unit in self.units}
        circuit.section("Whether a pass that is watched changes a cell.")
        self._watch_for_changes(results)
        loads = {self.memory_of[each]: received.planes[p] for p, each in self.loaded.items()}
        taps = [
            self._place_memory(memory, results, loads.get(memory), received.advance)
            for memory in self.memories
        ]
        sent = self.memory_of[self._lowered.result]
        return self._read[sent].resized(self._port_lanes * sent.bits), taps

    def _place_unit(self, unit: Unit, restart: Word) -> Mapping[str, Word]:
        circuit, recoder = self._circuit, self._recoder
        passes = {n: each for n, each in self._passes.items() if self._unit_of[each.system] is unit}
        names = ", ".join(dict.fromkeys(identifier(each.name) for each in passes.values()))
        circuit.section(f"{unit.name}, for {names}. The instruction selects its operands.")

        def operand(work: Pass, plane: str) -> Word:
            source, encoding = work.sources[plane], unit.datapath.encodings[plane]
            if isinstance(source, int):
                return recoder.constant(source, encoding)
            memory = self.memory_of[source]
            name, beat = f"{memory.name}_as_{plane}", self._read[memory]
            if work.goes_on and plane in work.targets:
                return recoder.beat(name, beat, source.encoding, encoding)
            return recoder.for_plane(name, beat, source.encoding, work.system, plane, encoding)

        planes = {}
        for plane, encoding in unit.datapath.encodings.items():
            choices = {
                n: operand(each, plane) for n, each in passes.items() if plane in each.sources
            }
            if choices:
                word = selected(circuit, f"{unit.name}_{plane}_next", choices)
                word = word.resized(unit.layout.lanes * encoding.bits).whole()
                planes[plane] = Clocked(circuit).register(f"{unit.name}_{plane}", word)
        modes = [0] * len(self.instructions)
        for number, each in passes.items():
            modes[number] = unit.modes.index(each.system)
        mode = field_of(circuit, f"{unit.name}_mode", modes)
        link = Link(restart, HIGH, planes, settings={**self._settings, "mode": mode})
        return unit.chain.build(Clocked(circuit), link, label=f"{unit.name}_")[-1].planes

    def _watch_for_changes(self, results: Mapping[Unit, Mapping[str, Word]]) -> None:
        circuit, layout = self._circuit, self._layout
        real = layout.lanes - layout.spare_lanes  # lanes of a row's last beat
        inner = circuit.not_("inner_beat", circuit["write_row_ends"])

        def differs(unit: Unit, first: int, stop: int) -> Word:
            def lanes_of(planes: Iterable[str]) -> Word:
                beats = (results[unit][plane] for plane in planes)
                return Word.join(*(_lanes(beat, layout.lanes, first, stop) for beat in beats))

            new, old = lanes_of(unit.layout.updated), lanes_of(map(earlier, unit.layout.updated))
            same = circuit.wire(f"{unit.name}_same", 1, "", gates.equal, a=new, b=old)
            return Clocked(circuit).register(f"{unit.name}_differs", circuit.not_("unequal", same))

        flags = {}
        for unit in (unit for unit in self.units if unit.layout.carries_earlier):
            flags[unit] = differs(unit, 0, real)
            if real < layout.lanes:
                spare = circuit.and_("spare_differs", inner, differs(unit, real, layout.lanes))
                flags[unit] = circuit.or_("any_differs", flags[unit], spare)
        choices = {
            n: flags[self._unit_of[each.system]] if each.compares else LOW
            for n, each in self._passes.items()
        }
        watched = selected(circuit, "watched", choices)
        writes = circuit.and_("pass_writes", circuit["write_valid"], circuit["running"])
        Clocked(circuit).drive(circuit["differs"], circuit.and_("changes", writes, watched))

    def _place_memory(
        self,
        memory: Memory,
        results: Mapping[Unit, Mapping[str, Word]],
        load: Word | None,
        load_valid: Word,
    ) -> Tap:
        circuit, layout, name = self._circuit, self._layout, memory.name
        held = ", ".join(dict.fromkeys(picture.name for picture in memory.pictures))
        circuit.section(f"{name} holds {held}.")
        choices, halos = self._writes_to(memory, results)
        running, is_loaded = circuit["running"], Word.constant(int(load is not None))
        is_target = flag_of(circuit, f"{name}_is_target", choices)
        takes = circuit.select(f"{name}_takes", running, is_target, is_loaded)
        write = circuit.and_(f"{name}_write", takes, circuit["write_valid"])
        result = selected(circuit, f"{name}_result", choices) if choices else LOW
        flips = flag_of(circuit, f"{name}_changes_bank", halos)
        module = picture_memory(
            f"{self._prefix}_{name}",
            layout,
            memory.bits,
            port_lanes=self._port_lanes,
            banked_rows=max(halos.values(), default=0),
            is_loaded=load is not None,
            is_sent=memory is self.memory_of[self._lowered.result],
        )
        written = circuit.vector(f"{name}_written", layout.lanes * memory.bits)
        pins = {
            "write": write,
            "result": result.resized(written.width),
            "changes_bank": circuit.and_(f"{name}_in_place", flips, running),
            "load": load,
            "load_valid": load_valid,
            "write_register": written,
            "read_register": self._read[memory],
        }
        given = {
            port: pin for port, pin in pins.items() if pin is not None and module.has_port(port)
        }
        circuit.instance(module, name, **given)
        circuit.tapped.append(written)
        return Tap("read_restart", str(write), {"picture": str(written)}, 0)

    def _writes_to(
        self, memory: Memory, results: Mapping[Unit, Mapping[str, Word]]
    ) -> tuple[dict[int, Word], dict[int, int]]:
        """By the instruction: what it writes, and the rows of halo if it wraps over its operand."""
        beats, halos = {}, {}
        for number, work in self._passes.items():
            unit = self._unit_of[work.system]
            for plane, target in work.targets.items():
                if self.memory_of[target] is not memory:
                    continue
                name, old = f"{memory.name}_from_{plane}", unit.datapath.encodings[plane]
                beats[number] = self._recoder.beat(name, results[unit][plane], old, target.encoding)
                in_place = any(self.memory_of[each] is memory for each in work.pictures_read)
                if in_place and (rows := unit.layout.halo[0]):
                    halos[number] = rows
        return beats, halos


def _lanes(beat: Word, lanes: int, first: int, stop: int) -> Word:
    bits = beat.width // lanes
    return (beat >> first * bits).resized((stop - first) * bits)
