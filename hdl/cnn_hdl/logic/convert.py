"""From a circuit to a Verilog module. MyHDL writes the logic, and this frames it."""

import re
import tempfile
import textwrap
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from myhdl import ConcatSignal, Signal, SignalType, block, modbv, toVerilog

from cnn_hdl.logic.circuit import Circuit, Instance, Part
from cnn_hdl.logic.tidy import tidy
from cnn_hdl.logic.verilog import Module, Port, bit_range, indent, instance, module, table_text
from cnn_hdl.logic.word import Field, Net, Word

_CONVERTING = threading.Lock()  # MyHDL's converter keeps global state


def ports_of(circuit: Circuit) -> list[Port]:
    nets = sorted((net for net in circuit.nets.values() if net.port), key=_port_order)
    return [Port(net.name, net.port or "", net.width, net.note) for net in nets]


def _port_order(net: Net) -> tuple[str, str]:
    """Inputs and then outputs, but each bus stays together."""
    bus = re.match(r"[sm]_axi[sl]_", net.name)
    return (bus[0].replace("m_", "t_"), "") if bus else ("", net.port or "")


def convert(circuit: Circuit, name: str, header: str, attribute: str = "") -> Module:
    unread = circuit.prune()
    instances = [part for part in circuit.parts if isinstance(part, Instance)]
    logic = _statements([part for part in circuit.parts if isinstance(part, Part)])
    wires = set(re.findall(r"(?m)^assign (\w+) =", logic))
    wires |= {str(word.net and word.net.name) for each in instances for word in each.driven}
    registers = {name for name, net in circuit.nets.items() if net.port != "input"} - wires
    declarations = [
        (
            "reg" if net.name in registers else "wire",
            bit_range(net.width),
            f"{net.name};",
            net.note and f"// {net.note}",
        )
        for net in circuit.nets.values()
        if net.port is None
    ]
    sections = [table_text(declarations)]
    if any(each.count > 1 for each in instances):
        sections.append("genvar n;")
    sections.append("\n".join(map(_instance_text, instances)))
    sections.append(logic)
    if unread.fields:
        sections.append(
            "// Bits that cannot affect the outputs. Lint tools know this name.\n"
            + textwrap.fill(f"wire unused = &{unread};", 96, subsequent_indent="    ")
        )
    body = "\n\n".join(filter(None, sections))
    return module(
        name,
        header,
        ports_of(circuit),
        body,
        registers=registers,
        attribute=attribute,
        inside=[each.module for each in instances],
    )


def _instance_text(each: Instance) -> str:
    pins = {port: str(word) for port, word in each.pins.items()}
    if each.count == 1:
        return instance(each.module.name, each.name, pins)
    for port in each.module.ports:
        if port.name in each.strides:
            pins[port.name] += f"[n * {each.strides[port.name]} +: {port.width}]"
    loop = f"generate for (n = 0; n < {each.count}; n = n + 1) begin : {each.name}"
    return f"{loop}\n{indent(instance(each.module.name, 'unit', pins))}\nend endgenerate"


def _statements(parts: list[Part]) -> str:
    if not parts:
        return ""
    # MyHDL inspects the whole call stack for every block, so it gets a thread with a short one.
    with _CONVERTING, ThreadPoolExecutor(1) as thread:
        return tidy(thread.submit(_by_myhdl, parts).result())


def _by_myhdl(parts: list[Part]) -> str:
    with tempfile.TemporaryDirectory() as folder:
        # A block's own `convert` would build it all a second time.
        toVerilog.name, toVerilog.no_testbench, toVerilog.initial_values = "logic", True, False
        before, toVerilog.directory = toVerilog.directory, folder
        try:
            toVerilog(_netlist(_Signals(), parts))
        finally:
            toVerilog.directory = before
        return (Path(folder) / "logic.v").read_text()


@block
def _netlist(signals: "_Signals", parts: list[Part]) -> list[object]:
    instances = []
    for part in parts:
        arguments = [
            signals.of(a) if isinstance(a, Word) else a for a in (*part.driven, *part.operands)
        ]
        instances.append(part.block(*arguments))
    return instances


class _Signals:
    """A MyHDL signal for each word, which the converter calls by the word's own text."""

    def __init__(self) -> None:
        self.nets: dict[Net, Any] = {}

    def of(self, word: Word) -> Any:
        fields = [self._field(*field) for field in reversed(word.fields)]
        if len(fields) == 1:
            return fields[0]
        return _with_name(ConcatSignal(*fields), str(word))

    def _field(self, net: Net | None, low: int, width: int) -> Any:
        if net is None:
            return _with_name(_signal(low, width), f"{width}'d{low}")
        if net not in self.nets:
            self.nets[net] = _with_name(_signal(0, net.width), net.name)
        if width == net.width:
            return self.nets[net]
        part = self.nets[net](low) if width == 1 else self.nets[net](low + width, low)
        return _with_name(part, str(Field(net, low, width)))


def _signal(value: int, width: int) -> Any:
    return Signal(bool(value) if width == 1 else modbv(value)[width:])


def _with_name(signal: SignalType, name: str) -> Any:
    """MyHDL neither renames nor declares a signal that has a name already."""
    signal._name = name
    return signal
