"""A template: the network's mathematics in exact numbers, before any word length is chosen."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

from cnn_model.errors import InputError
from cnn_model.fixed import bounded, decimal_text, exact, whole
from cnn_model.language.function_tables import functions_from
from cnn_model.language.functions import Function
from cnn_model.language.keys import blame, suggestion
from cnn_model.language.rule import Rule

Entry = tuple[Fraction | str, ...]  # weights and functions' names, which add up
Matrix = tuple[tuple[Entry, ...], ...]
Boundary = Fraction | str  # a constant, "wrap" or "zero-flux"

MAX_SIDE = 7
OUTPUTS = ("saturate", "sign")


@dataclass(frozen=True, kw_only=True)
class Template:
    """The fields are the keys of a template file, and take the same values."""

    name: str = "template"
    description: str = ""
    A: Matrix = (((),),)
    B: Matrix = (((),),)
    z: Fraction = Fraction(0)
    input: str = "grey"
    initial: Fraction | str = "input"
    boundary: Boundary = Fraction(-1)
    output: str = "saturate"
    time_step: Fraction = Fraction(1)
    steps_per_generation: int = 1
    steps: int | None = None
    rule: str | None = None
    functions: Mapping[str, Function] = field(default_factory=dict, hash=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "functions", functions_from(self.functions))
        checks: dict[str, Callable[[Any, str], object]] = {
            "name": _text,
            "description": _text,
            "A": self._matrix,
            "B": self._matrix,
            "z": bounded,
            "input": lambda value, key: _one_of(value, key, ("binary", "grey")),
            "initial": lambda value, key: _word_or_signal(value, key, ("input", "second")),
            "boundary": lambda value, _: parse_boundary(value),
            "output": self._output,
            "time_step": _time_step,
            "steps_per_generation": lambda value, key: whole(value, key, 1),
            "steps": lambda value, key: None if value is None else whole(value, key, 0),
            "rule": lambda value, key: None if value is None else _rule(value, key),
        }
        for key, check in checks.items():
            with blame(key):
                object.__setattr__(self, key, check(getattr(self, key), key))

    def entries(self) -> Iterator[tuple[str, int, int, Fraction | str]]:
        """Each weight or function as (plane, down, right, entry). A reads "y", and B reads "u"."""
        for plane, matrix in (("y", self.A), ("u", self.B)):
            radius = len(matrix) // 2
            for i, row in enumerate(matrix):
                for j, entry in enumerate(row):
                    for part in entry:
                        yield plane, i - radius, j - radius, part

    def _matrix(self, rows: Any, key: str) -> Matrix:
        rows = rows.tolist() if hasattr(rows, "tolist") else rows
        if not isinstance(rows, list | tuple) or not all(isinstance(r, list | tuple) for r in rows):
            raise InputError(
                f"{key} must be a list of rows, such as [[0, 1, 0], [1, 2, 1], [0, 1, 0]]"
            )
        if len(rows) % 2 == 0 or len(rows) > MAX_SIDE:
            raise InputError(f"{key} must have 1, 3, 5 or 7 rows, not {len(rows)}")
        for number, row in enumerate(rows, 1):
            if len(row) != len(rows):
                raise InputError(
                    f"{key} must be square, but row {number} of {len(rows)} has {len(row)} entries"
                )
        return tuple(
            tuple(self._entry(entry, f"{key}[{i}][{j}]") for j, entry in enumerate(row))
            for i, row in enumerate(rows)
        )

    def _entry(self, entry: object, what: str) -> Entry:
        parts = entry if isinstance(entry, list | tuple) else [entry]
        checked = [self._name(p, what) if isinstance(p, str) else bounded(p, what) for p in parts]
        return tuple(part for part in checked if part != 0)

    def _name(self, name: str, what: str) -> str:
        if name not in self.functions:
            raise InputError(
                f"{what} names the function {name!r}, which is not defined"
                f"{suggestion(name, list(self.functions))}"
            )
        return name

    def _output(self, name: object, key: str) -> str:
        name = _one_of(name, key, (*OUTPUTS, *self.functions))
        if name in self.functions:
            if name in OUTPUTS:
                raise InputError(f"the output {name!r} is built in: give the function another name")
            if self.functions[name].of_difference:
                raise InputError(
                    f"the output function {name!r} takes x, so it cannot be of a difference"
                )
            for breakpoint_ in self.functions[name].breakpoints:
                bounded(breakpoint_, f"each breakpoint of the output function {name!r}")
        return name


def parse_boundary(value: object) -> Boundary:
    boundary = _word_or_signal(value, "boundary", ("dead", "wrap", "zero-flux"))
    return Fraction(-1) if boundary == "dead" else boundary


def boundary_text(boundary: Boundary) -> str:
    """The inverse of `parse_boundary`."""
    if isinstance(boundary, str):
        return boundary
    return "dead" if boundary == -1 else decimal_text(boundary)


def _text(value: object, key: str) -> str:
    if not isinstance(value, str):
        raise InputError(f"{key} must be text in quotes, not {value}")
    return value


def _rule(value: object, key: str) -> str:
    return str(Rule.parse(_text(value, key)))


def _one_of(value: object, key: str, words: Sequence[str]) -> str:
    if not isinstance(value, str) or value not in words:
        choices = ", ".join(map(repr, words))
        raise InputError(
            f"{key} must be one of {choices}, not {value!r}{suggestion(str(value), words)}"
        )
    return value


def _word_or_signal(value: object, key: str, words: Sequence[str]) -> Fraction | str:
    if isinstance(value, str) and value in words:
        return value
    try:
        number = exact(value, key)
    except InputError:
        choices = ", ".join(map(repr, words))
        raise InputError(
            f"{key} must be {choices} or a number, not {value!r}{suggestion(str(value), words)}"
        ) from None
    return bounded(number, key, 1)


def _time_step(value: object, key: str) -> Fraction:
    h = exact(value, key)
    if h not in {Fraction(1, 1 << k) for k in range(9)}:
        raise InputError(
            f"the time step must be 1, 0.5, 0.25, ... down to 2^-8, not {decimal_text(h)}"
        )
    return h
