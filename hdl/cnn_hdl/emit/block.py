"""A module as an ordinary MyHDL block, which simulates and converts like any other."""

import inspect
import linecache
from collections.abc import Callable, Mapping, Sequence
from functools import cache, wraps
from types import SimpleNamespace
from typing import Any

from myhdl import SignalType, block, intbv

from cnn_hdl.emit.conversion import quick_elaboration
from cnn_hdl.logic import gates
from cnn_hdl.logic.gates import new_signal
from cnn_hdl.logic.module import Block, Instance, Logic, Module, Port, Symbol
from cnn_hdl.logic.unroll import unrolled
from cnn_hdl.logic.word import Field, Word
from cnn_model import InputError

Signal = Any  # MyHDL has no type annotations

_CLOCKS, _RESETS = ("clk", "aclk"), ("rst", "aresetn")


def signals_for(module: Module) -> dict[str, Signal]:
    return {port.name: new_signal(port.width) for port in module.ports}


def block_for(module: Module) -> Block:
    """A block function with a parameter for each port."""

    @wraps(_prototype(module))
    def top(*arguments: Signal, **keywords: Signal) -> list[Any]:
        given = inspect.signature(top).bind(*arguments, **keywords).arguments
        inner, adapters = _adapted(module.ports, given)
        instances = []
        for port, gate, pins in adapters:
            instances.append(gate(pins))
            instances[-1].name = f"{port}_port"
        inputs = [port.name for port in module.ports if port.direction == "input"]
        anchor = next((name for name in inputs if name in _RESETS), inputs[0])
        netlist = _Netlist(module, inner, _Shared(given[anchor]))
        with quick_elaboration():
            instances.append(_contents(netlist))
        netlist.give_names(instances[-1], "core")
        return instances

    return block(top)


def _prototype(module: Module) -> Callable[..., Any]:
    """An empty function whose source has the ports, since that is where MyHDL looks for them."""
    heading = f"{module.name}({', '.join(port.name for port in module.ports)})"
    source, file = f"def {heading}:\n    pass\n", f"<dtcnn {heading}>"
    linecache.cache[file] = len(source), None, source.splitlines(keepends=True), file
    namespace: dict[str, Any] = {}
    exec(compile(source, file, "exec"), namespace)
    return namespace[module.name]


def _adapted(
    ports: Sequence[Port], given: Mapping[str, Signal]
) -> tuple[dict[str, Signal], list[tuple[str, Block, SimpleNamespace]]]:
    """The signals to use inside, and the gates between those and the user's.

    So the user's outputs need not wrap round or be read back, and a bit need not be a boolean.
    """
    inner, adapters = dict(given), []
    for port in ports:
        outer, own = given[port.name], new_signal(port.width)
        _check_signal(port, outer)
        if port.direction == "output":
            adapters.append((port.name, gates.copy, SimpleNamespace(out=outer, a=own)))
        elif port.width == 1 and not isinstance(outer.val, bool) and port.name not in _CLOCKS:
            adapters.append((port.name, gates.take_bit, SimpleNamespace(out=own, a=outer, low=0)))
        else:
            continue
        inner[port.name] = own
    return inner, adapters


@block
def _contents(netlist: "_Netlist") -> list[Any]:
    """MyHDL wants each block to be called from a block's own function."""
    instances = []
    for number, (gate, pins) in enumerate(netlist.gates):
        instances.append(gate(pins))
        instances[-1].name = f"g{number}"  # VHDL would refuse the name of a private block
    for number, (name, inner) in enumerate(netlist.inside):
        instances.append(_contents(inner))
        inner.give_names(instances[-1], f"{name}_u{number}")
    return instances


class _Shared:
    """What all the modules of one instance have in common."""

    def __init__(self, anchor: Signal) -> None:
        self.anchor = anchor  # a process must read some signal, even one that drives a constant
        self.constants: dict[Field, Signal] = {}
        self.unrolled: Callable[[Module], Module] = cache(unrolled)


class _Netlist:
    """A module's signals, and the blocks to call on them. Slices and joins become gates too."""

    def __init__(self, module: Module, ports: Mapping[str, Signal], shared: _Shared) -> None:
        module, self._shared = shared.unrolled(module), shared
        self._nets = {
            net.name: ports[net.name] if net.port else new_signal(net.width) for net in module.nets
        }
        self._known: dict[tuple[Field, ...], Signal] = {}
        self.gates: list[tuple[Block, SimpleNamespace]] = []
        self.inside: list[tuple[str, _Netlist]] = []
        for part in module.parts:
            pins = {name: self._signal(word.fields) for name, word in part.pins.items()}
            if isinstance(part, Instance):
                self.inside.append((part.name, _Netlist(part.module, pins, shared)))
            elif isinstance(part, Logic):
                for name, constant in part.constants.items():
                    pins[name] = constant.value if isinstance(constant, Symbol) else constant
                self.gates.append((part.block, SimpleNamespace(**pins)))

    def give_names(self, instance: Any, name: str) -> None:
        """For traces and for converted text, so that the signals are called as the nets are."""
        instance.name = name
        instance.sigdict.update(self._nets)

    def _signal(self, fields: tuple[Field, ...]) -> Signal:
        if fields not in self._known:
            self._known[fields] = self._field(*fields) if len(fields) == 1 else self._join(fields)
        return self._known[fields]

    def _join(self, fields: tuple[Field, ...]) -> Signal:
        half = len(fields) // 2
        lower, upper = self._signal(fields[:half]), self._signal(fields[half:])
        return self._gate(gates.join, new_signal(Word(fields, 0).width), lower=lower, upper=upper)

    def _field(self, field: Field) -> Signal:
        net, low, width = field
        if net is None:
            return self._constant(field)
        whole = self._nets[net.name]
        if width == net.width:
            return whole
        if width == 1:
            return self._gate(gates.take_bit, new_signal(1), a=whole, low=low)
        return self._gate(gates.take_bits, new_signal(width), a=whole, low=low, high=low + width)

    def _constant(self, field: Field) -> Signal:
        constants, (_, value, width) = self._shared.constants, field
        if field not in constants:
            pins = {"condition": self._shared.anchor, "if_high": value, "if_low": value}
            constants[field] = self._gate(gates.select, new_signal(width, value), **pins)
        return constants[field]

    def _gate(self, gate: Block, out: Signal, **pins: Signal) -> Signal:
        self.gates.append((gate, SimpleNamespace(out=out, **pins)))
        return out


def _check_signal(port: Port, signal: object) -> None:
    wanted = "Signal(bool(0))" if port.width == 1 else f"Signal(intbv(0)[{port.width}:])"
    if not isinstance(signal, SignalType) or not isinstance(signal.val, bool | intbv):
        fault = "is not a MyHDL signal of bits"
    elif len(signal) != port.width:
        fault = f"has {len(signal)} bit(s), but the port has {port.width}"
    elif signal.min is not None and signal.min < 0:
        fault = "is signed"
    else:
        return
    raise InputError(f"the signal for {port.name} {fault}; use {wanted}, or design.signals()")
