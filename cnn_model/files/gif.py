"""GIF: a still with one pixel to a cell, or an animation that is enlarged to be looked at."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain
from typing import TYPE_CHECKING, BinaryIO

import numpy as np

from cnn_model.board import Board
from cnn_model.errors import InputError
from cnn_model.files.picture import ENLARGED, greys

if TYPE_CHECKING:
    from PIL.Image import Image

_MAX_SIDE = 65535  # the most that GIF allows
_TARGET_SIDE = 640
_GRID_FROM_SCALE = 8
_FRAME_MS = 100
_TRAILER = b";"

# A grid line is its cell's grey, moved a little towards the middle.
_GRID_GREYS = np.linspace(40, 232, 256).astype(np.uint8)


def write(file: BinaryIO, board: Board) -> None:
    _picture(board, scale=1).save(file, "GIF")


def write_frames(file: BinaryIO, boards: Iterator[Board]) -> None:
    """Write each frame as it comes, where Pillow's `save_all` would hold them all."""
    from PIL import GifImagePlugin

    first = next(boards, None)
    if first is None:
        raise InputError("an animation needs at least one frame")
    scale = max(1, _TARGET_SIDE // max(first.size))
    info = {"loop": 0, "comment": ENLARGED if scale > 1 else b""}
    header, _ = GifImagePlugin.getheader(_picture(first, scale), info=info)
    file.writelines(header)
    for number, board in enumerate(chain([first], boards)):
        if board.size != first.size:
            raise InputError(f"frame {number} has size {board.size}, but frame 0 has {first.size}")
        blocks = GifImagePlugin.getdata(_picture(board, scale), duration=_FRAME_MS)
        file.writelines(blocks)
        blocks.clear()  # Pillow keeps the list in a reference cycle
    file.write(_TRAILER)


def _picture(board: Board, scale: int) -> Image:
    from PIL import Image

    if max(board.size) > _MAX_SIDE:
        raise InputError(f"a GIF has at most {_MAX_SIDE} pixels a side; use .png or .npy")
    cells = greys(board)
    pixels = cells.repeat(scale, axis=0).repeat(scale, axis=1)
    if scale >= _GRID_FROM_SCALE:
        lines = _GRID_GREYS[cells]
        pixels[scale - 1 :: scale, :] = lines.repeat(scale, axis=1)
        pixels[:, scale - 1 :: scale] = lines.repeat(scale, axis=0)
    return Image.fromarray(pixels)
