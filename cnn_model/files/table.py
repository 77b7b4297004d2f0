"""Splitting text into rows of fields, whichever program saved it, and telling what a field is."""

import csv
import re
from collections.abc import Iterator
from enum import IntEnum
from functools import lru_cache

from cnn_model.files.source import Source

_SEPARATORS = "\t;|, "  # the first wins a tie; a comma may be a decimal mark
_SAMPLE_LINES, _SAMPLE_WIDTH = 8, 1000

# A comment starts with # or %, but a spreadsheet's error, such as #N/A or #REF!, is a field.
_COMMENT = re.compile(r"\s*[#%](?![A-Z][A-Z/])")
_NUMBER = re.compile(r"[-+]?(?:[0-9]+(?:[.,][0-9]*)?|[.,][0-9]+)(?:e[-+]?[0-9]+)?")
_ZERO = re.compile(r"false|[-+]?0(?:[.,]0*)?(?:e[-+]?0+)?")
_ONE = re.compile(r"true|\+?1(?:[.,]0*)?(?:e[-+]?0+)?")
_MISSING = re.compile(r"n/?a|<na>|[-+]?(?:nan|inf)|null|none|#n/a|#\S+[!?]|\W+")


class Kind(IntEnum):
    ZERO = 0
    ONE = 1
    NUMBER = 2  # any other
    NAME = 3
    MISSING = 4
    EMPTY = 5


@lru_cache(maxsize=256)
def kind_of(field: str) -> Kind:
    text = field.strip().lower()
    if not text:
        return Kind.EMPTY
    kinds = (_ZERO, Kind.ZERO), (_ONE, Kind.ONE), (_NUMBER, Kind.NUMBER), (_MISSING, Kind.MISSING)
    return next((kind for pattern, kind in kinds if pattern.fullmatch(text)), Kind.NAME)


def find_separator(source: Source) -> str | None:
    """The separator that splits the last lines into the most numbers. None if they have none."""
    lines = [line[:_SAMPLE_WIDTH] for line in _lines(source) if line.strip(_SEPARATORS)]

    def numbers(separator: str) -> int:
        sample = (field for line in lines[-_SAMPLE_LINES:] for field in line.split(separator))
        return sum(kind_of(field.strip().strip('"')) <= Kind.NUMBER for field in sample)

    best = max(_SEPARATORS, key=numbers)
    return best if numbers(best) else None


def split(source: Source, separator: str) -> Iterator[tuple[int, list[str]]]:
    """Each row's line number and fields."""
    lines = _lines(source)
    if separator == " ":
        lines = (" ".join(line.split()) for line in lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    start = 1
    try:
        for fields in reader:
            # A quote that is never closed would swallow the rows after it.
            if reader.line_num > start and source.text.count('"') % 2:
                raise source.error(start, 'a quote is not closed; add or remove a "')
            yield start, fields
            start = reader.line_num + 1
    except csv.Error:
        raise source.error(start, "a field is too long; check its quotes and separators") from None


def _lines(source: Source) -> Iterator[str]:
    return ("" if _COMMENT.match(line) else line for line in source.text.split("\n"))
