"""A matrix of 0 and 1 as R, MATLAB, NumPy, pandas and spreadsheets save it, labels and all."""

from itertools import pairwise, takewhile
from typing import BinaryIO, NamedTuple

import numpy as np

from cnn_model.board import Board, as_board
from cnn_model.errors import InputError, warn
from cnn_model.files import table
from cnn_model.files.pattern import Pattern
from cnn_model.files.source import Source
from cnn_model.files.table import Kind, kind_of

_CELLS = bytes([Kind.ZERO, Kind.ONE])
_EMPTY = bytes([Kind.EMPTY])
_WORDS = bytes([Kind.NAME, Kind.EMPTY])


class _Row(NamedTuple):
    """A table can be large, so a row keeps only each field's Kind, as a byte, and one field."""

    line: int
    kinds: bytes  # up to the last field that is not empty
    first: str  # the first field that is not empty


def recognises(source: Source) -> bool:
    return table.find_separator(source) is not None


def read(source: Source) -> Pattern:
    rows = _Table(source).cells()
    box = len(rows[0]), len(rows)

    def load() -> Board:
        return as_board(np.frombuffer(b"".join(rows), np.bool_).reshape(len(rows), -1))

    return Pattern(source.name, box, load, board_size=box)


def write(file: BinaryIO, board: Board) -> None:
    width, height = board.size
    text = np.full((height, 2 * width), ord(","), np.uint8)
    text[:, ::2] = board.alive + np.uint8(ord("0"))
    text[:, -1] = ord("\n")
    file.write(text.data)


class _Table:
    """Titles, a header and row names are removed, and all that is left must be 0 or 1."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.separator = table.find_separator(source) or ","
        rows = [
            _Row(line, kinds, next(filter(None, map(str.strip, fields))))
            for line, fields in table.split(source, self.separator)
            if (kinds := bytes(map(kind_of, fields)).rstrip(_EMPTY))
        ]
        titles = list(takewhile(lambda row: not row.kinds.strip(_WORDS), rows))
        self.header = titles[-1] if titles else None
        self.rows = rows[len(titles) :]
        if not self.rows:
            raise InputError(f"{source.name}: no row holds cells; use 0 for dead and 1 for alive")
        # Empty columns, as when a sheet is filled from B2.
        self.indent = min(len(row.kinds) - len(row.kinds.lstrip(_EMPTY)) for row in self.rows)

    def cells(self) -> list[bytes]:
        if len(self.rows) > 1 and self._numbers_the_columns(self.rows[0]):
            self.header = self.rows.pop(0)
        start = self.indent + 1 if self._has_row_names() else self.indent
        for row in self.rows:
            self._check(row, start)
        cells = [row.kinds[start:] for row in self.rows]
        self._check_margins(has_zeros=any(Kind.ZERO in row for row in cells))
        gaps = (above.line + 1 for above, row in pairwise(self.rows) if row.line > above.line + 1)
        if gap := next(gaps, None):
            warn(
                f"{self.source.name}:{gap}: lines with no cells are skipped; use 0s for a dead row"
            )
        return cells

    def _numbers_the_columns(self, row: _Row) -> bool:
        fields = self._fields(row)[self.indent : len(row.kinds)]
        corner = kind_of(fields[0])
        numbers = fields[1:] if corner in (Kind.EMPTY, Kind.NAME) else fields
        if not _count_up(numbers):
            return False
        if corner == Kind.EMPTY:
            return True
        if Kind.NUMBER not in row.kinds:
            return False
        if len(row.kinds) == len(self.rows[1].kinds):
            warn(f"{self.source.name}:{row.line}: this row counts up, so it is taken as a header")
        return True

    def _has_row_names(self) -> bool:
        kinds = {row.kinds[self.indent] for row in self.rows}
        width = len(self.rows[0].kinds)
        if width == self.indent + 1 or Kind.EMPTY in kinds:
            return False
        names = [row.first for row in self.rows]
        distinct = len(set(names)) == len(names)
        header = self.header.kinds if self.header else b""
        if len(header) == width and header[self.indent] == Kind.EMPTY:
            if not distinct and kinds <= set(_CELLS):
                raise self.source.error(
                    self.rows[0].line - 1,
                    "the first column has no heading, so it may be row names or cells; "
                    "give it a heading or remove it",
                )
            return True
        if kinds == {Kind.NAME}:
            return distinct
        header_is_short = len(header) == width - 1  # as R's write.table leaves it
        if header_is_short and distinct and not kinds <= set(_CELLS):
            return True
        if _count_up(names) and (header_is_short or Kind.NUMBER in kinds):
            warn(f"{self.source.name}: the first column counts up, so it is taken as row names")
            return True
        return False

    def _check(self, row: _Row, start: int) -> None:
        if rest := row.kinds[start:].lstrip(_CELLS):
            column = len(row.kinds) - len(rest)
            if rest[0] == Kind.EMPTY:
                raise self._empty_field(row, column)
            raise self.source.error(
                row.line,
                f"{self._fields(row)[column][:20]!r} in column {column + 1} is not a cell; "
                "use 0 for dead and 1 for alive, or .npy for greys",
            )
        first = self.rows[0]
        if len(row.kinds) != len(first.kinds):
            raise self.source.error(
                row.line,
                f"this row ends at column {len(row.kinds)}, but line {first.line} at column "
                f"{len(first.kinds)}; write 0 for every dead cell",
            )

    def _check_margins(self, has_zeros: bool) -> None:
        """An empty column may be meant as dead cells if it has a heading, or if no cell is 0."""
        first = self.rows[0]
        header = self.header.kinds if self.header else b""
        headings = header if len(header) >= len(first.kinds) else b""  # a title is shorter
        if self.indent and (not has_zeros or headings[: self.indent].strip(_EMPTY)):
            raise self._empty_field(first, self.indent - 1)
        if len(first.kinds) < len(headings) <= len(self._fields(first)):
            raise self._empty_field(first, len(first.kinds))

    def _empty_field(self, row: _Row, column: int) -> InputError:
        message = f"column {column + 1} is empty; write 0 for every dead cell"
        return self.source.error(row.line, message)

    def _fields(self, row: _Row) -> list[str]:
        rows = table.split(self.source, self.separator)
        return [field.strip() for field in next(found for line, found in rows if line == row.line)]


def _count_up(labels: list[str]) -> bool:
    return any(labels == [str(start + n) for n in range(len(labels))] for start in (0, 1))
