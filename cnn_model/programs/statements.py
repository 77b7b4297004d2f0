"""A program after parsing: calls of templates, and loops around them.

Logic, comparisons and copies are calls too, of templates that read no neighbour. An expression
becomes several calls, with temporary pictures between them.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from cnn_model.language.template import Template

RESULT = "result"
TEMPORARY = "#"  # starts the name of a picture that the text does not name

Operand = str | Fraction  # a picture's name, or a value that is everywhere


class Statement(NamedTuple):
    """An assignment, or the head of a loop, as the text has it."""

    number: int  # from 1, in the order of the text
    line: int  # in the program's text, from 1
    text: str


class Comparison(NamedTuple):
    above: bool
    level: Fraction


@dataclass(frozen=True, eq=False, kw_only=True)
class Call:
    """`target` becomes the result of a run of the template. `arguments` go by `Pictures`' names."""

    statement: Statement
    name: str  # of the template, or of the operation
    target: str
    template: Template
    arguments: Mapping[str, Operand]
    steps: int | None  # None to run until it settles
    turn: int | str = 0  # quarter turns, or the loop variable that gives them
    comparison: Comparison | None = None  # what the template stands for, if it is one
    parameter: str | None = None  # the one that gave its bias, or the comparison's level

    @property
    def pictures_read(self) -> list[str]:
        return [operand for operand in self.arguments.values() if isinstance(operand, str)]

    def turns(self, variables: Mapping[str, int]) -> int:
        return (variables[self.turn] if isinstance(self.turn, str) else self.turn) % 4


@dataclass(frozen=True, eq=False, kw_only=True)
class For:
    statement: Statement
    variable: str
    count: int
    body: "Block"


@dataclass(frozen=True, eq=False, kw_only=True)
class While:
    """`test` is "changing", which follows the body, or "any", which comes before it."""

    statement: Statement
    test: str
    picture: str
    body: "Block"


Block = tuple[Call | For | While, ...]


def walk(block: Block) -> Iterator[Call | For | While]:
    """Everything once, in the order of the text."""
    for item in block:
        yield item
        if not isinstance(item, Call):
            yield from walk(item.body)


def calls_in(block: Block) -> list[Call]:
    return [item for item in walk(block) if isinstance(item, Call)]
