"""A module under construction: named nets, and the MyHDL blocks between them."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import chain, count

from cnn_hdl.logic import gates
from cnn_hdl.logic.verilog import Module
from cnn_hdl.logic.word import HIGH, LOW, ONE_BIT, Field, Net, Word, width_of

Block = Callable[..., object]


@dataclass(frozen=True, eq=False)
class Part:
    """One instance of a MyHDL block. Each word among the arguments becomes a signal."""

    block: Block
    driven: tuple[Word, ...]
    operands: tuple[object, ...]


@dataclass(frozen=True, eq=False)
class Instance:
    module: Module
    name: str
    pins: Mapping[str, Word]
    count: int = 1
    strides: Mapping[str, int] = field(default_factory=dict)  # how far each copy's pins move on

    @property
    def driven(self) -> tuple[Word, ...]:
        return tuple(self.pins[p.name] for p in self.module.ports if p.direction == "output")

    @property
    def operands(self) -> tuple[Word, ...]:
        return tuple(self.pins[p.name] for p in self.module.ports if p.direction == "input")


class Circuit:
    def __init__(self) -> None:
        self.nets: dict[str, Net] = {}
        self.parts: list[Part | Instance] = []
        self.tapped: list[Word] = []  # kept for a bench to watch, even if nothing else reads them

    def net(self, name: str, top: int, note: str = "", port: str | None = None) -> Word:
        """Declare a net that holds 0 to `top`. A name that is taken gets a number."""
        net = Net(self._free(name), width_of(top), note, port)
        self.nets[net.name] = net
        return Word.of(net, top)

    def vector(self, name: str, width: int, note: str = "", port: str | None = None) -> Word:
        return self.net(name, (1 << width) - 1, note, port)

    def input(self, name: str, top: int = 1, note: str = "") -> Word:
        return self.net(name, top, note, "input")

    def output(self, name: str, value: Word, note: str = "") -> Word:
        """Show a word at a port. If it is a whole wire, that wire becomes the port."""
        net = value.net
        if net is None or net.port is not None:
            port = self.net(name, value.top, note, "output")
            self.place(gates.copy, [port], value.resized(port.width))
            return port
        del self.nets[net.name]
        net.name, net.port, net.note = self._free(name), "output", note or net.note
        self.nets[net.name] = net
        return value

    def _free(self, name: str) -> str:
        names = chain([name], (f"{name}_{number}" for number in count(2)))
        return next(name for name in names if name not in self.nets)

    def place(self, block: Block, driven: list[Word], *operands: object) -> None:
        self.parts.append(Part(block, tuple(driven), operands))

    def instance(self, module: Module, name: str, pins: Mapping[str, Word]) -> None:
        sized = {port.name: pins[port.name].resized(port.width) for port in module.ports}
        self.parts.append(Instance(module, name, sized))

    def instances(
        self,
        module: Module,
        name: str,
        pins: Mapping[str, Word],
        count: int,
        strides: Mapping[str, int],
    ) -> None:
        """A row of copies, each on its own part of the pins that have a stride."""
        if count == 1:
            return self.instance(module, name, pins)
        nets = {port.name: pins[port.name] for port in module.ports}
        nets |= {port: self.named(f"{name}_{port}", nets[port].whole()) for port in strides}
        self.parts.append(Instance(module, name, nets, count, strides))

    def wire(self, name: str, top: int, note: str, block: Block, *operands: object) -> Word:
        """A new net, driven by a combinational block."""
        out = self.net(name, top, note)
        self.place(block, [out], *operands)
        return out

    def named(self, name: str, value: Word, note: str = "") -> Word:
        """The word on one whole net."""
        if value.net is not None:
            return value
        return self.wire(name, value.top, note, gates.copy, value.at_most(value.top))

    def both(self, name: str, a: Word, b: Word) -> Word:
        if a.value is not None or b.value is not None:
            return LOW if 0 in (a.value, b.value) else b if a.value else a
        return self.wire(name, 1, "", gates.both, a, b)

    def either(self, name: str, a: Word, b: Word) -> Word:
        if a.value is not None or b.value is not None:
            return HIGH if 1 in (a.value, b.value) else b if a.value == 0 else a
        return self.wire(name, 1, "", gates.either, a, b)

    def inverse(self, name: str, a: Word) -> Word:
        return (
            self.wire(name, 1, "", gates.inverse, a)
            if a.value is None
            else Word.constant(1 - a.value)
        )

    def at_least(self, name: str, a: Word, bound: int, note: str = "") -> Word:
        if bound <= 0 or bound > a.top or a.value is not None:
            return Word.constant(int((a.value or 0) >= bound))
        spare = (bound & -bound).bit_length() - 1  # bits below the bound's lowest 1 cannot matter
        a, bound = (a >> spare).at_most(a.top >> spare), bound >> spare
        if a.width == 1:
            return a
        return self.wire(name, 1, note, gates.at_least, a, Word.constant(bound).resized(a.width))

    def equals(self, name: str, a: Word, value: int, note: str = "") -> Word:
        if value > a.top or a.value is not None:
            return Word.constant(int(a.value == value))
        return self.wire(name, 1, note, gates.equal, a, Word.constant(value).resized(a.width))

    def select(
        self, name: str, condition: Word, if_high: Word, if_low: Word, note: str = ""
    ) -> Word:
        if condition.value is not None:
            return if_high if condition.value else if_low
        top = max(if_high.top, if_low.top)
        if_high, if_low = if_high.at_most(top), if_low.at_most(top)
        if if_high.fields == if_low.fields:
            return if_high
        if if_low.value == 0 and if_high.value is not None:
            bits = (condition.bits[0] if bit == ONE_BIT else bit for bit in if_high.bits)
            return Word.from_fields(bits, top)
        return self.wire(name, top, note, gates.select, condition, if_high, if_low)

    def prune(self) -> Word:
        """Drop the logic that no output depends on, and give the bits that nothing reads."""
        drivers = {net: part for part in self.parts for net in nets_in(part.driven)}
        waiting = [net for net in self.nets.values() if net.port] + nets_in(self.tapped)
        live, kept = set(waiting), set()
        while waiting:
            part = drivers.get(waiting.pop())
            if part is not None and part not in kept:
                kept.add(part)
                found = set(nets_in((*part.driven, *part.operands)))
                waiting += found - live
                live |= found
        self.parts = [part for part in self.parts if part in kept]
        self.nets = {name: net for name, net in self.nets.items() if net in live}
        return Word.from_fields(self._unread(), 0).whole()

    def _unread(self) -> Iterator[Field]:
        read = defaultdict(list)
        for part in self.parts:
            for net, low, width in _fields_in(part.operands):
                read[net].append((low, low + width))
        for net in (net for net in reversed(self.nets.values()) if net.port != "output"):
            reached = 0
            for low, high in (*sorted(read[net]), (net.width, net.width)):
                if low > reached:
                    yield Field(net, reached, low - reached)
                reached = max(reached, high)


def nets_in(arguments: Iterable[object]) -> list[Net]:
    return [net for net, _, _ in _fields_in(arguments) if net is not None]


def _fields_in(arguments: Iterable[object]) -> list[Field]:
    return [field for word in arguments if isinstance(word, Word) for field in word.fields]
