"""The functions of a `.tem` file: their points, and which one a letter in a matrix calls."""

from dataclasses import replace
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

from cnn_model.errors import InputError
from cnn_model.files.source import Source
from cnn_model.fixed import decimal_text
from cnn_model.language.functions import Function, Piece, Pieces, Points
from cnn_model.templates.tem.layout import Layout
from cnn_model.templates.tem.statements import Statement
from cnn_model.templates.tem.words import at_line, number

_SHARED = ""  # in place of a layer's name


class Call(NamedTuple):
    """How an entry calls its function. The fields are those of a template's function."""

    of_difference: bool = False
    from_output: bool = False
    times_argument: bool = False


class Functions:
    """A file may call one function in several ways, where a template needs one for each."""

    def __init__(self, source: Source, layout: Layout) -> None:
        self.used: dict[str, Function] = {}
        self._defined: dict[str, dict[str, Function]] = {}  # by letter, then by layer
        for layer, block in {_SHARED: layout.shared, **layout.layers}.items():
            for letter, statement in block.functions.items():
                self._defined.setdefault(letter, {})[layer] = _function(source, statement)

    def name_for(self, letter: str, call: Call, layer: str) -> str:
        home = self._home(letter, layer)
        words = [letter + home if len(self._defined[letter]) > 1 else letter]
        words += [word for word, on in zip(("diff", "own", "times"), call, strict=True) if on]
        name = "_".join(words)
        self.used[name] = replace(self._defined[letter][home], **call._asdict())
        return name

    def _home(self, letter: str, layer: str) -> str:
        """The layer whose definition applies."""
        homes = list(self._defined.get(letter, ()))
        if not homes:
            raise InputError(
                f"the function {letter} is not defined; add a line {letter} KIND N X1 Y1 ..."
            )
        for home in (layer, _SHARED):
            if home in homes:
                return home
        if len(homes) > 1:
            raise InputError(
                f"layers {' and '.join(homes)} each define a function {letter}; "
                f"repeat the one that is meant in layer {layer}"
            )
        return homes[0]


def _function(source: Source, statement: Statement) -> Function:
    what = f"the function {statement.name}"
    numbers = [number(source, word, f"a value of {what}") for word in statement.values]
    with at_line(source, statement.line):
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
