"""How a board shows itself in a notebook: as a picture of a handy size, over a caption."""

from base64 import b64encode
from html import escape
from io import BytesIO
from typing import Any, Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

SMALL, LARGE = 256, 768  # pixels along the longer side, to which boards are scaled up and down
MAX_ZOOM = 24


@runtime_checkable
class _Ended(Protocol):
    """A `Run`, which is defined far above the boards."""

    steps: int
    settled: bool
    period: int | None


def picture_png(levels: NDArray[Any], full_scale: int) -> bytes:
    """Black is +1. Cells become sharp squares, or each pixel the mean of a square of cells."""
    from PIL import Image

    values = _block_means(levels, _cells_to_a_pixel(levels)) / full_scale
    greys = np.rint((1 - np.clip(values, -1, 1)) * 127.5).astype(np.uint8)
    zoom = min(max(SMALL // max(levels.shape), 1), MAX_ZOOM)
    file = BytesIO()
    Image.fromarray(greys.repeat(zoom, 0).repeat(zoom, 1)).save(file, "PNG")
    return file.getvalue()


def picture_html(board: object, levels: NDArray[Any], full_scale: int) -> str:
    caption = "{1}x{0} cells".format(*levels.shape)
    if (side := _cells_to_a_pixel(levels)) > 1:
        caption += f", shown at 1:{side}"
    if isinstance(board, _Ended):
        caption += f". {_ending(board)}."
    source = f"data:image/png;base64,{b64encode(picture_png(levels, full_scale)).decode()}"
    style = "image-rendering: pixelated; border: 1px solid #888"  # the frame shows a white edge
    return f'<div><img src="{source}" alt="A board" style="{style}"><br>{text(caption)}</div>'


def text(words: str) -> str:
    """As HTML that shows the words. A lone surrogate, as from a file's name, cannot be sent."""
    return escape(words.encode(errors="replace").decode())


def _ending(run: _Ended) -> str:
    steps = f"{run.steps:,} step{'s' * (run.steps != 1)}"
    if run.settled:
        return f"Settled after {steps}"
    if run.period:
        return f"Repeats every {run.period} generations, after {steps}"
    return f"Stopped after {steps}"


def _cells_to_a_pixel(levels: NDArray[Any]) -> int:
    return -(-max(levels.shape) // LARGE)


def _block_means(levels: NDArray[Any], side: int) -> NDArray[np.float64]:
    """A band of rows at a time, since a large board as floats might not fit in memory."""
    height, width = levels.shape
    starts = np.arange(0, width, side)
    bands = (levels[top : top + side].mean(0, np.float64) for top in range(0, height, side))
    sums = np.array([np.add.reduceat(band, starts) for band in bands])
    return sums / np.diff(starts, append=width)
