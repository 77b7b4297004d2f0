"""Telling a file's format from its content, and reading it."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from io import BufferedReader
from pathlib import Path

from cnn_model.board import Board
from cnn_model.errors import InputError
from cnn_model.files import compressed, grid, life, macrocell, npy, picture, plaintext, rle
from cnn_model.files.arguments import file_name, pair
from cnn_model.files.pattern import Pair, Pattern, place
from cnn_model.files.source import Source, read_source
from cnn_model.support.atomic import PathLike

# Formats that are recognised only so that they are refused by name, and never misread.
_OTHER_FORMATS = {
    compressed.SIGNATURE: "compressed with gzip twice; unpack it first",
    rb"PK\x03\x04": "a zip archive, .npz or workbook; unpack it, or save the sheet as CSV",
    rb"MATLAB [0-9.]+ MAT": "a MATLAB .mat file; save the matrix with writematrix",
    rb"....ftyp": "a HEIC picture or a video; save it as PNG",
}

# The first to recognise a text reads it. RLE is early, as many a .lif holds it under `#Life`.
_TEXT_FORMATS = macrocell, rle, life, plaintext, grid


def read_board(path: PathLike, *, size: Pair | None = None, at: Pair | None = None) -> Board:
    """Read a Life pattern, a picture, a grid of 0 and 1 or .npy, whatever the file is called.

    `size` is the board's (width, height), and `at` the (column, row) of the pattern's top left
    cell. Without them the file decides. A pattern that does not fit is refused, never clipped.
    """
    size, at = pair(size, "size", "(width, height)"), pair(at, "at", "(column, row)")
    with _opened(path) as pattern:
        return place(pattern, size, at)


def read_map(path: PathLike, size: Pair | None, at: Pair | None) -> Board:
    """As `read_board`, but a file that has a size of its own keeps it, and is never padded."""
    with _opened(path) as pattern:
        return place(pattern, None, None) if pattern.board_size else place(pattern, size, at)


@contextmanager
def _opened(path: PathLike) -> Iterator[Pattern]:
    name = file_name(path)
    try:
        with Path(name).open("rb") as file:
            yield _read_pattern(file, name)
    except OSError as error:
        raise InputError(f"cannot read {name}: {error.strerror or error}") from None


def _read_pattern(file: BufferedReader, name: str) -> Pattern:
    if re.match(compressed.SIGNATURE, file.peek()):
        file = compressed.unpack(file, name)
    head = file.peek()
    if re.match(npy.SIGNATURE, head):
        return npy.read(file, name)
    if kind := picture.format_of(head):
        return picture.read(file, name, kind)
    for signature, refusal in _OTHER_FORMATS.items():
        if re.match(signature, head, re.DOTALL):
            raise InputError(f"{name}: this is {refusal}")
    return _read_text(read_source(file, name))


def _read_text(source: Source) -> Pattern:
    if re.match(r"\s*#MCell", source.text):
        raise InputError(f"{source.name}: this is MCell; save it as RLE in Golly")
    for reader in _TEXT_FORMATS:
        if reader.recognises(source):
            return reader.read(source)
    cause = "this is no known pattern format" if source.text.strip() else "the file is empty"
    raise InputError(
        f"{source.name}: {cause}; use RLE, rows of . and O, a grid of 0 and 1, a picture or .npy"
    )
