"""Telling a file's format from its content, and reading it."""

import os
import re
from io import BufferedReader
from pathlib import Path

from cnn_model.atomic import PathLike
from cnn_model.board import Board
from cnn_model.errors import InputError
from cnn_model.files import npy, plaintext, rle
from cnn_model.files.pattern import Pair, Pattern, place
from cnn_model.files.source import Source, read_source

_SAVE_AS_RLE = "save it as RLE in Golly"

# Formats that are recognised only so that they are refused by name, and never misread.
_OTHER_BINARY = {
    rb"\x1f\x8b": "compressed with gzip; unpack it first",
    rb"PK\x03\x04": "a zip or .npz archive; unpack it first",
    rb"\x89PNG|GIF8[79]a|\xff\xd8\xff|BM....\0\0|II\*\0|MM\0\*|RIFF....WEBP|P[1-6]\s+[#0-9]": (
        "a picture; save its pixels as a uint8 array in .npy"
    ),
}
_OTHER_TEXT = {
    r"\A\s*+#Life 1\.06": f"Life 1.06; {_SAVE_AS_RLE}",
    r"\A\s*+#Life|(?m:^#P\b.*\n[.*]+$)": f"Life 1.05; {_SAVE_AS_RLE}",
    r"\A\s*+\[M2\]": f"macrocell; {_SAVE_AS_RLE}",
    r"\A\s*+#MCell": f"MCell; {_SAVE_AS_RLE}",
    r"\A\s*+-?[0-9][0-9.]*+[,; \t]++-?[0-9]": "a table of numbers; save it as .npy",
}


def read_board(path: PathLike, *, size: Pair | None = None, at: Pair | None = None) -> Board:
    """Read RLE, plaintext or .npy, whatever the file is called.

    `size` is the board's (width, height), and `at` the (column, row) of the pattern's top left
    cell. Without them the file decides. A pattern that does not fit is refused, never clipped.
    """
    name = os.fspath(path)
    try:
        with Path(path).open("rb") as file:
            return place(_read_pattern(file, name), size, at)
    except OSError as error:
        raise InputError(f"cannot read {name}: {error.strerror or error}") from None


def _read_pattern(file: BufferedReader, name: str) -> Pattern:
    head = file.peek()
    if re.match(npy.SIGNATURE, head):
        return npy.read(file, name)
    for signature, refusal in _OTHER_BINARY.items():
        if re.match(signature, head, re.DOTALL):
            raise InputError(f"{name}: this is {refusal}")
    return _read_text(read_source(file, name))


def _read_text(source: Source) -> Pattern:
    if rle.recognises(source):
        return rle.read(source)
    for signature, refusal in _OTHER_TEXT.items():
        if match := re.search(signature, source.text):
            raise source.error(source.line_at(match.end()), f"this is {refusal}")
    if plaintext.recognises(source):
        return plaintext.read(source)
    cause = "this is no known pattern format" if source.text.strip() else "the file is empty"
    raise InputError(f"{source.name}: {cause}; use RLE, plaintext (rows of . and O) or .npy")
