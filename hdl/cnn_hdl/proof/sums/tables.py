"""The bits that depend on one variable alone, each as a table over that variable's values."""

import operator
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from functools import reduce
from typing import Any

import numpy as np

from cnn_hdl.proof.cone import operands
from cnn_hdl.proof.flat import Bit, Gate
from cnn_model.fixed import Codes

Variable = Hashable

WIDEST = 60  # bits of a word, so that it fits NumPy's integers
BOTH = np.arange(2)  # the table of a bit that is a variable itself

_OPERATIONS: dict[str, Callable[..., Any]] = {
    "$add": operator.add,
    "$sub": operator.sub,
    "$mul": operator.mul,
    "$not": operator.invert,
    "$and": operator.and_,
    "$or": operator.or_,
    "$xor": operator.xor,
    "$eq": operator.eq,
    "$ne": operator.ne,
    "$lt": operator.lt,
    "$le": operator.le,
    "$gt": operator.gt,
    "$ge": operator.ge,
    "$logic_not": np.logical_not,
    "$logic_and": np.logical_and,
    "$logic_or": np.logical_or,
}


class Tables:
    """Nothing is known of a gate that `evaluate` declines, nor of what follows from it."""

    def __init__(self, gates: Sequence[Gate]) -> None:
        self.constants: dict[Bit, int] = {"0": 0, "1": 1}
        self.of_bit: dict[Bit, dict[Variable, Codes]] = defaultdict(dict)
        self.of_variable: dict[Variable, dict[Bit, Codes]] = defaultdict(dict)
        self._gates = gates

    def knows(self, bit: Bit) -> bool:
        return bit in self.constants or bool(self.of_bit.get(bit))

    def learn(self, variable: Variable, bit: Bit, table: Codes) -> None:
        if table.min() == table.max():
            self.constants[bit] = int(table[0])
        else:
            self.of_bit[bit][variable] = self.of_variable[variable][bit] = table

    def spread(self) -> None:
        """To each gate whose operands are all tables over one variable."""
        for gate in self._gates:
            for bit, source, inverted in copies(gate):  # a word may hold bits of several variables
                if source in self.constants:
                    self.constants[bit] = self.constants[source] ^ inverted
                for variable, table in list(self.of_bit[source].items()):
                    self.learn(variable, bit, table ^ inverted)
            outputs = gate["connections"]["Y"]
            varying = [self.of_bit[bit] for bit in operands(gate) if bit not in self.constants]
            for variable in list(varying[0]) if varying else [None]:
                known = self.of_variable[variable]
                is_done = all(bit in known or bit in self.constants for bit in outputs)
                if not is_done and all(variable in each for each in varying):
                    for bit, table in evaluate(gate, known, self.constants).items():
                        self.learn(variable, bit, table)


def copies(gate: Gate) -> Iterator[tuple[Bit, Bit, int]]:
    """Each output that is one of the gate's operands, with 1 if it is inverted."""
    pins = gate["connections"]
    if gate["type"] == "$not" or (gate["type"] == "$logic_not" and len(pins["A"]) == 1):
        yield from ((bit, source, 1) for bit, source in zip(pins["Y"], pins["A"], strict=False))
    elif gate["type"] == "$xor":
        for bit, a, b in zip(pins["Y"], pins["A"], pins["B"], strict=False):
            for source, constant in ((a, b), (b, a)):
                if constant in ("0", "1"):
                    yield bit, source, int(constant)


def is_unsigned(gate: Gate) -> bool:
    return not any("1" in gate["parameters"].get(f"{pin}_SIGNED", "") for pin in "AB")


def evaluate(
    gate: Gate, tables: Mapping[Bit, Codes], constants: Mapping[Bit, int]
) -> dict[Bit, Codes]:
    """The table of each output, or nothing for a gate that is not understood."""
    kind, pins = gate["type"], gate["connections"]
    width = len(pins["Y"])

    def word(bits: Sequence[Bit]) -> Codes:
        each = (constants[bit] if bit in constants else tables[bit] for bit in bits)
        return np.atleast_1d(sum(value << place for place, value in enumerate(each)))

    if width > WIDEST or not is_unsigned(gate):
        return {}
    if kind in ("$reduce_or", "$reduce_bool"):
        value = reduce(operator.or_, (word([bit]) for bit in pins["A"]))
    elif kind in ("$mux", "$pmux"):
        value, chosen = word(pins["A"]), [word([bit]) for bit in pins["S"]]
        if np.max(sum(chosen)) > 1:  # which gives x
            return {}
        for n, is_chosen in enumerate(chosen):
            value = np.where(is_chosen, word(pins["B"][n * width : (n + 1) * width]), value)
    elif kind in _OPERATIONS and all(len(bits) <= WIDEST for bits in pins.values()):
        value = _OPERATIONS[kind](*(word(pins[pin]) for pin in "AB" if pin in pins))
    else:
        return {}
    return {bit: value.astype(np.int64) >> n & 1 for n, bit in enumerate(pins["Y"])}
