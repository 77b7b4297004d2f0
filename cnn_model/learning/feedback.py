"""A, B, z and the start, by restarts of CMA-ES on candidates that are already whole numbers."""

import itertools
import math
import warnings
from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

import numpy as np
from cmaes import CMA

from cnn_model.errors import DtcnnWarning
from cnn_model.fixed import MAX_CONSTANT
from cnn_model.learning.clock import Clock
from cnn_model.learning.examples import flat, is_wrong
from cnn_model.learning.fit import Fit, Task
from cnn_model.learning.forms import forms
from cnn_model.learning.patches import MOST_WHOLE_CELLS, tiles_around, whole_pictures
from cnn_model.learning.population import Population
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

_POPULATION, _MOST_GENERATIONS, _PATIENCE = 32, 150, 8
_TILES_AT_A_TIME, _CANDIDATES_AT_A_TIME = 3, 128


class _Shape(NamedTuple):
    """What one restart keeps fixed. Its genes are the form's parameters, and z as a code."""

    form: Integers
    initial: int | str
    shift: int

    def candidates(self, genes: Integers) -> Integers:
        return np.c_[genes[:, :-1] @ self.form, genes[:, -1]]


class _Found(NamedTuple):
    rank: tuple[float, ...]  # restlessness and error, and then cost and size
    genes: Integers
    shape: _Shape

    @property
    def is_exact(self) -> bool:
        return not any(self.rank[:2])

    @property
    def weights(self) -> Weights:
        (a, b), (_, initial, shift) = np.split(self.genes[:-1] @ self.shape.form, 2), self.shape
        z = Fraction(int(self.genes[-1]), FORMAT.one)
        if not a.any():
            return Weights(B=b, z=z, shift=shift)
        return Weights(A=a, B=b, z=z, shift=shift, initial=initial)


def fit_feedback(task: Task, clock: Clock) -> Fit:
    examples, pictures = task.examples, whole_pictures(task)
    if task.cells.sum() <= MOST_WHOLE_CELLS:
        scored = [picture for picture in pictures if picture.scored.any()]
        return Fit(_Search(task, Population(examples, scored, are_tiles=False), clock).best())
    # Tiles are added where the template that fits those so far is wrong on the whole pictures.
    changed = is_wrong(examples.errors(examples.inputs)) & task.cells
    ink = flat(board.alive for board in examples.inputs) & task.cells
    tiles = [
        tile
        for cells in (changed, ink, task.cells)
        for tile in tiles_around(task, pictures, cells, _TILES_AT_A_TIME)
    ]
    tried = []
    while True:
        weights = _Search(task, Population(examples, tiles, are_tiles=True), clock).best()
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", DtcnnWarning)  # of a template that may not be kept
            errors = examples.errors(examples.run(weights)[1]) * task.cells
        tried.append((float(errors @ errors), weights))
        if not is_wrong(errors).any() or task.restarts or clock.is_up():
            return Fit(min(tried, key=lambda each: each[0])[1])
        tiles += tiles_around(task, pictures, is_wrong(errors), _TILES_AT_A_TIME)


class _Search:
    def __init__(self, task: Task, population: Population, clock: Clock) -> None:
        self._examples, self._bits, self._rng = task.examples, task.bits, task.rng
        self._population, self._clock, self._restarts = population, clock, task.restarts
        self._is_sign = task.examples.binary_target

    def best(self) -> Weights:
        """Restart until a candidate is exact or the time is up."""
        shapes = itertools.islice(self._shapes(), self._restarts)
        best = self._evolve(next(shapes))
        for shape in shapes:
            if best.is_exact or self._clock.is_up():
                break
            best = min(best, self._evolve(shape), key=lambda found: found.rank)
        return self._cheapened(best).weights

    def _shapes(self) -> Iterator[_Shape]:
        starts: list[int | str] = [1, -1, "input"] if self._is_sign else ["input", 0]
        if self._examples.initials:
            starts = ["second"]
        # A sign is the same at any scale. Grey weights get ranges of 1, 4 and 2 in turn.
        for whole_bits in itertools.cycle((1, 3, 2)):
            shift = 0 if self._is_sign else max(self._bits - whole_bits, 0)
            for form, initial in itertools.product(forms(self._examples.radius), starts):
                yield _Shape(form, initial, shift)

    def _evolve(self, shape: _Shape) -> _Found:
        """One run of CMA-ES, which ends when it has stopped gaining."""
        count = len(shape.form) + 1
        strategy = CMA(
            self._rng.normal(0, 0.3, count),
            1.0,
            seed=int(self._rng.integers(1 << 31)),
            population_size=_POPULATION,
        )
        found, least, gained_at = [], math.inf, 0
        for generation in range(_MOST_GENERATIONS):
            points = np.array([strategy.ask() for _ in range(_POPULATION)])
            best, losses = self._judge(self._genes(points, shape), shape)
            found.append(best)
            if losses.min() < 0.99 * least:
                least, gained_at = losses.min(), generation
            if best.is_exact or generation - gained_at > _PATIENCE + count or self._clock.is_up():
                break
            strategy.tell(list(zip(points, losses, strict=True)))
        return min(found, key=lambda each: each.rank)

    def _genes(self, points: Floats, shape: _Shape) -> Integers:
        """A parameter is shared out among its places, so that each moves the sum about as far."""
        real = points / np.append(shape.form.sum(axis=1), 1)
        if self._is_sign:
            real *= limits(self._bits)[1] / np.abs(real[:, :-1]).max(axis=1, keepdims=True)
        else:
            real *= limits(self._bits)[1] / 2
        return np.c_[nearest(real[:, :-1], self._bits), self._z_codes(real[:, -1], shape)]

    def _z_codes(self, z: Floats, shape: _Shape) -> Integers:
        """From units of a weight. Past the largest sum, a larger z changes nothing."""
        most = shape.form.sum() << self._bits if self._is_sign else MAX_CONSTANT << shape.shift
        step = self._z_step(shape)
        return np.rint(np.clip(z, -most, most) * FORMAT.one / step).astype(np.int64) * step

    def _z_step(self, shape: _Shape) -> int:
        is_whole = self._is_sign and self._examples.binary_input
        return FORMAT.one if is_whole else min(max(1 << shape.shift >> 1, 8), FORMAT.one)

    def _judge(self, genes: Integers, shape: _Shape) -> tuple[_Found, Floats]:
        """The best of them, and the loss of each."""
        candidates = shape.candidates(genes)
        scores = self._population.scores(candidates, shape.initial, shape.shift)
        weights = candidates[:, :-1]
        ranks = np.c_[
            ~scores.settled, scores.error, hardware_cost(weights), np.abs(weights).sum(axis=1)
        ]
        best = np.lexsort(ranks.T[::-1])[0]
        return _Found(tuple(ranks[best]), genes[best], shape), scores.loss

    def _cheapened(self, best: _Found) -> _Found:
        """Descend to cheaper weights that are no worse, for as long as there is time."""
        while True:
            before = best
            for genes in self._variants(before):
                if self._clock.is_up():
                    return best
                best = min(best, self._judge(genes, best.shape)[0], key=lambda each: each.rank)
            if best is before:
                return best

    def _variants(self, found: _Found) -> list[Integers]:
        """Smaller scales, and moves of one or two weights, each with some values of z."""
        genes, shape = found.genes, found.shape
        real, count = np.append(genes[:-1], genes[-1] / FORMAT.one), len(genes) - 1
        changes = np.r_[moves(count), -np.diag(genes[:-1])]
        near = real + np.c_[changes, np.zeros(len(changes))]
        if self._is_sign:
            largest = max(np.abs(genes[:-1]).max(), 1)
            near = np.r_[near, np.geomspace(1, largest, 32)[:, None] / largest * real]
        weights = np.rint(near[:, :-1]).astype(np.int64)
        no_dearer = hardware_cost(weights @ shape.form) <= found.rank[2]
        kept = in_range(weights, self._bits) & no_dearer
        offsets = np.arange(-2, 3) * (1 if self._is_sign else self._z_step(shape) / FORMAT.one)
        rows = [np.c_[weights[kept], self._z_codes(near[kept, -1] + by, shape)] for by in offsets]
        distinct = np.unique(np.concatenate(rows), axis=0)
        return np.array_split(distinct, len(distinct) // _CANDIDATES_AT_A_TIME + 1)
