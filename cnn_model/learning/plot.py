"""Input, target, result and errors, side by side."""

from pathlib import Path

import numpy as np

from cnn_model.board import Board
from cnn_model.learning.examples import is_wrong
from cnn_model.learning.weights import Floats
from cnn_model.support.plots import new_figure, save_figure

_MOST_ROWS, _INCHES, _MOST_DOTS = 6, 2.6, 256


def plot_pairs(inputs: list[Board], targets: list[Board], results: list[Board], path: Path) -> None:
    """A row for each pair, or for those with the most error if there are many."""
    errors = [got.values - wanted.values for got, wanted in zip(results, targets, strict=True)]
    worst = sorted(range(len(errors)), key=lambda pair: -np.sum(errors[pair] ** 2))
    shown = sorted(worst[:_MOST_ROWS])
    heights = [np.clip(inputs[pair].size[1] / inputs[pair].size[0], 0.3, 2) for pair in shown]
    figure = new_figure(4 * _INCHES + 1, sum(_INCHES * height + 0.4 for height in heights))
    grid = figure.subplots(len(shown), 4, squeeze=False, height_ratios=heights)
    most = max(0.02, *(np.abs(each).max() for each in errors))
    for pair, row in zip(shown, grid, strict=True):
        pictures = {"input": inputs, "target": targets, "result": results}
        for axes, (title, boards) in zip(row, pictures.items(), strict=False):
            axes.imshow(boards[pair].values, cmap="gray_r", vmin=-1, vmax=1)
            axes.set_title(title)
        image = row[3].imshow(
            _largest_in_blocks(errors[pair]),
            cmap="bwr",
            vmin=-most,
            vmax=most,
            interpolation="none",
        )
        row[3].set_title(f"errors: {np.count_nonzero(is_wrong(errors[pair])):,} cells")
        row[0].set_ylabel(f"pair {pair + 1}")
        for axes in row:
            axes.set(xticks=[], yticks=[])
    figure.colorbar(image, ax=grid, label="too light (-) or too dark (+)", fraction=0.02)
    save_figure(figure, path)


def _largest_in_blocks(errors: Floats) -> Floats:
    """Shrink a large picture without losing a lone wrong cell."""
    block = -(-max(errors.shape) // _MOST_DOTS)
    high = low = errors
    for axis, side in enumerate(errors.shape):
        starts = np.arange(0, side, block)
        high, low = np.maximum.reduceat(high, starts, axis), np.minimum.reduceat(low, starts, axis)
    return np.where(high > -low, high, low)
