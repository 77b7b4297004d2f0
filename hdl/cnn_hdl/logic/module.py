"""A finished module: its nets, and the parts between them.

It is plain data, from which `emit` makes Verilog text or a MyHDL block.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

from cnn_hdl.logic.word import Net, Word

Block = Callable[..., Any]  # a MyHDL block, which takes one object with its pins as attributes


@dataclass(frozen=True)
class Port:
    name: str
    direction: str
    width: int
    meaning: str = ""
    is_vector: bool = False  # even when one bit wide, so that it can be indexed


class Bundle(NamedTuple):
    """Ports that belong together, such as those of one bus."""

    name: str
    ports: tuple[Port, ...]

    def flipped(self) -> "Bundle":
        """The other end of the same wires."""
        other = {"input": "output", "output": "input"}
        return Bundle(
            self.name, tuple(replace(p, direction=other[p.direction]) for p in self.ports)
        )


class Symbol(NamedTuple):
    """A constant that keeps its name in the Verilog, such as a state or an address."""

    name: str
    value: int
    width: int
    note: str = ""


@dataclass(frozen=True, eq=False, kw_only=True)
class Part:
    pins: Mapping[str, Word]
    outputs: tuple[str, ...]  # the pins that it drives
    section: str = ""  # the comment under which it stands in the Verilog

    @property
    def driven(self) -> list[Word]:
        return [self.pins[name] for name in self.outputs]

    @property
    def operands(self) -> list[Word]:
        return [word for name, word in self.pins.items() if name not in self.outputs]


@dataclass(frozen=True, eq=False, kw_only=True)
class Logic(Part):
    """A gate, or some behavioural processes."""

    block: Block
    constants: Mapping[str, Symbol | int | tuple[int, ...]] = field(default_factory=dict)


@dataclass(frozen=True, eq=False, kw_only=True)
class Table(Part):
    """`out` is `entries[index]`. There is an entry for every index."""

    entries: tuple[int, ...]


@dataclass(frozen=True, eq=False, kw_only=True)
class Case(Part):
    """`out` is the pin that has the name of the label which `selector` equals, or else 0."""

    labels: tuple[Symbol, ...]


@dataclass(frozen=True, eq=False, kw_only=True)
class Memory(Part):
    """Its pins are those of `gates.memory`."""

    depth: int


@dataclass(frozen=True, eq=False, kw_only=True)
class Container(Part):
    """A part that is made of other modules."""

    @property
    def modules(self) -> list["Module"]:
        raise NotImplementedError


@dataclass(frozen=True, eq=False, kw_only=True)
class Instance(Container):
    module: "Module"
    name: str

    @property
    def modules(self) -> list["Module"]:
        return [self.module]


@dataclass(frozen=True, eq=False, kw_only=True)
class Row(Instance):
    """Copies side by side. A pin with a pitch is a vector, and copy n starts at bit n * pitch."""

    count: int
    pitches: Mapping[str, int]


@dataclass(frozen=True, eq=False)
class Module:
    name: str
    about: str
    nets: tuple[Net, ...]
    parts: tuple[Part, ...]
    kept: bool = False  # whether synthesis must leave it as a module of its own

    @cached_property
    def ports(self) -> list[Port]:
        """Inputs and then outputs, and after those each bundle in one piece."""
        nets = [net for net in self.nets if net.port]
        bundles = list(dict.fromkeys(["", *(net.bundle for net in nets)]))
        nets.sort(key=lambda net: (bundles.index(net.bundle), "" if net.bundle else net.port))
        return [Port(net.name, str(net.port), net.width, net.note, net.is_vector) for net in nets]

    @property
    def settings(self) -> list[str]:
        return [net.name for net in self.nets if net.is_setting]

    def has_port(self, name: str) -> bool:
        return any(port.name == name for port in self.ports)

    def hierarchy(self) -> list["Module"]:
        """Each module once, after those inside it."""
        found: dict[str, Module] = {}

        def visit(module: Module) -> None:
            for inner in module._inside():
                if inner.name not in found:
                    visit(inner)
            found[module.name] = module

        visit(self)
        return list(found.values())

    def _inside(self) -> Iterator["Module"]:
        for part in self.parts:
            if isinstance(part, Container):
                yield from part.modules


def nets_in(words: Iterable[Word]) -> list[Net]:
    return [net for word in words for net, _, _ in word.fields if net is not None]
