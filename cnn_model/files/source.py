"""The text of a pattern file, however it was saved, and errors that point into it."""

import codecs
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import BinaryIO

from cnn_model.errors import InputError

MAX_TEXT_BYTES = 256 << 20

LINE_START = r"(?m)^[^\S\n]*"
COMMENT = re.compile(LINE_START + r"#.*")

# UTF-32 comes first, as its little-endian mark starts with that of UTF-16.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8"),
)


@dataclass(frozen=True)
class Source:
    """A file's name and its text, in which every line ends with LF."""

    name: str
    text: str

    def line_at(self, offset: int) -> int:
        return self.text.count("\n", 0, offset) + 1

    def error(self, line: int, message: str) -> InputError:
        return InputError(f"{self.name}:{line}: {message}")

    def error_at(self, offset: int, message: str) -> InputError:
        return self.error(self.line_at(offset), message)


@contextmanager
def blaming(place: str) -> Iterator[None]:
    """Put `place`, a file or a line of one, before the message of an InputError."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def read_bytes(file: BinaryIO) -> bytes:
    size = 0  # for a pipe, which is measured by reading it
    if file.seekable():
        size = file.seek(0, os.SEEK_END)
        file.seek(0)
    if size > MAX_TEXT_BYTES or len(data := file.read(size or MAX_TEXT_BYTES + 1)) > MAX_TEXT_BYTES:
        raise InputError("the text is past the limit of 256 MiB; save the board as .npy")
    return data


def read_source(file: BinaryIO, name: str) -> Source:
    with blaming(name):
        text = _decode(read_bytes(file))
    text = text.replace("\ufeff", "").rstrip("\x1a")  # DOS ends a file with Ctrl-Z
    if "\0" in text:
        raise InputError(f"{name}: this is binary data of no known kind; use RLE, CSV, PNG or .npy")
    return Source(name, _with_plain_line_ends(text))


def _decode(data: bytes) -> str:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return data.decode(encoding, errors="replace")
    # UTF-16 without a mark: the first character is ASCII in every format, so half of it is zero.
    if data[:2].count(0) == 1:
        return data.decode("utf-16-le" if data[0] else "utf-16-be", errors="replace")
    try:
        return data.decode("utf-8")
    except UnicodeDecodeError:
        return data.decode("latin-1")


def _with_plain_line_ends(text: str) -> str:
    # CRLF that was converted twice would put an empty row after every row.
    doubled = text.count("\r\r\n")
    if doubled and text.count("\n") == doubled and text.count("\r") == 2 * doubled:
        return text.replace("\r", "")
    return text.replace("\r\n", "\n").replace("\r", "\n")
