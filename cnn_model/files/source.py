"""The text of a pattern file, however it was saved, and errors that point into it."""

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

_ENCODINGS = (
    "ascii",
    "utf-8",
    "utf-8-sig",
    "utf-16",
    "utf-16-le",
    "utf-16-be",
    "utf-32",
    "latin-1",
)
_CTRL_Z = "\x1a"  # DOS ends a file with it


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
    size = 0  # stays 0 for a pipe, whose size is known only once it is read
    if file.seekable():
        size = file.seek(0, os.SEEK_END)
        file.seek(0)
    if size > MAX_TEXT_BYTES or len(data := file.read(size or MAX_TEXT_BYTES + 1)) > MAX_TEXT_BYTES:
        raise InputError("the text is past the limit of 256 MiB; save the board as .npy")
    return data


def read_source(file: BinaryIO, name: str) -> Source:
    with blaming(name):
        data = read_bytes(file)
    encoding = _encoding_of(data)
    text = data.decode(encoding, errors="replace") if encoding else None
    if text is None or "\0" in text:
        raise InputError(f"{name}: this is binary data of no known kind; use RLE, CSV, PNG or .npy")
    return Source(name, _with_plain_line_ends(text.replace("\ufeff", "").rstrip(_CTRL_Z)))


def _encoding_of(data: bytes) -> str | None:
    """None for binary data."""
    import chardet  # slow to import

    # chardet takes a short file for binary if it has a Ctrl-Z, or is UTF-16 of under 5 characters.
    sample = data.replace(_CTRL_Z.encode(), b" ") * (5 if len(data) < 10 else 1)
    return chardet.detect(
        sample, max_bytes=MAX_TEXT_BYTES, include_encodings=_ENCODINGS, no_match_encoding="latin-1"
    )["encoding"]


def _with_plain_line_ends(text: str) -> str:
    # CRLF that was converted twice would put an empty row after every row.
    doubled = text.count("\r\r\n")
    if doubled and text.count("\n") == doubled and text.count("\r") == 2 * doubled:
        return text.replace("\r", "")
    return text.replace("\r\n", "\n").replace("\r", "\n")
