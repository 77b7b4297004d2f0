"""Many candidates run at once in NumPy, in the model's arithmetic, so that none is compiled."""

from collections import defaultdict
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cnn_model.arithmetic.reference import pad
from cnn_model.fixed import Codes, drop_bits
from cnn_model.learning.examples import Cells, Examples
from cnn_model.learning.weights import FORMAT, Floats, Integers

_CROSSINGS = 2  # a candidate gets the steps for a wave to go round a patch's two sides this often


class Patch(NamedTuple):
    """A picture or a tile of one, as codes with a rim. Patches of one size stack in a first axis.

    Round a tile, y is held at the target, which is what the rest of the picture should come to.
    """

    input: Codes
    target: Codes
    second: Codes
    scored: Cells  # without the rim


class Scores(NamedTuple):
    """For each candidate. `error` is the squared error, and `loss` is what guides a search."""

    error: Floats
    loss: Floats
    settled: Cells


class Population:
    """A candidate is a row of whole numbers: A, B, and then z as a code of the sum."""

    def __init__(self, examples: Examples, patches: list[Patch], *, are_tiles: bool) -> None:
        self._side, self._radius = examples.side, examples.radius
        self._is_sign = examples.binary_target
        boundary = examples.boundary_code
        self._moving_rim = boundary if isinstance(boundary, str) and not are_tiles else None
        by_shape = defaultdict(list)
        for patch in patches:
            by_shape[patch.scored.shape].append(patch)
        self._stacks = [
            Patch(*map(np.array, zip(*same, strict=True))) for same in by_shape.values()
        ]
        self._shares = self._balanced_shares()

    def scores(self, candidates: Integers, initial: int | str, shift: int) -> Scores:
        error, loss = np.zeros((2, len(candidates)))
        settled = np.ones(len(candidates), bool)
        a, b = np.split(candidates[:, :-1].astype(np.int32), 2, axis=1)
        for stack, shares in zip(self._stacks, self._shares, strict=True):
            drive = self._add(candidates[:, -1, None, None, None].astype(np.int32), b, stack.input)
            drive = np.broadcast_to(drive, (len(candidates), *shares.shape))
            final, rests = self._settle(a, drive, self._start(stack, initial), shift)
            misses = self._misses(final, stack)
            # The target must at least be at rest, which tells apart candidates that end alike.
            drifts = self._misses(self._output(self._add(drive, a, stack.target), shift), stack)
            error += misses @ stack.scored.ravel()
            loss += (misses + drifts) @ shares.ravel()
            settled &= rests
        return Scores(error, loss + 0.1 * ~settled, settled)

    def _balanced_shares(self) -> list[Floats]:
        """Each way from input to target counts alike, or copying the input would score well."""
        kinds = [
            2 * (self._inside(s.input) > 0) + (self._inside(s.target) > 0) for s in self._stacks
        ]
        pairs = list(zip(kinds, self._stacks, strict=True))
        counts = sum(np.bincount(kind[stack.scored], minlength=4) for kind, stack in pairs)
        return [stack.scored / np.maximum(counts, 1)[kind] for kind, stack in pairs]

    def _start(self, stack: Patch, initial: int | str) -> Codes:
        y = stack.target.copy()  # for its rim, which round a whole picture is the boundary
        if isinstance(initial, str):
            self._inside(y)[:] = self._inside(getattr(stack, initial))
        else:
            self._inside(y)[:] = initial * FORMAT.one
        return y

    def _settle(self, a: Codes, drive: Codes, start: Codes, shift: int) -> tuple[Codes, Cells]:
        """The last y, and whether it is at rest. A candidate leaves once it rests or blinks."""
        y = np.repeat(start[None], len(a), axis=0)
        final, rests = self._inside(y).copy(), np.zeros(len(a), bool)
        running, earlier = np.arange(len(a)), final.copy()
        for _ in range(_CROSSINGS * sum(start.shape[-2:])):
            if self._moving_rim:
                y = pad(self._inside(y), self._radius, self._moving_rim)
            now, new = self._inside(y).copy(), self._output(self._add(drive, a, y), shift)
            final[running], rests[running] = new, (new == now).all(axis=(1, 2, 3))
            goes_on = ~rests[running] & (new != earlier).any(axis=(1, 2, 3))
            self._inside(y)[:], earlier = new, now
            if not goes_on.all():
                running, y, a, drive, earlier = (x[goes_on] for x in (running, y, a, drive, now))
            if not len(running):
                break
        return final, rests

    def _add(self, total: Codes, matrices: Codes, plane: Codes) -> Codes:
        height, width = self._inside(plane).shape[-2:]
        for place in np.flatnonzero(matrices.any(axis=0)):
            down, right = divmod(place, self._side)
            neighbours = plane[..., down : down + height, right : right + width]
            total = total + matrices[:, place, None, None, None] * neighbours
        return total

    def _output(self, sums: Codes, shift: int) -> Codes:
        one = np.int16(FORMAT.one)
        if self._is_sign:
            return (sums >= 0) * (2 * one) - one
        return np.clip(drop_bits(sums, shift, FORMAT.rounding), -one, one).astype(np.int16)

    def _misses(self, y: Codes, stack: Patch) -> Floats:
        return ((y - self._inside(stack.target)).reshape(len(y), -1) / (2 * FORMAT.one)) ** 2

    def _inside(self, plane: NDArray[Any]) -> NDArray[Any]:
        return plane[..., self._radius : -self._radius, self._radius : -self._radius]
