"""The numbers of a `.tem` file: each layer's matrices and z."""

import re
from collections import Counter
from fractions import Fraction
from typing import Any

from cnn_model.errors import InputError
from cnn_model.files.source import Source
from cnn_model.language.template import Template
from cnn_model.language.values import ZERO, Matrix
from cnn_model.templates.tem.functions import Call, Functions
from cnn_model.templates.tem.layout import Block, layer_name, read_layout, refuse_repeat
from cnn_model.templates.tem.statements import (
    D_MATRIX,
    MATRICES,
    Statement,
    read_statements,
    sole_number,
)
from cnn_model.templates.tem.words import Word, at_line, constant, number

_CALL = re.compile(r"([a-z])([0-])")  # a0 is a(neighbour), and a- is a(centre - neighbour)
_D_FORM = re.compile(r"(x-([xu]))#(\1)?")  # the argument, and then a factor if there is one
_INPUT = "u"  # in place of a layer's name


def read_sections(source: Source, name: str) -> Template:
    """A template whose settings are still the defaults."""
    return _Sections(source).template(name)


class _Sections:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._layout = read_layout(source, read_statements(source))
        self._functions = Functions(source, self._layout)

    def template(self, name: str) -> Template:
        layers: Any = {key: self._layer(key, block) for key, block in self._layout.layers.items()}
        keys = {"layers": layers} if len(layers) > 1 else layers["1"]
        return Template(name=name, functions=self._functions.used, **keys)

    def _layer(self, layer: str, block: Block) -> dict[str, Any]:
        """The layer's table. Sections that read the same plane add up."""
        sums: dict[str, Matrix] = {}
        seen: dict[tuple[str, str], Statement] = {}
        # In a fixed order, so that the order in the file has no effect on the template.
        for matrix, side in sorted(block.matrices, key=lambda m: _rank(m.statement)):
            plane = self._plane(matrix, layer)
            refuse_repeat(self._source, matrix, seen.get((matrix.name, plane)))
            seen[matrix.name, plane] = matrix
            sums[plane] = _added(sums.get(plane, ZERO), self._matrix(matrix, side, layer, plane))
        z = sole_number(self._source, block.current) if block.current else 0
        table = {"A": sums.pop(layer, ZERO), "B": sums.pop(_INPUT, ZERO), "z": z}
        return {**table, "from": dict(sorted(sums.items()))} if sums else table

    def _plane(self, matrix: Statement, layer: str) -> str:
        """The layer that the matrix reads, or the input."""
        is_d = matrix.name == D_MATRIX
        reads_input = self._d_form(matrix)[2] == "u" if is_d else "CONTROL" in matrix.name
        if matrix.origin is None:
            return _INPUT if reads_input else layer
        origin = number(self._source, matrix.origin, "the layer after FROM")
        if not reads_input:
            return layer_name(self._source, matrix, origin, len(self._layout.layers))
        if origin != 1:
            raise self._source.error(
                matrix.line,
                f"{matrix.title} is not supported, since the one input is FROM 1; "
                "to read a layer, write FEEDBACK FROM",
            )
        return _INPUT

    def _d_form(self, matrix: Statement) -> re.Match[str]:
        first = matrix.values[0] if matrix.values else Word("", matrix.line)
        if form := _D_FORM.fullmatch(first.text.lower().replace("y", "x")):
            return form
        raise self._source.error(
            first.line,
            f"{D_MATRIX} must start with x-u# or x-x# for d(v), or with x-u#x-u or x-x#x-x "
            f"for d(v) * v, not {first}",
        )

    def _matrix(self, matrix: Statement, side: int, layer: str, plane: str) -> Matrix:
        if matrix.name == D_MATRIX:
            words = matrix.values[1:]
            call = Call(True, plane != layer, times_argument=bool(self._d_form(matrix)[3]))
            entries = [self._d_entry(word, call, layer) for word in words]
        else:
            words = matrix.values
            entries = [self._entry(word, matrix, layer) for word in words]
        self._check_shape(matrix, words, side)
        rows = (entries[start : start + side] for start in range(0, len(entries), side))
        return tuple(tuple((entry,) for entry in row) for row in rows)

    def _check_shape(self, matrix: Statement, words: list[Word], side: int) -> None:
        rows = Counter(word.line for word in words)
        total = f"NEIGHBORHOOD {side // 2} needs {side**2} ({side}x{side})"
        # Even if the total is right, one entry too many and one too few shift those between them.
        for line, length in rows.items():
            if len(rows) == side and length != side:
                raise self._source.error(
                    line,
                    f"this row of {matrix.title} has {length} entries, of {len(words)} in all, "
                    f"and {total}; give each row {side}",
                )
        if len(words) != side**2:
            raise self._source.error(
                matrix.line,
                f"{matrix.title} has {len(words)} entries, but {total}; mend one or the other",
            )

    def _entry(self, word: Word, matrix: Statement, layer: str) -> Fraction | str:
        if not (matrix.name.startswith("NONLIN") and word.text[0].isalpha()):
            return constant(self._source, word, f"an entry of {matrix.title}")
        with at_line(self._source, word.line):
            if not (call := _CALL.fullmatch(word.text.lower())):
                raise InputError(
                    f"the entry {word} is not supported; write a number, a0 for a function of "
                    "the neighbour, or a- for one of centre minus neighbour"
                )
            return self._functions.name_for(call[1], Call(of_difference=call[2] == "-"), layer)

    def _d_entry(self, word: Word, call: Call, layer: str) -> Fraction | str:
        if word.is_zero:
            return Fraction(0)
        with at_line(self._source, word.line):
            if not word.is_letter:
                raise InputError(
                    f"an entry of {D_MATRIX} must be 0 or a function's letter alone, not {word}"
                )
            return self._functions.name_for(word.text.lower(), call, layer)


def _rank(matrix: Statement) -> tuple[bool, int]:
    return "CONTROL" in matrix.name, MATRICES.index(matrix.name)


def _added(first: Matrix, second: Matrix) -> Matrix:
    """Centre on centre, since each may have its own NEIGHBORHOOD."""
    side = max(len(first), len(second))
    rows = zip(_padded(first, side), _padded(second, side), strict=True)
    return tuple(tuple(a + b for a, b in zip(*pair, strict=True)) for pair in rows)


def _padded(matrix: Matrix, side: int) -> Matrix:
    margin = (side - len(matrix)) // 2
    edge, empty_rows = ((),) * margin, (((),) * side,) * margin
    return (*empty_rows, *(edge + row + edge for row in matrix), *empty_rows)
