"""Winograd's F(2, 3): three weights on two neighbouring pixels, in four multipliers and not six."""

from collections.abc import Sequence
from typing import NamedTuple

from cnn_hdl.logic.circuit import Circuit
from cnn_hdl.logic.signed import Signed, add_all, multiply, subtract

EXTRA_BITS = 2  # that a sum of three weights takes


class Triple(NamedTuple):
    """Three weights of one row. They meet the first three pixels, and then the last three."""

    name: str
    weights: Sequence[Signed]
    pixels: Sequence[Signed]


def pair_of_sums(circuit: Circuit, name: str, triples: Sequence[Triple]) -> tuple[Signed, Signed]:
    """The sum over all the triples, for the left pixel and for the right."""
    parts = ("left_only", "even", "odd", "right_only")
    products = zip(*(_products(circuit, triple) for triple in triples), strict=True)
    left, even, odd, right = (
        add_all(circuit, f"{name}_{part}", each) for part, each in zip(parts, products, strict=True)
    )
    twice_left = add_all(circuit, f"{name}_twice_left_shared", [even, odd])
    twice_right = subtract(circuit, f"{name}_twice_right_shared", even, odd)
    bound = sum(
        weight.bound * triple.pixels[0].bound for triple in triples for weight in triple.weights
    )
    return (
        add_all(circuit, f"{name}_left", [left, twice_left.halved()]).within(bound),
        add_all(circuit, f"{name}_right", [right, twice_right.halved()]).within(bound),
    )


def _products(circuit: Circuit, triple: Triple) -> list[Signed]:
    name, (g0, g1, g2), (d0, d1, d2, d3) = triple

    def plus(what: str, a: Signed, b: Signed) -> Signed:
        return add_all(circuit, f"{name}_{what}", [a, b])

    def minus(what: str, a: Signed, b: Signed) -> Signed:
        return subtract(circuit, f"{name}_{what}", a, b)

    outer = plus("outer_weights", g0, g2)
    factors = {
        "left_only": (g0, minus("left_pixels", d0, d2)),
        "even": (plus("even_weights", outer, g1), plus("even_pixels", d1, d2)),
        "odd": (minus("odd_weights", outer, g1), minus("odd_pixels", d2, d1)),
        "right_only": (g2, minus("right_pixels", d3, d1)),
    }
    return [multiply(circuit, f"{name}_{part}", *pair) for part, pair in factors.items()]
