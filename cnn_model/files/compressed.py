"""gzip, around a file of any other format."""

import gzip
import os
import zlib
from io import BufferedReader, BytesIO
from typing import BinaryIO

from cnn_model.errors import InputError
from cnn_model.files.source import MAX_TEXT_BYTES, blaming, read_bytes

SIGNATURE = rb"\x1f\x8b"

_CHUNK = 1 << 20
_MAX_RATIO = 1032  # the most that deflate can compress by
_TOO_LARGE = "this unpacks past the limit of 256 MiB"
_ADVICE = "give so large a board as a plain .npy or picture"


def unpack(file: BinaryIO, name: str) -> BufferedReader:
    """The contents are measured before any are kept, since a small file can hold gigabytes."""
    with blaming(name):
        packed = file if file.seekable() else BytesIO(read_bytes(file))
        if _declares_too_much(packed):
            raise InputError(f"{_TOO_LARGE}, unless it is cut short; {_ADVICE}")
        try:
            with gzip.GzipFile(fileobj=packed) as contents:
                while contents.read(_CHUNK):
                    if contents.tell() > MAX_TEXT_BYTES:
                        raise InputError(f"{_TOO_LARGE}; {_ADVICE}")
                size = contents.tell()
                contents.seek(0)
                return BufferedReader(BytesIO(contents.read(size)))
        except (gzip.BadGzipFile, EOFError, zlib.error):
            raise InputError("the gzip data is damaged or cut short; get the file again") from None


def _declares_too_much(packed: BinaryIO) -> bool:
    """A quick check of the size in gzip's trailer, which is the last member's, modulo 4 GiB."""
    length = packed.seek(0, os.SEEK_END)
    packed.seek(max(0, length - 4))
    size = int.from_bytes(packed.read(4), "little")
    packed.seek(0)
    return MAX_TEXT_BYTES < size <= length * _MAX_RATIO
