"""A learned template, and how well it does."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from cnn_model.arguments import as_path
from cnn_model.board import Board
from cnn_model.language.template import Template
from cnn_model.learning.examples import is_wrong
from cnn_model.learning.fit import Conflict
from cnn_model.learning.weights import Floats
from cnn_model.support.atomic import PathLike


class Score(NamedTuple):
    cells: int
    wrong_cells: int
    rms_error: float


def score(errors: Floats) -> Score:
    wrong = int(np.count_nonzero(is_wrong(errors)))
    return Score(len(errors), wrong, float(np.sqrt(np.mean(errors**2))))


@dataclass(frozen=True, eq=False, kw_only=True)
class Learned:
    """The `template`, and what the golden model makes of every pair with it.

    A cell is wrong if it is off by more than half an 8-bit grey level. `rms_error` is in values,
    which run from -1 to +1. `method` is "binary", "grey" or "feedback".

    `possible` is true if the template is exact, false if it is proved that none is, and otherwise
    None. A proof comes with its `reason`, and maybe `conflicts`, each with `black` and `white`
    neighbourhoods. `optimal` is true if it is proved that no one-step template has fewer wrong
    cells, or as few with smaller weights.

    `held_out` and `training` each have `cells`, `wrong_cells` and `rms_error`, for the template
    that was learned from the training cells alone. That is `template` itself unless `refitted`:
    then learning from all the cells gave a better one, for which no unseen cells are left.

    Unless `timed_out`, the same pictures, options and seed give the same template.
    """

    template: Template
    method: str
    exact: bool
    possible: bool | None
    optimal: bool
    cells: int
    wrong_cells: int
    rms_error: float
    held_out: Score
    training: Score
    refitted: bool
    neighbourhoods_seen: int
    neighbourhoods_possible: int | None
    timed_out: bool
    reason: str | None
    advice: str | None
    conflicts: list[Conflict] = field(repr=False)
    inputs: list[Board] = field(repr=False)
    targets: list[Board] = field(repr=False)
    results: list[Board] = field(repr=False)

    def plot(self, path: PathLike) -> None:
        """Draw input, target, result and errors side by side, as .png, .svg or .pdf."""
        from cnn_model.learning.plot import plot_pairs  # Matplotlib is slow to load

        plot_pairs(self.inputs, self.targets, self.results, as_path(path, "the plot's name"))
