"""Split a `.tem` file into statements: a keyword or a function's name, then its values."""

import re
from dataclasses import dataclass, field
from fractions import Fraction

from cnn_model.files.source import Source
from cnn_model.language.keys import suggestion
from cnn_model.templates.tem.words import Word, constant, words_of

D_MATRIX = "NONLIN_D"
MATRICES = ("FEEDBACK", "CONTROL", "NONLIN_FEEDBACK", "NONLIN_CONTROL", D_MATRIX)
KEYWORDS = ("NRLAYERS", "LAYER", "NEIGHBORHOOD", "CURRENT", *MATRICES)


@dataclass
class Statement:
    """`name` is a keyword in capitals, or a function's letter in lower case.

    `origin` is the word after a matrix's FROM.
    """

    name: str
    line: int
    values: list[Word] = field(default_factory=list)
    origin: Word | None = None

    @property
    def title(self) -> str:
        return f"{self.name} FROM {self.origin.text}" if self.origin else self.name


def read_statements(source: Source) -> list[Statement]:
    words = list(words_of(source.text))
    _refuse_unsupported(words, source)
    statements: list[Statement] = []
    numbered = enumerate(words, 1)
    for after, word in numbered:
        current, following = statements[-1] if statements else None, words[after : after + 2]
        if current and current.name == D_MATRIX and _is_d_entry(word, following):
            current.values.append(word)
        elif name := _statement_name(word):
            statements.append(Statement(name, word.line))
        elif word.text.upper() == "FROM":
            if not current or current.name not in MATRICES or current.values or current.origin:
                raise source.error(
                    word.line, "FROM must follow a matrix's keyword: FEEDBACK FROM 1"
                )
            if not following or following[0].line != word.line:
                raise source.error(word.line, "FROM needs a layer's number on its line")
            _, current.origin = next(numbered)
        elif current is None or re.fullmatch(r"[A-Za-z_]{3,}", word.text):
            mend = suggestion(word.text, KEYWORDS) or "; start a comment with %"
            raise source.error(word.line, f"{word} is no keyword of a .tem file{mend}")
        else:
            current.values.append(word)
    return statements


def sole_number(source: Source, statement: Statement) -> Fraction:
    numbers = [constant(source, word, statement.name) for word in statement.values]
    if len(numbers) != 1:
        raise source.error(
            statement.line, f"{statement.name} takes one number, but has {len(numbers)}"
        )
    return numbers[0]


def _statement_name(word: Word) -> str | None:
    if word.is_letter:
        return word.text.lower()
    keyword = word.text.upper().replace("NEIGHBOUR", "NEIGHBOR")
    return keyword if keyword in KEYWORDS else None


def _is_d_entry(word: Word, following: list[Word]) -> bool:
    """In a D matrix a lone letter is an entry, unless KIND N follows and starts its function.

    The matrix's only number is 0, which N never is, so a short matrix cannot swallow a function.
    """
    numbers = [each for each in following if each.is_number]
    return word.is_letter and (len(numbers) < 2 or numbers[1].is_zero)


def _refuse_unsupported(words: list[Word], source: Source) -> None:
    """Check this first: such files have another grammar, so other errors would mislead."""
    for word, following in zip(words, [*words[1:], None], strict=False):
        keyword = word.text.upper()
        if re.fullmatch(r"(NONLIN_)?DELAY\w*", keyword):
            raise source.error(
                word.line,
                f"templates with delays ({word}) are not supported; for a delay of one step, add "
                "a LAYER that copies the delayed one, and take the FEEDBACK FROM that",
            )
        if keyword in ("LABEL", "TEMPLATE", "LOOP") and following and following.is_number:
            raise source.error(
                word.line,
                f"scripts ({word}) are not supported; save each template as a file of its own, "
                "and join them in a program, or give the -o FILE of one `dtcnn run` to the next",
            )
