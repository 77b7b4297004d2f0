"""Neighbourhoods that show why no weights can be exact."""

import math

import numpy as np
from scipy.optimize import linprog

from cnn_model.fixed import Codes
from cnn_model.learning.fit import Conflict
from cnn_model.learning.neighbourhoods import Neighbourhoods, fingerprints
from cnn_model.learning.weights import FORMAT

_MOST_SHOWN, _MOST_PAIRED = 3, 512


def contradictions(seen: Neighbourhoods) -> list[Conflict]:
    """Those that the target most often makes both black and white."""
    doubt = np.minimum(seen.black, seen.white)
    worst = np.argsort(-doubt, kind="stable")[:_MOST_SHOWN]
    return [_conflict(seen.codes[[row]], seen.codes[[row]]) for row in worst if doubt[row]]


def crossings(rows: Neighbourhoods) -> list[Conflict]:
    """For rows that no real weights fit: two against two if there are such, else a few more."""
    black, white = rows.codes[rows.votes > 0], rows.codes[rows.votes < 0]
    return _equal_pairs(black[:_MOST_PAIRED], white[:_MOST_PAIRED]) or _equal_means(black, white)


def _equal_pairs(black: Codes, white: Codes) -> list[Conflict]:
    """Of the pairs with equal sums, the one with the least ink, which is the easiest to read."""
    pairs = [np.transpose(np.triu_indices(len(codes))) for codes in (black, white)]
    sums = [
        fingerprints(codes[:, None])[pair].sum(axis=1)
        for codes, pair in zip((black, white), pairs, strict=True)
    ]
    _, of_black, of_white = np.intersect1d(sums[0], sums[1], return_indices=True)
    if not len(of_black):
        return []
    best = black.sum(axis=1)[pairs[0][of_black]].sum(axis=1).argmin()
    return [_conflict(black[pairs[0][of_black[best]]], white[pairs[1][of_white[best]]])]


def _equal_means(black: Codes, white: Codes) -> list[Conflict]:
    """A vertex of this program takes at most two more rows than a neighbourhood has cells."""
    is_black = np.arange(len(black) + len(white)) < len(black)
    equations = np.vstack([np.r_[black, -white].T, is_black, ~is_black])
    totals = np.r_[np.zeros(black.shape[1]), 1, 1]
    shares = linprog(np.zeros(len(is_black)), A_eq=equations, b_eq=totals, method="highs-ds").x
    if shares is None:
        return []
    return [_conflict(black[shares[is_black] > 0], white[shares[~is_black] > 0])]


def _conflict(black: Codes, white: Codes) -> Conflict:
    side = math.isqrt(black.shape[1])
    return Conflict(*(codes.reshape(-1, side, side) / FORMAT.one for codes in (black, white)))
