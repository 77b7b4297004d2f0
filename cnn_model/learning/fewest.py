"""Whole weights with the fewest errors, where none may be exact. This is a search, not a proof."""

import math

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from cnn_model.learning.clock import Clock
from cnn_model.learning.examples import sample
from cnn_model.learning.neighbourhoods import Neighbourhoods
from cnn_model.learning.weights import (
    FORMAT,
    Floats,
    Integers,
    hardware_cost,
    in_range,
    limits,
    moves,
    nearest,
)

MOST_ROWS = 30_000
_SCALES, _STARTS, _KICKS = 48, 6, 40
_MOST_SUMS = 2 * 10**8  # the work of one search
_SUMS_AT_A_TIME = 1 << 20
_WRONG_LABELS = (1e-9, 0.05)  # the shares that the real-valued fits allow for, one after the other


def fewest_errors(
    seen: Neighbourhoods, bits: int, rng: np.random.Generator, clock: Clock
) -> Integers:
    """Round real-valued fits at many scales, descend from the best, and then kick and descend."""
    rows = seen[sample(len(seen), MOST_ROWS, rng)]
    search, count = Descent(rows, bits, clock), rows.codes.shape[1]
    scales = np.geomspace(1, limits(bits)[1], _SCALES)[:, None]
    rounded = [nearest(scales * direction, bits) for direction in _directions(rows)]
    starts = sorted(np.unique(np.concatenate(rounded), axis=0), key=search.rank)
    best = min(map(search.descend, starts[:_STARTS]), key=search.rank)
    for _ in range(_KICKS):
        kicked = nearest(best * rng.uniform(0.7, 1.6) + rng.normal(0, 0.7, count), bits)
        best = min(best, search.descend(kicked), key=search.rank)
    # The last gains may suit only the sample. So all the rows decide, between the best and the
    # smallest of those that are behind it by no more than chance.
    least = search.rank(best)[0]
    close = [each for each in starts if search.rank(each)[0] <= least + math.sqrt(least)]
    finalists = [best, *sorted(close, key=_sizes)[:_STARTS]]
    return min(finalists, key=lambda weights: _rank(seen, weights))


class Descent:
    """Moves one or two weights at a time: to fewer errors, or else to smaller or cheaper ones."""

    def __init__(self, rows: Neighbourhoods, bits: int, clock: Clock) -> None:
        self._rows, self._bits, self._clock = rows, bits, clock
        self._unit = int(np.gcd.reduce(rows.codes, axis=None, initial=FORMAT.one))
        self._work_left = _MOST_SUMS

    def rank(self, weights: Integers) -> tuple[int, ...]:
        return _rank(self._rows, weights)

    def descend(self, weights: Integers) -> Integers:
        every = moves(len(weights))
        singles = every[: 2 * len(weights) + 1]
        tried = singles
        while self._work_left > 0 and not self._clock.is_up():
            allowed = tried[in_range(weights + tried, self._bits)]
            keys = (self._errors_after(weights, allowed), *_sizes(weights + allowed))
            if best := np.lexsort(keys[::-1])[0]:  # the first move is none
                weights, tried = weights + allowed[best], singles
            elif tried is singles:
                tried = every
            else:
                break
        return weights

    def _errors_after(self, weights: Integers, changes: Integers) -> Floats:
        """Up to a constant, each with the best z near the present one."""
        rows, unit, peak = self._rows, self._unit, FORMAT.one // self._unit
        margins = (rows.sums(weights) + rows.best_bias(weights)[0]) // unit
        reach = 3 * peak
        near = np.abs(margins) <= reach + 2 * peak  # no move brings another row within reach
        codes, votes, bins = rows.codes[near].T / unit, rows.votes[near], 2 * reach + 1
        work = len(changes) * (len(votes) + bins)
        self._work_left -= work + 10 * len(rows)
        errors = []
        for part in np.array_split(changes, work // _SUMS_AT_A_TIME + 1):
            levels = np.clip(part @ codes + margins[near], -reach, reach).astype(np.intp) + reach
            levels += bins * np.arange(len(part))[:, None]
            lost = np.bincount(levels.ravel(), np.tile(votes, len(part)), bins * len(part))
            errors.append(lost.reshape(-1, bins).cumsum(axis=1)[:, :-1].min(axis=1))
        return np.concatenate(errors)


def _rank(rows: Neighbourhoods, weights: Integers) -> tuple[int, ...]:
    return rows.best_bias(weights)[1], *map(int, _sizes(weights))


def _sizes(weights: Integers) -> tuple[Integers, Integers, Integers]:
    return np.abs(weights).max(axis=-1), np.abs(weights).sum(axis=-1), hardware_cost(weights)


def _directions(rows: Neighbourhoods) -> list[Floats]:
    """Logistic fits, scaled so that the largest weight is 1."""
    signed = np.c_[rows.codes / FORMAT.one, np.ones(len(rows))] * np.sign(rows.votes)[:, None]
    say, ridge = np.abs(rows.votes), 1e-3

    def loss(weights: Floats, wrong: float) -> tuple[float, Floats]:
        right = expit(signed @ weights)
        chance = wrong + (1 - 2 * wrong) * right
        slope = say * (1 - 2 * wrong) * right * (1 - right) / chance
        return ridge * weights @ weights - say @ np.log(
            chance
        ), 2 * ridge * weights - slope @ signed

    fit, directions = np.zeros(signed.shape[1]), []
    for wrong in _WRONG_LABELS:
        fit = minimize(loss, fit, (wrong,), "L-BFGS-B", jac=True, options={"maxiter": 200}).x
        directions.append(fit[:-1] / (np.abs(fit[:-1]).max() or 1))
    return directions
