"""The run-length code inside RLE, such as `bo$2bo$3o`: `b` is dead, `o` alive, `$` a new row."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from cnn_model.files.pattern import Pair

MAX_DIGITS = 9  # enough for any board, and too few for a sum of counts to overflow

_CHUNK = 1 << 18  # characters or cells at a time, which bounds the scratch arrays
_DIGITS = b"0123456789"

_Indices = NDArray[np.int64]


def extent(code: bytes) -> Pair:
    """The width and height that hold every live cell."""
    width = height = 0
    for rows, _, ends in _live_runs(code):
        width = max(width, int(ends.max(initial=0)))
        height = max(height, int(rows.max(initial=-1)) + 1)
    return width, height


def decode(code: bytes, box: Pair) -> NDArray[np.bool_]:
    width, height = box
    changes = np.zeros(width * height + 1, np.int8)
    for rows, starts, ends in _live_runs(code):
        changes[rows * width + starts] += 1
        changes[rows * width + ends] -= 1
    np.cumsum(changes, out=changes)
    return changes[:-1].view(np.bool_).reshape(height, width)


def encode(alive: NDArray[np.bool_]) -> Iterator[str]:
    """The code in pieces, without the dead cells that end a row or the rows that end the board."""
    last_row = 0
    for row in np.flatnonzero(alive.any(axis=1)).tolist():
        edges = np.flatnonzero(np.diff(alive[row], prepend=False, append=False))
        counts = np.diff(edges, prepend=0).tolist()
        runs = [_run(count, "o" if index % 2 else "b") for index, count in enumerate(counts)]
        yield _run(row - last_row, "$") + "".join(runs)
        last_row = row


def _run(count: int, tag: str) -> str:
    if count == 0:
        return ""
    return tag if count == 1 else f"{count}{tag}"


def _live_runs(code: bytes) -> Iterator[tuple[_Indices, _Indices, _Indices]]:
    """Batches of each live run's row, first column, and the column after its last."""
    row = col = offset = 0
    while chunk := code[offset : offset + _CHUNK].rstrip(_DIGITS):
        offset += len(chunk)
        tags, counts = _tags_and_counts(chunk)
        new_row = tags == ord("$")
        rows = row + np.cumsum(np.where(new_row, counts, 0))
        travelled = col + np.cumsum(counts)
        row_starts = np.maximum.accumulate(np.where(new_row, travelled, 0))
        ends = travelled - row_starts
        row, col = rows[-1], ends[-1]
        live = tags == ord("o")
        yield rows[live], (ends - counts)[live], ends[live]


def _tags_and_counts(chunk: bytes) -> tuple[NDArray[np.uint8], _Indices]:
    characters = np.frombuffer(chunk, np.uint8)
    tag_at = np.flatnonzero((characters < ord("0")) | (characters > ord("9")))
    digits = np.diff(tag_at, prepend=-1) - 1
    counts = (digits == 0).astype(np.int64)  # a tag with no count stands for one
    for place in range(digits.max()):
        has = digits > place
        counts[has] += (characters[tag_at[has] - 1 - place] - ord("0")) * np.int64(10**place)
    return characters[tag_at], counts
