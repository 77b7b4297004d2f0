"""The words of a `.tem` file outside its comments, and the numbers among them."""

import re
from collections.abc import Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from fractions import Fraction

from cnn_model.errors import InputError
from cnn_model.files.source import Source, blaming
from cnn_model.fixed import bounded, exact

_NUMBER = re.compile(r"[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]+)?")
_ZERO = re.compile(r"[-+]?(0+(\.0*)?|\.0+)([eE][-+]?[0-9]+)?")
# LAYER 2 - free text. A dash before a digit starts a number, which must not vanish.
_LAYER_TITLE = re.compile(r"(?i)(\bLAYER[\s:]+[0-9]+)\s*[-\N{EN DASH}\N{EM DASH}](?![0-9.]).*")


@dataclass(frozen=True)
class Word:
    text: str
    line: int

    def __str__(self) -> str:
        return repr(self.text if len(self.text) <= 30 else f"{self.text[:27]}...")

    @property
    def is_number(self) -> bool:
        return bool(_NUMBER.fullmatch(self.text))

    @property
    def is_zero(self) -> bool:
        return bool(_ZERO.fullmatch(self.text))

    @property
    def is_letter(self) -> bool:
        return bool(re.fullmatch("[A-Za-z]", self.text))


def words_of(text: str) -> Iterator[Word]:
    for line_number, line in enumerate(text.split("\n"), 1):
        code = _LAYER_TITLE.sub(r"\1", line.partition("%")[0].replace("\N{MINUS SIGN}", "-"))
        # An editor may put a line end after the Ctrl-Z with which DOS ended the file.
        yield from (Word(word, line_number) for word in re.findall(r"[^\s:\x1a]+", code))


def number(source: Source, word: Word, what: str) -> Fraction:
    with at_line(source, word.line):
        if not word.is_number:
            raise InputError(f"{what} must be a number such as -0.5, not {word}")
        return exact(word.text, what)


def constant(source: Source, word: Word, what: str) -> Fraction:
    """A number within the range of a weight."""
    value = number(source, word, what)
    with at_line(source, word.line):
        return bounded(value, what)


def at_line(source: Source, line: int) -> AbstractContextManager[None]:
    return blaming(f"{source.name}:{line}")
