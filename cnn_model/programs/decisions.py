"""A truth table as a binary decision diagram, which NumPy applies to 64 cells in each word."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from cnn_model.programs.cells import Words

_FALSE, _TRUE = range(2)  # the nodes that every diagram starts with
_STRIP_WORDS = 1 << 14  # so that the nodes' values stay in the cache, however large the board


class Diagram:
    def __init__(self, table: NDArray[np.bool_]) -> None:
        """Axis n of the table is input n."""
        self._inputs = table.ndim
        self._nodes: dict[tuple[int, int, int], int] = {}  # by (input, if it is 1, if it is 0)
        self._root = self._node_for(table, {})

    def __len__(self) -> int:
        return len(self._nodes)

    @property
    def is_false(self) -> bool:
        return self._root == _FALSE

    def apply(self, inputs: Sequence[Words], size: int) -> Words:
        """Each input is a flat array of `size` words."""
        if not self._nodes:
            return np.full(size, self._root * np.iinfo(np.uint64).max, np.uint64)
        result = np.empty(size, np.uint64)
        for start in range(0, size, _STRIP_WORDS):
            strip = slice(start, start + _STRIP_WORDS)
            values: dict[int, Words] = {}
            for (number, high, low), node in self._nodes.items():
                values[node] = _choose(inputs[number][strip], high, low, values)
            result[strip] = values[self._root]
        return result

    def _node_for(self, table: NDArray[np.bool_], known: dict[bytes, int]) -> int:
        key = table.tobytes()
        if 0 not in key or 1 not in key:
            return _TRUE if key[0] else _FALSE
        if key not in known:
            low, high = (self._node_for(table[bit, ...], known) for bit in range(2))
            node = self._inputs - table.ndim, high, low
            known[key] = low if low == high else self._nodes.setdefault(node, len(self) + 2)
        return known[key]


def _choose(condition: Words, high: int, low: int, values: dict[int, Words]) -> Words:
    if high == _TRUE:
        return condition if low == _FALSE else condition | values[low]
    if high == _FALSE:
        return ~condition if low == _TRUE else ~condition & values[low]
    if low == _FALSE:
        return condition & values[high]
    if low == _TRUE:
        return ~condition | values[high]
    return values[low] ^ (condition & (values[high] ^ values[low]))
