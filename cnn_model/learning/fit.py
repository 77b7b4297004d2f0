"""What every method is given, and what it gives back."""

from __future__ import annotations  # naming np.random would load it for every command

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from cnn_model.learning.examples import Cells, Examples
from cnn_model.learning.weights import Floats, Weights


class Task(NamedTuple):
    """A method learns from the target at `cells` only.

    `restarts` bounds a search that would otherwise go on until it is exact or the time is up.
    """

    examples: Examples
    cells: Cells
    bits: int
    rng: np.random.Generator
    restarts: int | None = None


class Conflict(NamedTuple):
    """Neighbourhoods that must give black, and ones that must give white, as values.

    Some mean of the first is also a mean of the second, so no weighted sum can part them.
    """

    black: Floats
    white: Floats


@dataclass(frozen=True)
class Proof:
    """Why no template is exact, and what to try."""

    reason: str
    advice: str
    conflicts: list[Conflict] = field(default_factory=list)


class Fit(NamedTuple):
    """`optimal` means proved to have the fewest errors, and the smallest weights that do."""

    weights: Weights
    optimal: bool = False
    proof: Proof | None = None
