"""The distinct neighbourhoods in the inputs, and what a binary target wants of each."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cnn_model.fixed import Codes
from cnn_model.learning.examples import Cells, Examples, flat
from cnn_model.learning.weights import FORMAT, Floats, Integers

_ROWS_AT_A_TIME = 1 << 14


@dataclass(frozen=True, eq=False)
class Neighbourhoods:
    """A row of `codes` for each, and how often the target is `black` and `white` there."""

    codes: Codes
    black: Integers
    white: Integers

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, rows: NDArray[Any]) -> "Neighbourhoods":
        return Neighbourhoods(self.codes[rows], self.black[rows], self.white[rows])

    @cached_property
    def votes(self) -> Integers:
        """How many more cells are right if the neighbourhood gives black than if it gives white."""
        return self.black - self.white

    @cached_property
    def spacing(self) -> int:
        """Any two codes differ by a multiple of this."""
        differences = self.codes - self.codes.min(initial=FORMAT.one)
        return int(np.gcd.reduce(differences, axis=None)) or 1

    def sums(self, weights: NDArray[Any]) -> Floats:
        """Exact for whole weights."""
        parts = np.array_split(self.codes, len(self) // _ROWS_AT_A_TIME + 1)
        return np.concatenate([part @ weights.astype(float) for part in parts])

    def best_bias(self, weights: Integers) -> tuple[int, int]:
        """The z with the fewest errors, as a code in the middle of its gap, and those errors."""
        levels, level_of = np.unique(self.sums(weights), return_inverse=True)
        lost = np.append(0, np.cumsum(np.bincount(level_of, self.votes)))
        first_black = int(lost.argmin())
        ends = np.concatenate([levels[:1] - 2 * FORMAT.one, levels, levels[-1:] + 2 * FORMAT.one])
        bias = -ends[first_black : first_black + 2].sum() // 2
        return int(bias), int(self.white.sum() + lost[first_black])


def neighbourhoods_of(examples: Examples, cells: Cells, salt: int = 0) -> Neighbourhoods:
    places = np.flatnonzero(cells)
    keys = flat(fingerprints(windows, salt) for windows in examples.windows)[places]
    _, first, kind = np.unique(keys, return_index=True, return_inverse=True)
    first, kind = np.sort(first), np.argsort(np.argsort(first))[kind]
    black = np.bincount(kind[examples.wanted[places] > 0], minlength=len(first))
    seen = Neighbourhoods(examples.windows_at(places[first]), black, np.bincount(kind) - black)
    # One with both labels is a proof, which must not rest on two fingerprints that happen to agree.
    both = ((seen.black > 0) & (seen.white > 0))[kind]
    if np.array_equal(examples.windows_at(places[both]), seen.codes[kind[both]]):
        return seen
    return neighbourhoods_of(examples, cells, salt + 1)


def count_seen(examples: Examples) -> int:
    """For a binary input, those that take in a grey boundary are not among the possible ones."""
    boundary, rim = examples.boundary_code, examples.radius
    has_grey_rim = isinstance(boundary, int) and abs(boundary) != FORMAT.one
    inside = slice(rim, -rim) if examples.binary_input and has_grey_rim else slice(None)
    keys = np.sort(flat(fingerprints(each[inside, inside]) for each in examples.windows))
    return 1 + int(np.count_nonzero(np.diff(keys)))


def fingerprints(windows: Codes, salt: int = 0) -> Integers:
    """64 bits for the window in the last two axes. That of a sum is the sum of theirs."""
    factors = np.random.default_rng(salt).integers(1 << 63, size=windows.shape[-2:]) | 1
    keys = np.zeros(windows.shape[:-2], np.int64)
    for place, factor in np.ndenumerate(factors):
        keys += windows[..., *place] * factor
    return keys
