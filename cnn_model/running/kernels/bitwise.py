"""A truth table as bitwise operations, by splitting on one input at a time."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

FREE = -1  # an entry whose inputs never occur

Table = NDArray[np.int8]


def expression(table: Table, inputs: Sequence[str], lines: list[str]) -> str:
    """Add the lines that compute the table, whose axis n is inputs[n], and name the result."""
    done: dict[tuple[int, bytes], str] = {}

    def build(part: Table) -> str:
        if not (part == 1).any() or not (part == 0).any():
            return "~ZERO" if (part == 1).any() else "ZERO"
        low, high = part[0, ...], part[1, ...]
        if not (low + high == 1).any():  # they never disagree
            return build(np.maximum(low, high))
        key = part.ndim, part.tobytes()
        if key not in done:
            choice = _choose(inputs[-part.ndim], build(high), build(low))
            done[key] = f"t{len(lines)}"
            lines.append(f"{done[key]} = {choice}")
        return done[key]

    return build(table)


def _choose(condition: str, high: str, low: str) -> str:
    return f"{condition} & {high} | ~{condition} & {low}"  # LLVM folds the constants
