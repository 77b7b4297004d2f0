"""Modules that each map to a known number of 4-input LUTs.

Synthesis would dissolve a hand-picked network and find a worse one. `keep_hierarchy` stops that,
with no vendor primitive.
"""

from collections.abc import Sequence

import numpy as np

from cnn_hdl.logic import gates
from cnn_hdl.logic.circuit import Circuit
from cnn_hdl.logic.convert import convert
from cnn_hdl.logic.lookup import table
from cnn_hdl.logic.verilog import Module
from cnn_hdl.logic.word import Word

_KEEP = 'keep_hierarchy = "yes"'  # Vivado needs the value, and Yosys takes any


def lut(name: str, about: str, entries: Sequence[int]) -> Module:
    """`out` is `entries[bits]`."""
    circuit = Circuit()
    bits = circuit.input("bits", len(entries) - 1)
    circuit.output("out", table(circuit, "entry", bits, np.arange(len(entries)), np.array(entries)))
    return convert(circuit, name, f"{name}: {about}", _KEEP)


def full_adder(name: str) -> Module:
    """A port for each bit, since Icarus is slow to join a vector and part it again."""
    circuit = Circuit()
    bits = [circuit.input(bit) for bit in "abc"]
    circuit.output("out", circuit.wire("sum", 3, "", gates.full_adder, *bits))
    return convert(circuit, name, f"{name}: counts three bits, in two LUTs.", _KEEP)


def apply(
    circuit: Circuit, module: Module, name: str, bits: Sequence[Word], note: str = ""
) -> Word:
    """An instance of one of these modules, on words that are given low first."""
    *inputs, output = module.ports
    words = bits if len(inputs) > 1 else [Word.join(*reversed(bits))]
    out = circuit.net(name, (1 << output.width) - 1, note)
    pins = {port.name: word for port, word in zip(module.ports, [*words, out], strict=True)}
    circuit.instance(module, f"{out}_lut", pins)
    return out
