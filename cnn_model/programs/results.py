"""The boards that a run of a program gives."""

from dataclasses import dataclass, field

from cnn_model.board import Board


@dataclass(frozen=True, eq=False, kw_only=True)
class ProgramRun(Board):
    """The result, with every named picture as it was at the end.

    `statements` counts the assignments that ran, and `steps` the steps of all their calls. An
    operator takes one.
    """

    pictures: dict[str, Board] = field(repr=False)
    steps: int
    statements: int


@dataclass(frozen=True, eq=False, kw_only=True)
class ProgramFrame(Board):
    """The picture `name`, just after the statement `text`. An input has no `line`."""

    name: str
    line: int | None
    text: str
