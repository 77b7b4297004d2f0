"""The numbers of a `.tem` file: A, B, z and the functions."""

import re
from collections import Counter
from contextlib import AbstractContextManager
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise

from cnn_model.errors import InputError
from cnn_model.files.source import Source, blaming
from cnn_model.fixed import bounded, decimal_text, exact
from cnn_model.language.functions import Function, Piece, Pieces, Points
from cnn_model.language.template import Template
from cnn_model.language.values import MAX_SIDE, Entry, Matrix
from cnn_model.templates.tem.statements import KEYWORDS, MATRICES, Statement, Word, read_statements

_NUMBER = re.compile(r"[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]+)?")
_CALL = re.compile(r"([a-z])([0-])")  # a0 is a(neighbour), and a- is a(centre - neighbour)


def read_sections(source: Source, name: str) -> Template:
    """A template whose settings are still the defaults."""
    return _Sections(source).template(name)


class _Sections:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._statements = read_statements(source)
        self._defined = {
            name: self._function(statement)
            for name, statement in self._statements.items()
            if name not in KEYWORDS
        }
        self._used: dict[str, Function] = {}

    def template(self, name: str) -> Template:
        if not self._statements.keys() & {*MATRICES, "CURRENT"}:
            raise self._source.error(1, "the template is empty; give FEEDBACK, CONTROL or CURRENT")
        a, b = self._matrix("FEEDBACK"), self._matrix("CONTROL")
        z = self._single("CURRENT") or Fraction(0)
        return Template(name=name, A=a, B=b, z=z, functions=self._used)

    def _matrix(self, keyword: str) -> Matrix:
        """The linear and the nonlinear section add up."""
        names = [name for name in (keyword, f"NONLIN_{keyword}") if name in self._statements]
        if not names:
            return (((),),)
        side = self._side(self._statements[names[0]])
        sections = [self._entries(self._statements[name], side) for name in names]
        entries: list[Entry] = list(zip(*sections, strict=True))
        return tuple(tuple(entries[row * side : (row + 1) * side]) for row in range(side))

    def _side(self, matrix: Statement) -> int:
        radius = self._single("NEIGHBORHOOD")
        if radius is None:
            raise self._source.error(
                matrix.line, f"{matrix.name} has no size; add NEIGHBORHOOD 1 for 3x3, or 2 for 5x5"
            )
        if radius not in range(MAX_SIDE // 2 + 1):
            raise self._source.error(
                self._statements["NEIGHBORHOOD"].line,
                f"NEIGHBORHOOD is a radius and must be 0, 1, 2 or 3, not {decimal_text(radius)}",
            )
        return 2 * int(radius) + 1

    def _entries(self, matrix: Statement, side: int) -> list[Fraction | str]:
        entries = [self._entry(word, matrix.name) for word in matrix.values]
        rows = Counter(word.line for word in matrix.values)
        if len(entries) != side**2:
            raise self._source.error(
                matrix.line,
                f"{matrix.name} has {len(entries)} entries, but NEIGHBORHOOD {side // 2} needs "
                f"{side**2} ({side}x{side}); mend one or the other",
            )
        # One entry too many and one too few would shift all those between them.
        for line, length in rows.items():
            if len(rows) == side and length != side:
                raise self._source.error(
                    line, f"this row of {matrix.name} has {length} entries; give each row {side}"
                )
        return entries

    def _entry(self, word: Word, keyword: str) -> Fraction | str:
        if not (keyword.startswith("NONLIN") and word.text[0].isalpha()):
            return self._constant(word, f"an entry of {keyword}")
        with self._at(word.line):
            if not (call := _CALL.fullmatch(word.text.lower())):
                raise InputError(
                    f"the entry {word} is not supported; write a number, a0 for a function of "
                    "the neighbour, or a- for one of centre minus neighbour"
                )
            letter, of_difference = call[1], call[2] == "-"
            if letter not in self._defined:
                raise InputError(
                    f"the function {letter} is not defined; add a line {letter} KIND N X1 Y1 ..."
                )
        # A file may call one function both ways, where a template needs two.
        name = f"{letter}_diff" if of_difference else letter
        self._used[name] = replace(self._defined[letter], of_difference=of_difference)
        return name

    def _function(self, statement: Statement) -> Function:
        what = f"the function {statement.name}"
        numbers = [self._number(word, f"a value of {what}") for word in statement.values]
        with self._at(statement.line):
            if len(numbers) < 4:
                raise InputError(
                    f"a lone {statement.name} starts a function, which needs KIND N X1 Y1 ...; "
                    f"in a matrix, write {statement.name}0 or {statement.name}-"
                )
            kind, count, *coordinates = numbers
            if kind not in (0, 1):
                raise InputError(
                    f"the kind of {what} must be 0 (steps) or 1 (linear), not {decimal_text(kind)}"
                )
            if len(coordinates) != 2 * count:
                raise InputError(
                    f"{what} announces {decimal_text(count)} points, but {len(coordinates)} "
                    "numbers follow; give an x and a y for each"
                )
            points = tuple(zip(coordinates[::2], coordinates[1::2], strict=True))
            return Points(points) if kind else _steps(points)

    def _single(self, keyword: str) -> Fraction | None:
        if not (statement := self._statements.get(keyword)):
            return None
        numbers = [self._constant(word, keyword) for word in statement.values]
        if len(numbers) != 1:
            raise self._source.error(
                statement.line, f"{keyword} takes one number, but has {len(numbers)}"
            )
        return numbers[0]

    def _constant(self, word: Word, what: str) -> Fraction:
        number = self._number(word, what)
        with self._at(word.line):
            return bounded(number, what)

    def _number(self, word: Word, what: str) -> Fraction:
        with self._at(word.line):
            if not _NUMBER.fullmatch(word.text):
                raise InputError(f"{what} must be a number such as -0.5, not {word}")
            return exact(word.text, what)

    def _at(self, line: int) -> AbstractContextManager[None]:
        return blaming(f"{self._source.name}:{line}")


def _steps(points: tuple[tuple[Fraction, Fraction], ...]) -> Pieces:
    """Each y holds up to and including its x, and the last one holds beyond too."""
    for (before, _), (after, _) in pairwise(points):
        if after < before:
            raise InputError(
                f"the points' x must increase, but {decimal_text(after)} "
                f"follows {decimal_text(before)}"
            )
    lows = [None, *(x for x, _ in points)]
    pieces = (Piece(low, x, y) for low, (x, y) in zip(lows, points[:-1], strict=False))
    return Pieces(tuple(pieces), otherwise=points[-1][1])
