"""Details of a PBM, PGM or PPM that Pillow hides. Call these before the pixels are loaded."""

import re
from typing import Any, BinaryIO

_PLAIN_DECODER = "ppm_plain"


def maximum(image: Any) -> int:
    """The value of white in a PGM or PPM."""
    decoder, _, _, arguments = image.tile[0]
    if decoder != "raw":
        return int(arguments[-1])
    return 65535 if image.mode == "I" else 255


def has_another_picture(image: Any, file: BinaryIO) -> bool:
    """Pictures may follow one another in a file, and Pillow sees only the first."""
    decoder, _, start, _ = image.tile[0]
    if decoder == _PLAIN_DECODER:
        file.seek(start)
        return any(b"P" in line.partition(b"#")[0] for line in file)
    file.seek(start + image.height * _row_bytes(image))
    return re.match(rb"\s*P[1-7]\s", file.read(64)) is not None


def _row_bytes(image: Any) -> int:
    if image.mode == "1":
        return (image.width + 7) // 8
    return image.width * len(image.getbands()) * (2 if maximum(image) > 255 else 1)
