"""Between a wide Verilog vector and an array of words, with word 0 in the lowest bits."""

from typing import Any

import numpy as np

from cnn_model.fixed import Codes


def unpack(vector: Any, bits: int) -> Codes:
    """A word with any X or Z in it becomes -1."""
    digits = np.frombuffer(str(vector).encode(), np.uint8)[::-1].reshape(-1, bits) - ord("0")
    words = digits.astype(np.int64) @ (1 << np.arange(bits))
    return np.where((digits <= 1).all(axis=1), words, -1)


def pack(words: Codes, bits: int) -> int:
    digits = (words[:, None] >> np.arange(bits) & 1).astype(np.uint8)
    return int.from_bytes(np.packbits(digits.ravel(), bitorder="little").tobytes(), "little")
