"""What a bench sends, and what the plain reference says must come back."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from cnn_hdl.chain.converters import format_in
from cnn_model.arithmetic import reference
from cnn_model.arithmetic.quantised import Quantised
from cnn_model.fixed import Codes

PERIOD = 17  # of a seeded picture; a prime, so that it does not line up with the lanes
_CHECKED_SINGLY = 8


@dataclass(frozen=True)
class Vectors:
    """`expected` has y at each step that is checked.

    Pictures may be smaller than the design. They then hold `margin` cells along each edge, and
    between those, a middle that repeats every PERIOD cells.
    """

    y: Codes
    u: Codes
    expected: dict[int, Codes]
    margin: int = 0


def vectors_for(q: Quantised, manifest: dict[str, Any], y: Codes, u: Codes, steps: int) -> Vectors:
    """Reading a picture out is slow, so checks grow further apart as the run goes on."""
    if manifest["architecture"] == "stream":
        return Vectors(y, u, _follow(q, y, u, [steps]))
    stride, checked = manifest["steps_per_clock"], [0]
    while (last := checked[-1]) < steps:
        checked.append(min(last + stride if last < _CHECKED_SINGLY * stride else 2 * last, steps))
    return Vectors(y, u, _follow(q, y, u, checked))


def seeded_vectors(q: Quantised, manifest: dict[str, Any]) -> Vectors:
    """A short run on a random tile, repeated, so that the design's size costs nothing."""
    stages = manifest.get("stages", 1)
    # The frame engine's second run has a full pass and a short one.
    counts = {"array": [0, 1, 2, 3, 4], "stream": [stages], "frame": [0, 1, stages + 2]}
    checked = [count * manifest["steps_per_clock"] for count in counts[manifest["architecture"]]]
    margin = q.radius * checked[-1]  # as far as an edge's effect can travel
    height, width = (_shortened(manifest[side], margin) for side in ("height", "width"))
    tiled = np.ix_(np.arange(height) % PERIOD, np.arange(width) % PERIOD)
    u, y = (tile[tiled] for tile in _random_tiles(q, manifest))
    if q.initial != "second":
        y = u if q.initial == "input" else np.full_like(u, q.initial)
    return Vectors(y, u, _follow(q, y, u, checked), margin)


def _shortened(length: int, margin: int) -> int:
    """Less whole periods, down to the two margins and one period between them."""
    return length - max((length - 2 * margin) // PERIOD - 1, 0) * PERIOD


def _random_tiles(q: Quantised, manifest: dict[str, Any]) -> Codes:
    one, random, shape = q.format.one, np.random.default_rng(0), (2, PERIOD, PERIOD)
    if q.template.input == "binary":
        return np.where(random.random(shape) < 0.4, one, -one)
    # Half the cells are black or white, since many templates pass over anything else.
    codes = np.clip(random.integers(-2 * one, 2 * one + 1, shape), -one, one)
    if "video" not in manifest:
        return codes
    format = format_in(manifest)
    return format.from_port(format.to_port(codes))


def _follow(q: Quantised, y: Codes, u: Codes, checked: Sequence[int]) -> dict[int, Codes]:
    expected, done = {}, 0
    for step in checked:
        for _ in range(done, step):
            y = reference.step(q, y, u)
        expected[step], done = y, step
    return expected
