"""Split a `.tem` file into statements: a keyword or a function's name, then its values."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from cnn_model.files.source import Source
from cnn_model.language.keys import suggestion

MATRICES = ("FEEDBACK", "CONTROL", "NONLIN_FEEDBACK", "NONLIN_CONTROL")
KEYWORDS = ("NEIGHBORHOOD", "CURRENT", *MATRICES)

_UNSUPPORTED = {
    "NRLAYERS|LAYER|FROM": "templates with layers",
    r"DELAY\w*": "templates with delays",
    r"(NON)?LIN_D\w*": "D templates",
}


@dataclass(frozen=True)
class Word:
    text: str
    line: int

    def __str__(self) -> str:
        return repr(self.text if len(self.text) <= 30 else f"{self.text[:27]}...")


@dataclass(frozen=True)
class Statement:
    """`name` is a keyword in capitals, or a function's letter in lower case."""

    name: str
    line: int
    values: list[Word] = field(default_factory=list)


def read_statements(source: Source) -> dict[str, Statement]:
    words = list(_words(source.text))
    _refuse_unsupported(words, source)
    statements: dict[str, Statement] = {}
    current = None
    for word in words:
        if name := _statement_name(word):
            if name in statements:
                hint = "" if name in KEYWORDS else f", or in a matrix write {name}0 or {name}-"
                raise source.error(
                    word.line,
                    f"{name} was given on line {statements[name].line} already; keep one{hint}",
                )
            current = statements[name] = Statement(name, word.line)
        elif current is None or re.fullmatch(r"[A-Za-z_]{3,}", word.text):
            mend = suggestion(word.text, KEYWORDS) or "; start a comment with %"
            raise source.error(word.line, f"{word} is no keyword of a .tem file{mend}")
        else:
            current.values.append(word)
    return statements


def _words(text: str) -> Iterator[Word]:
    for number, line in enumerate(text.split("\n"), 1):
        code = line.partition("%")[0].replace("\N{MINUS SIGN}", "-")
        # An editor may put a line end after the Ctrl-Z with which DOS ended the file.
        yield from (Word(word, number) for word in re.findall(r"[^\s:\x1a]+", code))


def _statement_name(word: Word) -> str | None:
    if re.fullmatch("[A-Za-z]", word.text):
        return word.text.lower()
    keyword = word.text.upper().replace("NEIGHBOUR", "NEIGHBOR")
    return keyword if keyword in KEYWORDS else None


def _refuse_unsupported(words: list[Word], source: Source) -> None:
    """Check this first: such files have another grammar, so other errors would mislead."""
    for word in words:
        for pattern, kind in _UNSUPPORTED.items():
            if re.fullmatch(pattern, word.text.upper()):
                raise source.error(
                    word.line,
                    f"{kind} ({word}) are not supported; dtcnn reads one layer of A, B and z",
                )
