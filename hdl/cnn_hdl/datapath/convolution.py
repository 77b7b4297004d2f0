"""A matrix of weights on one source, taken a column at a time.

Each cell makes every distinct column of the matrix once, from one graph of adders, and its
neighbours in the row use them. Columns in proportion count as one, so a symmetric or a separable
matrix costs less without being recognised as such.
"""

import math
from collections.abc import Mapping

from cnn_hdl.datapath.linear import Linear
from cnn_hdl.datapath.window import Column, Source, Window
from cnn_hdl.logic.adder_search import adder_graph
from cnn_model.arithmetic.system import Position

Shape = tuple[int, ...]  # a column's weights, with no common factor


def convolve(window: Window, source: Source, weights: Mapping[Position, int]) -> Linear:
    total = Linear()
    columns: dict[int, dict[int, int]] = {}
    for (down, right), weight in sorted(weights.items(), key=lambda each: each[0][::-1]):
        columns.setdefault(right, {})[down] = weight
    for right in [right for right, column in columns.items() if len(column) == 1]:
        ((down, weight),) = columns.pop(right).items()
        total = total.plus(window.at(source, down, right), weight)
    if not columns:
        return total
    downs = tuple(sorted({down for column in columns.values() for down in column}))
    uses = _by_shape({right: [each.get(d, 0) for d in downs] for right, each in columns.items()})
    outputs = adder_graph(tuple(uses), (source.top,) * len(downs))
    for number, (scales, output) in enumerate(zip(uses.values(), outputs, strict=True), 1):
        name = f"{source.name.removesuffix('_level')}_column{number if len(uses) > 1 else ''}"
        column = Column(name, source, downs, graph=output.node)
        for right, scale in scales.items():
            weight = scale << output.shift
            total = total.plus(window.column(column, right), weight, less=output.node.offset)
    return total


def _by_shape(columns: Mapping[int, list[int]]) -> dict[Shape, dict[int, int]]:
    """For each shape, the columns that have it, and the multiple of it that each is."""
    uses: dict[Shape, dict[int, int]] = {}
    for right, weights in columns.items():
        scale = math.gcd(*weights)
        if tuple(-weight // scale for weight in weights) in uses:
            scale = -scale
        uses.setdefault(tuple(weight // scale for weight in weights), {})[right] = scale
    return uses
