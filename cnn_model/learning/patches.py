"""What a search with feedback runs on: whole pictures if they are small, and otherwise tiles."""

import numpy as np

from cnn_model.learning.examples import Cells, sample
from cnn_model.learning.fit import Task
from cnn_model.learning.population import Patch

MOST_WHOLE_CELLS = 6000
_TILE = 20


def whole_pictures(task: Task) -> list[Patch]:
    examples = task.examples
    boards = zip(
        examples.inputs, examples.targets, examples.initials or examples.inputs, strict=True
    )
    return [
        Patch(examples.padded(given), examples.padded(target), examples.padded(second), scored)
        for (given, target, second), scored in zip(
            boards, examples.by_picture(task.cells), strict=True
        )
    ]


def tiles_around(task: Task, pictures: list[Patch], cells: Cells, count: int) -> list[Patch]:
    """Centred on some of these cells, as nearly as the picture's edge allows."""
    places, chosen = np.flatnonzero(cells), np.zeros_like(cells)
    chosen[places[sample(len(places), count, task.rng)]] = True
    return [
        _tile(picture, row, col, task.examples.radius)
        for picture, centres in zip(pictures, task.examples.by_picture(chosen), strict=True)
        for row, col in np.argwhere(centres)
    ]


def _tile(picture: Patch, row: int, col: int, radius: int) -> Patch:
    top, left = (
        max(min(centre - _TILE // 2, side - _TILE), 0)
        for centre, side in zip((row, col), picture.scored.shape, strict=True)
    )
    inside, rimmed = (np.s_[top : top + n, left : left + n] for n in (_TILE, _TILE + 2 * radius))
    given, target, second, scored = picture
    return Patch(given[rimmed], target[rimmed], second[rimmed], scored[inside])
