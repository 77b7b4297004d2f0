"""Between a wide Verilog vector and an array of words, with word 0 in the lowest bits."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from cnn_model.fixed import Codes


def unpack(vector: Any, bits: int) -> Codes:
    return words_of(characters_of(vector), bits)


def characters_of(vector: Any) -> NDArray[np.uint8]:
    """Its binary digits, low first."""
    return np.frombuffer(str(vector).encode()[::-1], np.uint8)


def words_of(characters: NDArray[np.uint8], bits: int) -> Codes:
    """From binary digits, low first. A word with any X or Z in it becomes -1."""
    return words_by_place(characters.reshape(-1, bits).T)


def words_by_place(characters: NDArray[np.uint8]) -> Codes:
    """As `words_of`, where the first axis is the place of a digit in its word."""
    digits = np.subtract(characters, np.uint8(ord("0")), order="C")
    words = np.zeros(digits.shape[1:], np.int32)
    for place in digits[::-1]:
        words += words
        words += place
    words[digits.max(axis=0) > 1] = -1
    return words


def pack(words: Codes, bits: int) -> int:
    digits = (words[:, None] >> np.arange(bits) & 1).astype(np.uint8)
    return int.from_bytes(np.packbits(digits.ravel(), bitorder="little").tobytes(), "little")
