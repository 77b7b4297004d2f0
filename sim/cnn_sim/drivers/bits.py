"""Between a wide Verilog vector and an array of words, with word 0 in the lowest bits."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from cnn_model.fixed import Codes


def unpack(vector: Any, bits: int) -> Codes:
    return words_of(np.frombuffer(str(vector).encode(), np.uint8)[::-1], bits)


def words_of(characters: NDArray[np.uint8], bits: int) -> Codes:
    """From binary digits, low first. A word with any X or Z in it becomes -1."""
    digits = (characters - np.uint8(ord("0"))).reshape(-1, bits)
    words, unknown = np.zeros(len(digits), np.int32), np.zeros(len(digits), bool)
    for place, column in enumerate(digits.T):
        words |= column.astype(np.int32) << place
        unknown |= column > 1
    words[unknown] = -1
    return words


def pack(words: Codes, bits: int) -> int:
    digits = (words[:, None] >> np.arange(bits) & 1).astype(np.uint8)
    return int.from_bytes(np.packbits(digits.ravel(), bitorder="little").tobytes(), "little")
