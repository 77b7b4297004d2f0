"""Forms of a template with feedback: which weights are tied together, and which are zero."""

from collections.abc import Callable, Hashable, Iterator

import numpy as np

from cnn_model.learning.weights import Integers

_Tie = Callable[[int, int], Hashable]  # places with equal keys share a weight, and None is zero

_TIES: dict[str, _Tie] = {
    "centre": lambda down, right: None if down or right else 0,
    "cross": lambda down, right: None if down and right else abs(down + right),
    "rings": lambda down, right: max(abs(down), abs(right)),
    "isotropic": lambda down, right: frozenset((abs(down), abs(right))),
    "row": lambda down, right: None if down else right,
    "column": lambda down, right: None if right else down,
    "mirrored rows": lambda down, right: (abs(down), right),
    "mirrored columns": lambda down, right: (down, abs(right)),
    "free": lambda down, right: (down, right),
}
# Of A and of B. The fewer the parameters, the sooner a search ends and the better it generalises.
_SIMPLE = [(tie, "centre") for tie in ("cross", "rings", "row", "column", "isotropic")]
_GENERAL = [
    ("isotropic", "isotropic"),
    ("free", "centre"),
    ("mirrored rows", "mirrored rows"),
    ("mirrored columns", "mirrored columns"),
    ("free", "free"),
]


def forms(radius: int) -> Iterator[Integers]:
    """One round of them. Each has a row for each parameter, which marks its places in A and B."""
    for reach in range(1, radius + 1):
        for of_a, of_b in _SIMPLE + _SIMPLE + _GENERAL:
            a, b = (_places(_TIES[tie], reach, radius) for tie in (of_a, of_b))
            yield np.block([[a, np.zeros_like(a)], [np.zeros_like(b), b]])


def _places(tie: _Tie, reach: int, radius: int) -> Integers:
    span = range(-radius, radius + 1)
    keys = [tie(i, j) if max(abs(i), abs(j)) <= reach else None for i in span for j in span]
    distinct = [key for key in dict.fromkeys(keys) if key is not None]
    return np.array([[key == each for key in keys] for each in distinct], np.int64)
