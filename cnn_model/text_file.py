"""Read a text file however an editor saved it."""

import json
import re
from pathlib import Path

from cnn_model.errors import InputError

_MAX_BYTES = 256 << 20


def read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(_MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}; check the path") from None
    if len(data) > _MAX_BYTES:
        raise InputError(f"{path}: past the limit of 256 MiB of text")
    return re.sub(r"\r\n?", "\n", data.decode(json.detect_encoding(data), errors="replace"))
