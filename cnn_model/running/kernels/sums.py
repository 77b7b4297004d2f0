"""Sums of vectors, in as few bits as their ranges allow."""

from collections import defaultdict
from collections.abc import Iterable
from functools import reduce
from operator import add
from typing import NamedTuple

from cnn_model.running.kernels.values import Value


class Part(NamedTuple):
    """Of a sum."""

    value: Value
    most: int  # either way


def bits_for(most: int) -> int:
    return next(bits for bits in (16, 32, 64) if most < 1 << bits - 1)


def products(weighted: Iterable[tuple[int, Part]]) -> list[Part]:
    """Parts of one weight are added before they are multiplied."""
    by_weight, found = defaultdict(list), []
    for weight, part in weighted:
        by_weight[weight].append(part)
    for weight, parts in by_weight.items():
        most = abs(weight) * sum(part.most for part in parts)
        total = reduce(add, (part.value.to(bits_for(most)) for part in parts))
        found.append(Part(total * weight, most))
    return found


def gathered(parts: Iterable[Part]) -> list[Part]:
    """Add parts together for as long as that needs no more bits, since widening is slow."""
    sums: list[Part] = []
    for value, most in sorted(parts, key=lambda part: -part.most):
        for n, each in enumerate(sums):
            if bits_for(each.most + most) == each.value.bits == value.bits:
                sums[n] = Part(each.value + value, each.most + most)
                break
        else:
            sums.append(Part(value, most))
    return sums
