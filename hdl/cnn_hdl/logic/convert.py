"""From a circuit to a Verilog module. MyHDL writes the logic, and this frames it."""

import re
import tempfile
import textwrap
import threading
from collections import defaultdict
from pathlib import Path
from typing import Any

from myhdl import ConcatSignal, Signal, SignalType, block, modbv

from cnn_hdl.logic.circuit import Circuit, Part
from cnn_hdl.logic.verilog import Port, bit_range, module, table_text
from cnn_hdl.logic.word import Net, Word

_CONVERTING = threading.Lock()  # MyHDL's converter keeps global state


def ports_of(circuit: Circuit) -> list[Port]:
    nets = sorted((net for net in circuit.nets.values() if net.port), key=lambda n: n.port or "")
    return [Port(net.name, net.port or "", net.width, net.note) for net in nets]


def convert(circuit: Circuit, name: str, header: str, attribute: str = "") -> str:
    unread = circuit.prune()
    with _CONVERTING, tempfile.TemporaryDirectory() as folder:
        _netlist(_Signals(), circuit.parts).convert(path=folder, name="logic", testbench=False)
        logic = _tidy((Path(folder) / "logic.v").read_text())
    wires = set(re.findall(r"(?m)^assign (\w+) =", logic))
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
    sections = [table_text(declarations), logic]
    if unread.bits:
        sections.append(
            "// Bits that cannot affect the outputs. Lint tools know this name.\n"
            + textwrap.fill(f"wire unused = &{unread};", 96, subsequent_indent="    ")
        )
    body = "\n\n".join(filter(None, sections))
    return module(name, header, ports_of(circuit), body, registers=registers, attribute=attribute)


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
        fields = [self._field(*field) for field in word.fields()]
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
        return _with_name(part, str((Word.of(net) >> low).resized(width)))


def _signal(value: int, width: int) -> Any:
    return Signal(bool(value) if width == 1 else modbv(value)[width:])


def _with_name(signal: SignalType, name: str) -> Any:
    """MyHDL neither renames nor declares a signal that has a name already."""
    signal._name = name
    return signal


def _tidy(converted: str) -> str:
    """The module's statements, without the labels that hold MyHDL's global counters."""
    body = converted.split(");", 1)[1].rsplit("endmodule", 1)[0]
    body = re.sub(r"begin: \w+", "begin", body)
    body = re.sub(r"(?m)^(assign .* = )\(([^()]*)\);$", r"\1\2;", body)
    body = re.sub(r"(?m)^(assign .* = )\(\(([^()]*)\) (\+ [^()]*)\);$", r"\1\2 \3;", body)
    body = re.sub(
        r"(?ms)^always @\((\w+)\) begin\n +case \(\1\)\n(.*?) +endcase\nend$", _case, body
    )
    body = re.sub(r"\n\s*\n", "\n", body).strip()
    body = re.sub(r"end\n +else", "end else", body)
    return (
        re.sub(r"\n*(?ms:^(always .*?^end)$)\n*", r"\n\n\1\n\n", body)
        .replace("\n\n\n\n", "\n\n")
        .strip()
    )


def _case(match: re.Match[str]) -> str:
    """Give the indices that share a value one item, and make the commonest value the default."""
    indices: dict[str, list[str]] = defaultdict(list)
    for index, line in enumerate(match[2].splitlines()):
        indices[line.split(": ", 1)[1]].append(str(index))
    commonest = max(indices, key=lambda assignment: len(indices[assignment]))
    items = [f"{', '.join(at)}: {value}" for value, at in indices.items() if value != commonest]
    lines = [
        textwrap.fill(item, 96, initial_indent=" " * 8, subsequent_indent=" " * 8)
        for item in (*items, f"default: {commonest}")
    ]
    return "\n".join(["always @* begin", f"    case ({match[1]})", *lines, "    endcase", "end"])
