"""Verilog as Yosys reads it: one module of word-level gates, in Yosys's JSON."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from cnn_hdl.tools import run_yosys
from cnn_model import InputError

Bit = int | str  # a net's number, or a constant such as "0"
Gate = dict[str, Any]

# `check` refuses loops and nets with two drivers, which would make every claim true.
_FLATTEN = """
read_verilog {files}
hierarchy -check -top {top}
proc -norom
setattr -mod -unset keep_hierarchy
setattr -unset keep_hierarchy
tee -q -o doubtful.json json t:$dlatch t:$div t:$mod t:$pow
{keeping}
flatten
{dropping}
memory_collect
{lowering}
setattr -unset src -unset hdlname
write_json flat.json
"""
# How a lowering for SAT begins. Each X becomes a free input, so no claim can lean on its value.
FOR_SAT = """
memory_map
check -assert
simplemap t:$dff
techmap t:$shiftx
setundef -anyseq
"""


def flatten(
    sources: Mapping[str, bytes], top: str, lowering: str, folder: Path, timeout: float
) -> dict[str, Any]:
    """`lowering` is the Yosys commands that fit the module to a kind of proof, and `check` it."""
    script = {"lowering": lowering, "keeping": "", "dropping": ""}
    return _modules(sources, top, script, folder, timeout)[top]


def flatten_parts(
    sources: Mapping[str, bytes],
    top: str,
    parts: Sequence[str],
    lowering: str,
    folder: Path,
    timeout: float,
) -> dict[str, dict[str, Any]]:
    """The same for some of the modules within `top`, and nothing else of it."""
    keeping = f"setattr -mod -set keep_hierarchy 1 {' '.join(parts)}"
    script = {"lowering": lowering, "keeping": keeping, "dropping": f"delete {top}"}
    modules = _modules(sources, top, script, folder, timeout)
    for part in parts:
        if part not in modules:
            raise InputError(f"the proof needs the module {part}, which is no part of {top}")
    return modules


def ambiguous(place: str, cause: str) -> InputError:
    return InputError(
        f"{place}: {cause}. Simulation and synthesis could differ, so it cannot be proved"
    )


def drivers(module: dict[str, Any]) -> dict[Bit, Gate]:
    return {bit: gate for gate in module["cells"].values() for bit in pins(gate, "output")}


def pins(gate: Gate, direction: str) -> list[Bit]:
    names = (pin for pin, way in gate["port_directions"].items() if way == direction)
    return [bit for pin in names for bit in gate["connections"][pin]]


def _modules(
    sources: Mapping[str, bytes], top: str, script: Mapping[str, str], folder: Path, timeout: float
) -> dict[str, dict[str, Any]]:
    names = {f"design_{number}.v": name for number, name in enumerate(sources)}
    for copy, name in names.items():
        (folder / copy).write_bytes(sources[name])
    run_yosys(_FLATTEN.format(files=" ".join(names), top=top, **script), folder, timeout=timeout)
    for module in json.loads((folder / "doubtful.json").read_bytes())["modules"].values():
        _check_gates(module["cells"].values(), names)
    return json.loads((folder / "flat.json").read_bytes())["modules"]


def _check_gates(gates: Iterable[Gate], names: Mapping[str, str]) -> None:
    """What only shows once the text has become gates."""
    for gate in gates:
        copy, line, *_ = re.split(r"[:.](?=\d)", gate["attributes"]["src"])
        place = f"{names[copy]}:{line}"
        if gate["type"] == "$dlatch":
            raise ambiguous(place, "a block does not set a signal on each path, and makes a latch")
        operand = set(gate["connections"]["B"])
        if operand not in ({"1"}, {"0", "1"}):
            raise ambiguous(place, "/, % and ** can give x unless a constant above 0 follows")
