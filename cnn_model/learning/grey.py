"""A grey target in one step: a search among the whole weights themselves.

Neighbouring pixels are alike, so one weight can make up for the rounding of another. Near the best
real weights the error is a quadratic, which ranks moves cheaply. The true error, with the output's
rounding and saturation, then chooses among the best.
"""

import math
from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from cnn_model.fixed import MAX_CONSTANT, WEIGHT_FRACS
from cnn_model.learning.clock import Clock
from cnn_model.learning.examples import Cells, sample
from cnn_model.learning.fit import Fit, Task
from cnn_model.learning.weights import (
    FORMAT,
    Floats,
    Integers,
    Weights,
    hardware_cost,
    in_range,
    limits,
    moves,
    nearest,
)

_MOST_CELLS = 60_000
_NEWTON_STEPS, _RESTARTS, _MOST_MOVES, _SHORTLIST = 50, 60, 200, 8
_FINEST_BIAS = 11  # fraction bits; more would move under a sixteenth of a code
_AS_GOOD = 1.002  # mean squared errors within this factor are equally good


class _Candidate(NamedTuple):
    error: float
    weights: Weights

    @property
    def cost(self) -> tuple[int, int, float]:
        return int(hardware_cost(self.weights.B)), self.weights.shift, self.error


def fit_grey(task: Task, clock: Clock) -> Fit:
    search = _Search(task, clock)
    found = [search.at_scale(shift) for shift in search.shifts()]
    best = search.improved(min(found, key=lambda each: each.error))
    bound = best.error * _AS_GOOD
    cheapest = (search.cheapened(each, bound) for each in [best, *found] if each.error <= bound)
    return Fit(min(cheapest, key=lambda each: each.cost).weights)


class _Search:
    def __init__(self, task: Task, clock: Clock) -> None:
        places = np.flatnonzero(task.cells)
        places = places[sample(len(places), _MOST_CELLS, task.rng)]
        self._windows = task.examples.windows_at(places) / FORMAT.one
        self._wanted = task.examples.wanted[places]
        self._bits, self._rng, self._clock = task.bits, task.rng, clock
        self._real, self._curvature = self._real_fit()
        self._moves = moves(len(self._real))
        self._move_slopes = self._moves @ self._curvature
        self._move_curvature = (self._move_slopes * self._moves).sum(axis=1)

    def shifts(self) -> range:
        """From a scale at which the largest weight is clipped to one that leaves it one bit."""
        largest = max(np.abs(self._real).max(), 2.0 ** -WEIGHT_FRACS[-1])
        fitting = math.floor(math.log2(limits(self._bits)[1] / largest))
        coarsest = self._bits - MAX_CONSTANT.bit_length()
        first, last = np.clip([fitting - self._bits, fitting + 2], coarsest, WEIGHT_FRACS[-1])
        return range(last, first - 1, -1)

    def at_scale(self, shift: int) -> _Candidate:
        ideal = self._real * 2.0**shift
        ends = [self._descend(nearest(ideal, self._bits), ideal)]
        while len(ends) <= _RESTARTS and not self._clock.is_up():
            ends.append(self._descend(self._rounded_in_turn(ideal), ideal))
        distinct = np.unique(ends, axis=0)
        excess = (((distinct - ideal) @ self._curvature) * (distinct - ideal)).sum(axis=1)
        shortlist = distinct[np.argsort(excess, kind="stable")[: _SHORTLIST // 2]]
        return min((self._judged(each, shift) for each in shortlist), key=lambda each: each.error)

    def improved(self, best: _Candidate) -> _Candidate:
        """Descend on the true error, which saturation can take far from the quadratic."""
        for _ in range(_MOST_MOVES):
            others = self._neighbours(best, np.ones(len(self._moves), bool), 4 * _SHORTLIST)
            if not (better := [each for each in others if each.error < best.error]):
                break
            best = min(better, key=lambda each: each.error)
        return best

    def cheapened(self, best: _Candidate, bound: float) -> _Candidate:
        while True:
            cheaper = hardware_cost(best.weights.B + self._moves) < hardware_cost(best.weights.B)
            others = self._neighbours(best, cheaper, _SHORTLIST)
            if not (good := [each for each in others if each.error <= bound]):
                return best
            best = min(good, key=lambda each: each.cost)

    def _neighbours(self, of: _Candidate, allowed: Cells, count: int) -> list[_Candidate]:
        weights, shift = of.weights.B, of.weights.shift
        rises = np.where(allowed, self._rises(weights, self._real * 2.0**shift), np.inf)
        best = [move for move in np.argsort(rises, kind="stable")[:count] if rises[move] < np.inf]
        if self._clock.is_up():
            return []
        return [self._judged(weights + self._moves[move], shift) for move in best]

    def _real_fit(self) -> tuple[Floats, Floats]:
        """Least squares over the cells that count, and its curvature once z is left free."""
        terms = np.c_[self._windows, np.ones(len(self._wanted))]
        counts = np.ones(len(terms), bool)
        for _ in range(_NEWTON_STEPS):
            gram = terms[counts].T @ terms[counts] + 1e-6 * np.eye(terms.shape[1])
            fit = np.linalg.solve(gram, self._wanted[counts] @ terms[counts])
            before, counts = counts, self._counts(terms @ fit)
            if np.array_equal(before, counts):
                break
        return fit[:-1], gram[:-1, :-1] - np.outer(gram[-1, :-1], gram[-1, :-1]) / gram[-1, -1]

    def _counts(self, sums: Floats) -> Cells:
        """A sum past +1 or -1 is no error where the target is saturated on that side."""
        return (np.abs(self._wanted) < 1) | (sums * self._wanted < 1)

    def _rounded_in_turn(self, ideal: Floats) -> Integers:
        """In a random order, with those that are still free making up for each rounding."""
        order = self._rng.permutation(len(ideal))
        factor = np.linalg.cholesky(self._curvature[np.ix_(order, order)])
        low, high = limits(self._bits)
        weights, offsets = np.zeros(len(ideal), np.int64), np.zeros(len(ideal))
        for turn in reversed(range(len(ideal))):
            place = order[turn]
            wanted = ideal[place] - offsets @ factor[:, turn] / factor[turn, turn]
            weights[place] = min(max(round(wanted), low), high)
            offsets[turn] = weights[place] - ideal[place]
        return weights

    def _descend(self, weights: Integers, ideal: Floats) -> Integers:
        for _ in range(_MOST_MOVES):
            rises = self._rises(weights, ideal)
            if rises.min() > -1e-9:
                break
            weights = weights + self._moves[rises.argmin()]
        return weights

    def _rises(self, weights: Integers, ideal: Floats) -> Floats:
        """What each move adds to the quadratic."""
        rises = self._move_slopes @ (2 * (weights - ideal)) + self._move_curvature
        ends = np.abs(weights) >= limits(self._bits)[1]  # only these can leave the range
        return np.where(in_range(weights[ends] + self._moves[:, ends], self._bits), rises, np.inf)

    def _judged(self, weights: Integers, shift: int) -> _Candidate:
        """With its best z. Floats hold these sums exactly, and `rint` rounds as the model does."""
        sums, z = self._windows @ (weights * 2.0**-shift), 0.0
        for _ in range(_NEWTON_STEPS):
            misses = (self._wanted - sums - z)[self._counts(sums + z)]
            z += (change := misses.sum() / max(len(misses), 1))
            if abs(change) < 1e-4:
                break
        z = min(max(z, -MAX_CONSTANT), MAX_CONSTANT)

        def with_bias(frac: int, rounding: Callable[[float], int]) -> _Candidate:
            bias = Fraction(rounding(z * (1 << frac)), 1 << frac)
            y = np.clip(np.rint((sums + float(bias)) * FORMAT.one) / FORMAT.one, -1, 1)
            found = Weights(B=weights, z=bias * Fraction(2) ** shift, shift=shift, initial=0)
            return _Candidate(float(np.mean((y - self._wanted) ** 2)), found)

        plain = (with_bias(FORMAT.weight_frac, rounding) for rounding in (math.floor, math.ceil))
        best = min(plain, key=lambda each: each.error)
        # The sum has these bits anyway, but a finer z needs a `weight_frac`, so it must earn it.
        fine = with_bias(min(max(shift + FORMAT.signal_frac, 0), _FINEST_BIAS), round)
        return fine if fine.error * _AS_GOOD < best.error else best
