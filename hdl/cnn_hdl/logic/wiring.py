"""A module under construction: its nets, and the parts that are connected to them by name."""

from collections import Counter
from collections.abc import Hashable, Mapping
from dataclasses import replace
from itertools import chain, count

from cnn_hdl.logic import gates
from cnn_hdl.logic.module import (
    Block,
    Bundle,
    Instance,
    Logic,
    Module,
    Part,
    Port,
    Row,
    Symbol,
    nets_in,
)
from cnn_hdl.logic.word import Net, Word, width_of


class WiringError(ValueError):
    """A fault in the generator, and never in the user's input."""


class Wiring:
    def __init__(self) -> None:
        self.nets: dict[str, Net] = {}
        self.parts: list[Part] = []
        self.tapped: list[Word] = []  # kept for a bench to watch, even if nothing else reads them
        self.symbols: dict[str, Symbol] = {}
        self.shared_words: dict[Hashable, Word] = {}  # by what made them, so that it is made once
        self.current_section = ""

    def __getitem__(self, name: str) -> Word:
        if name not in self.nets:
            raise WiringError(f"there is no net called {name}")
        return Word.of(self.nets[name])

    def net(self, name: str, top: int, note: str = "", port: str | None = None) -> Word:
        """Declare a net that holds 0 to `top`. A name that is taken gets a number."""
        net = Net(self._free(name), width_of(top), note, port)
        self.nets[net.name] = net
        return Word.of(net, top)

    def vector(self, name: str, width: int, note: str = "", port: str | None = None) -> Word:
        return self.net(name, (1 << width) - 1, note, port)

    def flags(self, port: str | None = None, /, **notes: str) -> None:
        """Declare nets of one bit."""
        for name, note in notes.items():
            self.net(name, 1, note, port)

    def input(self, name: str, top: int = 1, note: str = "") -> Word:
        return self.net(name, top, note, "input")

    def setting(self, name: str, top: int = 1, note: str = "") -> Word:
        """An input that holds still while a picture passes. Any number of users may ask for it."""
        if name not in self.nets:
            self.nets[name] = Net(name, width_of(top), note, "input", is_setting=True)
        return Word.of(self.nets[name], top)

    def pass_settings_to(self, module: Module) -> None:
        """Make its settings ours too, so that they reach it from outside."""
        for port in module.ports:
            if port.name in module.settings:
                self.setting(port.name, (1 << port.width) - 1, port.meaning)

    def output(self, name: str, value: Word, note: str = "") -> Word:
        """Show a word at a port. If it is a whole wire, that wire becomes the port."""
        net = value.net
        if net is None or net.port is not None:
            return self.assign(self.net(name, value.top, note, "output"), value)
        del self.nets[net.name]
        net.name, net.port, net.note = self._free(name), "output", note or net.note
        self.nets[net.name] = net
        return value

    def bundle(self, bundle: Bundle) -> None:
        for port in bundle.ports:
            self.nets[port.name] = Net(
                port.name, port.width, port.meaning, port.direction, bundle.name, port.is_vector
            )

    def states(self, name: str, **notes: str) -> Word:
        """Declare a state machine's register, and a symbol for each state."""
        state = self.net(name, len(notes) - 1)
        for value, (label, note) in enumerate(notes.items()):
            self.symbols[label] = Symbol(label, value, state.width, note)
        return state

    def section(self, comment: str) -> None:
        """The parts from here on stand under this comment in the Verilog."""
        self.current_section = comment

    def add_part(self, part: Part) -> None:
        self.parts.append(replace(part, section=self.current_section))

    def place(self, block: Block, **given: Word | Symbol | int | tuple[int, ...]) -> None:
        """A pin that is not given goes to the symbol or the net of its own name."""
        names, outputs = gates.pins_of(block)
        if unknown := set(given) - set(names):
            raise WiringError(f"the block has no pin called {min(unknown)}")
        known = {**self.symbols, **given}
        every = {name: known[name] if name in known else self[name] for name in names}
        pins = {name: pin for name, pin in every.items() if isinstance(pin, Word)}
        constants = {name: pin for name, pin in every.items() if not isinstance(pin, Word)}
        self.add_part(Logic(block=block, pins=pins, outputs=outputs, constants=constants))

    def assign(self, out: Word, value: Word) -> Word:
        self.place(gates.copy, out=out, a=value.resized(out.width))
        return out

    def instance(self, module: Module, name: str, /, **given: Word | int) -> None:
        """A port that is not given goes to the net of its own name, which may be new."""
        self.row(module, name, 1, {}, given)

    def row(
        self,
        module: Module,
        name: str,
        count: int,
        pitches: Mapping[str, int],
        given: Mapping[str, Word | int],
    ) -> None:
        """As `instance`, for copies side by side. See `Row`."""
        if unknown := [port for port in given if not module.has_port(port)]:
            raise WiringError(f"{module.name} has no port called {unknown[0]}")
        pins = {}
        for port in module.ports:
            width = port.width + (count - 1) * pitches.get(port.name, 0)
            pins[port.name] = self._connection(port, width, given.get(port.name))
            if pins[port.name].width != width:
                raise WiringError(
                    f"{name}.{port.name} has {width} bit(s), "
                    f"but {pins[port.name]} has {pins[port.name].width}"
                )
        outputs = tuple(port.name for port in module.ports if port.direction == "output")
        if count == 1:
            return self.add_part(Instance(module=module, name=name, pins=pins, outputs=outputs))
        pins |= {port: self.named(f"{name}_{port}", pins[port].whole()) for port in pitches}
        self.add_part(
            Row(module=module, name=name, pins=pins, outputs=outputs, count=count, pitches=pitches)
        )

    def named(self, name: str, value: Word, note: str = "") -> Word:
        """The word on one whole net."""
        return value if value.net else self.assign(self.net(name, value.top, note), value)

    def finish(self, name: str, about: str, *, kept: bool = False) -> Module:
        """The module, without the logic that no output depends on."""
        drivers = {net: part for part in self.parts for net in nets_in(part.driven)}
        waiting = [net for net in self.nets.values() if net.port] + nets_in(self.tapped)
        live, needed = set(waiting), set()
        while waiting:
            part = drivers.get(waiting.pop())
            if part is not None and part not in needed:
                needed.add(part)
                found = set(nets_in(part.pins.values()))
                waiting += found - live
                live |= found
        nets = tuple(net for net in self.nets.values() if net in live)
        times_driven = Counter(net for part in self.parts for net in nets_in(part.driven))
        for net in nets:
            if (sources := times_driven[net] + (net.port == "input")) != 1:
                raise WiringError(f"{name}.{net.name} has {sources} drivers")
        return Module(name, about, nets, tuple(p for p in self.parts if p in needed), kept)

    def _connection(self, port: Port, width: int, given: Word | int | None) -> Word:
        if isinstance(given, int):
            return Word.constant(given).resized(max(width, width_of(given)))
        if given is not None:
            return given
        if port.name not in self.nets:
            self.vector(port.name, width)
        if port.direction == "output":
            self.nets[port.name].note = self.nets[port.name].note or port.meaning
        return self[port.name]

    def _free(self, name: str) -> str:
        names = chain([name], (f"{name}_{number}" for number in count(2)))
        return next(name for name in names if name not in self.nets)
