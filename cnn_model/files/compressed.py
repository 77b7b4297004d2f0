"""gzip, around a file of any other format."""

import gzip
import zlib
from io import BufferedReader, BytesIO
from typing import BinaryIO

from cnn_model.errors import InputError
from cnn_model.files.source import MAX_TEXT_BYTES, blaming, read_bytes

SIGNATURE = rb"\x1f\x8b"

_CHUNK = 1 << 20


def unpack(file: BinaryIO, name: str) -> BufferedReader:
    """The contents are measured before any are kept, since a small file can hold gigabytes."""
    with blaming(name):
        packed = file if file.seekable() else BytesIO(read_bytes(file))
        try:
            with gzip.GzipFile(fileobj=packed) as contents:
                while contents.read(_CHUNK):
                    if contents.tell() > MAX_TEXT_BYTES:
                        raise InputError(
                            "this unpacks past the limit of 256 MiB; "
                            "give so large a board as a plain .npy or picture"
                        )
                size = contents.tell()
                contents.seek(0)
                return BufferedReader(BytesIO(contents.read(size)))
        except (gzip.BadGzipFile, EOFError, zlib.error):
            raise InputError("the gzip data is damaged or cut short; get the file again") from None
