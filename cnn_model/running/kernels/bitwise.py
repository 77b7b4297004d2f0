"""A truth table as bitwise operations, by splitting on one input at a time."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from cnn_model.running.kernels import processor
from cnn_model.running.kernels.values import Value, type_of

FREE = -1  # an entry whose inputs never occur

Table = NDArray[np.int8]


def add_bits(a: Value, b: Value, c: Value) -> tuple[Value, Value]:
    """A full adder on every bit at once: the sum and the carry."""
    if _has_gates(a):
        return _gate(0b10010110, a, b, c), _gate(0b11101000, a, b, c)
    return a ^ b ^ c, a & b | (a ^ b) & c


def computed(table: Table, inputs: Sequence[Value]) -> Value:
    """The first input is the highest bit of the table's index."""
    done: dict[bytes, Value] = {}

    def build(part: Table) -> Value:
        if not (part == 1).any() or not (part == 0).any():
            return inputs[0].like(-1 if (part == 1).any() else 0)
        low, high = part[0, ...], part[1, ...]
        if not (low + high == 1).any():  # they never disagree
            return build(np.maximum(low, high))
        if (key := part.tobytes()) not in done:
            condition = inputs[-part.ndim]
            done[key] = condition & build(high) | ~condition & build(low)  # LLVM folds constants
        return done[key]

    return build(table.reshape((2,) * len(inputs)))


def _has_gates(words: Value) -> bool:
    """AVX-512 has any function of three inputs as one instruction. LLVM finds only some."""
    return words.lanes == 8 and processor.has("avx512f")


def _gate(table: int, a: Value, b: Value, c: Value) -> Value:
    return a.intrinsic("x86.avx512.pternlog.q.512", a.raw.type, b.raw, c.raw, type_of(32)(table))
