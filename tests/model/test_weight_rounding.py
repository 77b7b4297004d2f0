"""`--weight-rounding balanced`, against a search of every choice."""

import math
from fractions import Fraction
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest

from cnn_model import Network, Template

pytestmark = pytest.mark.filterwarnings("ignore::cnn_model.DtcnnWarning")

SYMMETRIES = [
    lambda m, turns=turns, flip=flip: np.rot90(m.T if flip else m, turns)
    for turns in range(4)
    for flip in (False, True)
]


def codes_in_use(weights, frac, rounding="balanced"):
    """From the response to one bright cell, so that nothing inside the model is trusted."""
    side, template = len(weights), Template(A=weights.tolist(), boundary=0)
    network = Network(template, signal_frac=14, weight_frac=frac, weight_rounding=rounding)
    dot = np.pad([[1.0]], side // 2, constant_values=0.0)
    return np.rint(network.trace(dot * 0.5, steps=1).x["y"][1][::-1, ::-1] * 2 ** (frac + 1))


def nearest(value):
    return math.copysign(math.floor(abs(value) + Fraction(1, 2)), value)


def symmetries_kept(codes, weights):
    return sum((f(codes) == codes).all() and (f(weights) == weights).all() for f in SYMMETRIES)


@pytest.mark.parametrize("seed", range(60))
def test_the_fewest_moves_keep_the_sum_and_as_much_symmetry_as_any_could(seed):
    random = np.random.default_rng(seed)
    numbers = random.integers(-99, 100, (3, 3)) * (random.random((3, 3)) < 0.8)
    for symmetry in random.choice(SYMMETRIES, 3):
        numbers = numbers + symmetry(numbers)
    weights, frac = numbers * Fraction(1, 1000), int(random.integers(3, 9))
    plain, balanced = (codes_in_use(weights, frac, each) for each in ("nearest", "balanced"))
    shortfall = int(nearest(weights.sum() * 2**frac) - plain.sum())
    assert (balanced - plain).sum() == shortfall
    assert np.count_nonzero(balanced - plain) == abs(shortfall)
    movable = sorted({4, *np.flatnonzero(numbers)})
    others = (
        plain + np.sign(shortfall) * np.isin(np.arange(9), moved).reshape(3, 3)
        for moved in combinations(movable, abs(shortfall))
    )
    assert symmetries_kept(balanced, weights) == max(symmetries_kept(c, weights) for c in others)


def test_a_wide_average_still_adds_up_to_one():
    weights = np.full((7, 7), Fraction(1, 49))
    assert codes_in_use(weights, 8, "nearest").sum() == 245
    balanced = codes_in_use(weights, 8)
    assert (balanced.sum(), set(balanced.flat)) == (256, {5, 6})
    assert np.array_equal(balanced, balanced[::-1, ::-1])


def test_show_and_the_header_give_the_balanced_codes(dtcnn):
    flags = "diffuse --weight-frac 6 --weight-rounding balanced"
    assert sum(sum(map(sum, row)) for row in dtcnn("show --json", flags).json["codes"]["A"]) == 64
    dtcnn("generate --size 4x4 -o rtl", flags)
    assert "--weight-rounding balanced" in Path("rtl/diffuse_array.v").read_text()
