"""Modules that each map to a known number of 4-input LUTs.

Synthesis would dissolve a hand-picked network and find a worse one. Keeping each module stops
that, with no vendor primitive.
"""

from collections.abc import Sequence

import numpy as np

from cnn_hdl.logic.circuit import Circuit
from cnn_hdl.logic.lookup import table
from cnn_hdl.logic.module import Module
from cnn_hdl.logic.word import Word


def lut(name: str, about: str, entries: Sequence[int]) -> Module:
    """`out` is `entries[bits]`."""
    circuit = Circuit()
    bits = circuit.input("bits", len(entries) - 1)
    circuit.output("out", table(circuit, "entry", bits, np.arange(len(entries)), np.array(entries)))
    return circuit.finish(name, f"{name}: {about}", kept=True)


def full_adder(name: str) -> Module:
    """A port for each bit, since Icarus is slow to join a vector and part it again."""
    circuit = Circuit()
    a, b, c = map(circuit.input, "abc")
    differ = circuit.xor("differ", a, b)
    circuit.output(
        "out", Word.join(circuit.select("carry", differ, c, a), circuit.xor("sum", differ, c))
    )
    return circuit.finish(name, f"{name}: counts three bits, in two LUTs.", kept=True)


def apply(
    circuit: Circuit, module: Module, name: str, bits: Sequence[Word], note: str = ""
) -> Word:
    """An instance of one of these modules, on words that are given low first."""
    *inputs, output = module.ports
    words = bits if len(inputs) > 1 else [Word.join(*reversed(bits))]
    out = circuit.vector(name, output.width, note)
    pins = {port.name: word for port, word in zip(module.ports, [*words, out], strict=True)}
    circuit.instance(module, f"{out}_lut", **pins)
    return out
