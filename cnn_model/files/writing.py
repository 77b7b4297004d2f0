"""Writing a board in the format that the file's extension names."""

import os
import tempfile
from collections.abc import Callable, Collection, Iterable
from functools import partial
from pathlib import Path
from typing import BinaryIO

import numpy as np
from numpy.typing import ArrayLike

from cnn_model.board import Board, as_board
from cnn_model.errors import InputError, warn
from cnn_model.files import gif, grid, npy, picture, plaintext, rle
from cnn_model.files.arguments import file_name
from cnn_model.support.atomic import PathLike, replacing

_WRITERS: dict[str, Callable[[BinaryIO, Board], None]] = {
    ".rle": rle.write,
    ".cells": plaintext.write,
    ".csv": grid.write,
    ".npy": npy.write,
    ".png": partial(picture.write, kind="PNG"),
    ".bmp": partial(picture.write, kind="BMP"),
    ".tif": partial(picture.write, kind="TIFF"),
    ".tiff": partial(picture.write, kind="TIFF"),
    ".pgm": partial(picture.write, kind="PPM"),
    ".pbm": picture.write_pbm,
    ".gif": gif.write,
}
_TWO_STATE = (".rle", ".cells", ".csv", ".pbm")


def write_board(path: PathLike, board: Board | ArrayLike) -> None:
    """Write .rle, .cells, .csv, .npy or a picture such as .png, whole or not at all."""
    path = file_name(path)
    check_writable(path)
    board = as_board(board)
    if _extension(path) in _TWO_STATE and not board.is_binary:
        warn(f"{path} holds no greys, so cells above 0 are written as alive; .npy keeps them")
    with replacing(path) as scratch, scratch.open("wb") as file:
        _WRITERS[_extension(path)](file, board)


def write_animation(path: PathLike, frames: Iterable[Board | ArrayLike]) -> None:
    """Write a looping GIF, with a small board enlarged. Frames are taken one at a time."""
    path = file_name(path)
    if not np.iterable(frames):
        raise InputError(f"frames must be a sequence of boards, not {type(frames).__name__}")
    if _extension(path) != ".gif":
        raise InputError(f"cannot write {path}: an animation is a GIF; end the name with .gif")
    check_writable(path)
    with replacing(path) as scratch, scratch.open("wb") as file:
        gif.write_frames(file, map(as_board, frames))


def check_writable(path: PathLike) -> None:
    """Refuse now what `write_board` would refuse after a long run. Nothing is left on disk."""
    check_place(path, _WRITERS)


def check_place(path: PathLike, extensions: Collection[str] | None = None) -> None:
    """As `check_writable`, for a file of any kind or with one of these extensions."""
    path = file_name(path)
    try:
        obstacle = _obstacle(path, extensions)
    except OSError as error:
        obstacle = f"{error.strerror or error}; choose another place"
    if obstacle:
        raise InputError(f"cannot write {path}: {obstacle}")


def _obstacle(path: PathLike, extensions: Collection[str] | None) -> str | None:
    target = Path(os.path.realpath(path))
    if target.is_dir():
        return "it is a directory; name a file in it"
    if extensions is not None and _extension(path) not in extensions:
        return f"the extension names no format; use one of {', '.join(extensions)}"
    if os.path.lexists(target) and not (target.is_file() and os.access(target, os.W_OK)):
        return "it is read-only or not an ordinary file; choose another name"
    # Missing folders are made on writing, so try the nearest one that exists.
    folder = next(parent for parent in target.parents if parent.exists())
    tempfile.TemporaryFile(dir=folder).close()
    return None


def _extension(path: PathLike) -> str:
    return Path(path).suffix.lower()
