"""A stream with its memories cut out, and the pins of its output FIFO brought to ports.

The FIFO is found by structure alone, so names and hierarchy inside the stream are free to change.
"""

import json
from dataclasses import dataclass
from typing import Any

from cnn_hdl.interface.port_styles import PortStyle
from cnn_hdl.proof.flat import Bit, Gate, drivers, pins
from cnn_model import InputError

MODULE = "hardware"
LOWERING = "check -assert; opt_clean -purge"

_MEMORY = "$mem_v2"
_WIRES = {
    "input": ("s_axis_tvalid", "s_axis_tuser", "s_axis_tlast", "m_axis_tready"),
    "output": ("s_axis_tready", "m_axis_tvalid", "m_axis_tuser", "m_axis_tlast"),
}


@dataclass(frozen=True)
class Opened:
    """`text` is the module, as Yosys's JSON. `data_bits` is the width of m_axis_tdata."""

    text: str
    depth: int
    word_bits: int
    address_bits: int
    data_bits: int


def open_fifo(module: dict[str, Any], style: PortStyle) -> Opened:
    """What the other memories would give is left undriven, and so may be anything."""
    _check_ports(module, style)
    _check_clocks(module, style.clock)
    fifo = _memory_behind(module, "m_axis_tdata")
    wired = fifo["connections"]
    ports = module["ports"] | {
        "fifo_write": {"direction": "output", "bits": wired["WR_EN"]},
        "fifo_write_at": {"direction": "output", "bits": wired["WR_ADDR"]},
        "fifo_read_at": {"direction": "output", "bits": wired["RD_ADDR"]},
        "fifo_word": {"direction": "input", "bits": wired["RD_DATA"]},
    }
    gates = {name: gate for name, gate in module["cells"].items() if gate["type"] != _MEMORY}
    text = json.dumps({"modules": {MODULE: {"ports": ports, "cells": gates}}})
    depth, word_bits, address_bits = (_number(fifo, name) for name in ("SIZE", "WIDTH", "ABITS"))
    return Opened(text, depth, word_bits, address_bits, len(ports["m_axis_tdata"]["bits"]))


def _memory_behind(module: dict[str, Any], port: str) -> Gate:
    driver_of, bits = drivers(module), list(module["ports"][port]["bits"])
    seen: set[int] = set()
    memories = []
    while bits:
        gate = driver_of.get(bits.pop())
        if gate is None or id(gate) in seen:
            continue
        seen.add(id(gate))
        if gate["type"] == _MEMORY:
            memories.append(gate)
        else:
            bits += pins(gate, "input")
    if [(_number(each, "WR_PORTS"), _number(each, "RD_PORTS")) for each in memories] != [(1, 1)]:
        raise InputError(
            f"cannot find the output's FIFO: {port} must come from one memory, with one write "
            "port and one read port"
        )
    return memories[0]


def _check_ports(module: dict[str, Any], style: PortStyle) -> None:
    shapes = {
        name: (port["direction"], len(port["bits"])) for name, port in module["ports"].items()
    }
    wires = _WIRES | {"input": (style.clock, style.reset, *_WIRES["input"])}
    for direction, names in wires.items():
        for name in names:
            if shapes.get(name) != (direction, 1):
                raise InputError(f"the proof needs the top module's 1-bit {direction} {name}")
    if "m_axis_tdata" not in shapes:
        raise InputError("the proof needs the top module's output m_axis_tdata")


def _check_clocks(module: dict[str, Any], clock: str) -> None:
    """The model checker moves every register at once, whatever it is wired to."""
    (clk,) = module["ports"][clock]["bits"]
    clocks: set[tuple[Bit, str]] = set()
    for gate in module["cells"].values():
        for pin in {"CLK", "WR_CLK"} & gate["connections"].keys():
            edges = reversed(gate["parameters"][f"{pin}_POLARITY"])
            clocks.update(zip(gate["connections"][pin], edges, strict=False))
    if clocks - {(clk, "1")}:
        raise InputError(
            f"cannot prove Verilog whose registers do not all change at the rising edge of {clock}"
        )


def _number(gate: Gate, parameter: str) -> int:
    return int(gate["parameters"][parameter], 2)
