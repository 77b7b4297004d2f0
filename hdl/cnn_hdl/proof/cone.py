"""The logic that leads to some bits, as a module that Yosys can read."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from cnn_hdl.proof.flat import Bit, Gate
from cnn_hdl.proof.formula import Stored

MODULE = "hardware"

Ports = Mapping[str, list[Bit]]


@dataclass(frozen=True)
class Cone:
    """A module, as Yosys's JSON, from the controls and these words to each plane's `next_PLANE`."""

    text: str
    reads: tuple[Stored, ...]

    @classmethod
    def of(
        cls,
        controls: Ports,
        words: Mapping[Stored, list[Bit]],
        outputs: Ports,
        gates: Iterable[Gate],
    ) -> "Cone":
        """Only what leads to the outputs. Nets are numbered as met, so like logic has one text."""
        ends = [bit for bits in outputs.values() for bit in bits]
        needed = in_order(gates, ends)
        read = {*ends, *(bit for gate in needed for bit in operands(gate))}
        reads = {word: bits for word, bits in words.items() if not read.isdisjoint(bits)}
        inputs = {**controls, **{str(word): bits for word, bits in reads.items()}}
        numbers: dict[Bit, int] = {}

        def renumbered(bits: list[Bit]) -> list[Bit]:
            return [
                bit if isinstance(bit, str) else numbers.setdefault(bit, len(numbers) + 2)
                for bit in bits
            ]

        ports = {
            name: {"direction": direction, "bits": renumbered(bits)}
            for direction, group in (("input", inputs), ("output", outputs))
            for name, bits in group.items()
        }
        cells = {
            f"$gate{number}": {
                "type": gate["type"],
                "parameters": gate["parameters"],
                "connections": {pin: renumbered(bits) for pin, bits in gate["connections"].items()},
            }
            for number, gate in enumerate(needed)
        }
        text = json.dumps({"modules": {MODULE: {"ports": ports, "cells": cells}}})
        return cls(text, tuple(reads))

    def opened(self) -> tuple[dict[str, list[Bit]], list[Gate]]:
        """The bits of each port, and the gates in order."""
        module = json.loads(self.text)["modules"][MODULE]
        ports = {name: port["bits"] for name, port in module["ports"].items()}
        gates = list(module["cells"].values())
        return ports, in_order(gates, [bit for bits in ports.values() for bit in bits])


def operands(gate: Gate) -> list[Bit]:
    """Of a combinational gate, whose one output is Y."""
    return [bit for pin, bits in gate["connections"].items() if pin != "Y" for bit in bits]


def in_order(gates: Iterable[Gate], ends: list[Bit]) -> list[Gate]:
    """Those that lead to these bits, each after the gates that it reads."""
    driver = {bit: gate for gate in gates for bit in gate["connections"]["Y"]}
    ordered: list[Gate] = []
    seen: set[int] = set()
    waiting = [(driver[bit], False) for bit in ends if bit in driver]
    while waiting:
        gate, is_ready = waiting.pop()
        if is_ready:
            ordered.append(gate)
        elif id(gate) not in seen:
            seen.add(id(gate))
            waiting.append((gate, True))
            waiting += ((driver[bit], False) for bit in operands(gate) if bit in driver)
    return ordered
