"""The kinds of value that a template's keys take, each with its check."""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from typing import Any, TypeVar

from cnn_model.errors import InputError
from cnn_model.fixed import bounded, decimal_text, exact
from cnn_model.language.functions import Function
from cnn_model.language.keys import suggestion

Entry = tuple[Fraction | str, ...]  # weights and functions' names, which add up
Matrix = tuple[tuple[Entry, ...], ...]
Boundary = Fraction | str  # a constant, "wrap" or "zero-flux"
Start = Fraction | str  # a constant, "input" or "second"

ZERO: Matrix = (((),),)
MAX_SIDE = 7
OUTPUTS = ("saturate", "sign")

_Part = TypeVar("_Part")


def parts_of(matrix: Sequence[Sequence[Sequence[_Part]]]) -> Iterator[tuple[int, int, _Part]]:
    """Each weight or function, as (down, right, part)."""
    radius = len(matrix) // 2
    for i, row in enumerate(matrix):
        for j, entry in enumerate(row):
            for part in entry:
                yield i - radius, j - radius, part


def parse_matrix(rows: Any, key: str, functions: Mapping[str, Function]) -> Matrix:
    rows = _listed(rows)
    if not isinstance(rows, list) or not all(isinstance(_listed(row), list) for row in rows):
        raise InputError(f"{key} must be a list of rows, such as [[0, 1, 0], [1, 2, 1], [0, 1, 0]]")
    if len(rows) % 2 == 0 or len(rows) > MAX_SIDE:
        raise InputError(f"{key} must have 1, 3, 5 or 7 rows, not {len(rows)}")
    for number, row in enumerate(rows, 1):
        if len(row) != len(rows):
            raise InputError(
                f"{key} must be square, but row {number} of {len(rows)} has {len(row)} entries"
            )
    return tuple(
        tuple(_entry(entry, f"{key}[{i}][{j}]", functions) for j, entry in enumerate(_listed(row)))
        for i, row in enumerate(rows)
    )


def _listed(value: Any) -> Any:
    """A tuple or an array as a list, and anything else as it is."""
    value = value.tolist() if hasattr(value, "tolist") else value
    return list(value) if isinstance(value, tuple) else value


def _entry(entry: object, what: str, functions: Mapping[str, Function]) -> Entry:
    parts = entry if isinstance(entry, list | tuple) else [entry]
    for name in parts:
        if isinstance(name, str) and name not in functions:
            raise InputError(
                f"{what} names the function {name!r}, which is not defined"
                f"{suggestion(name, list(functions))}"
            )
    checked = (part if isinstance(part, str) else bounded(part, what) for part in parts)
    return tuple(part for part in checked if part != 0)


def parse_output(name: object, key: str, functions: Mapping[str, Function]) -> str:
    name = one_of(name, key, (*OUTPUTS, *functions))
    if name in functions:
        if name in OUTPUTS:
            raise InputError(f"the output {name!r} is built in: give the function another name")
        if functions[name].of_difference:
            raise InputError(
                f"the output function {name!r} takes x, so it cannot be of a difference"
            )
        if functions[name].times_argument:
            raise InputError(
                f"the output function {name!r} cannot have times_argument; give the product's "
                "own points"
            )
        for breakpoint_ in functions[name].breakpoints:
            bounded(breakpoint_, f"each breakpoint of the output function {name!r}")
    return name


def parse_start(value: object, key: str) -> Start:
    return _word_or_signal(value, key, ("input", "second"))


def parse_boundary(value: object) -> Boundary:
    boundary = _word_or_signal(value, "boundary", ("dead", "wrap", "zero-flux"))
    return Fraction(-1) if boundary == "dead" else boundary


def boundary_text(boundary: Boundary) -> str:
    """The inverse of `parse_boundary`."""
    if isinstance(boundary, str):
        return boundary
    return "dead" if boundary == -1 else decimal_text(boundary)


def parse_time_step(value: object, key: str) -> Fraction:
    h = exact(value, key)
    if h not in {Fraction(1, 1 << k) for k in range(9)}:
        raise InputError(
            f"the time step must be 1, 0.5, 0.25, ... down to 2^-8, not {decimal_text(h)}"
        )
    return h


def parse_map_weight(value: Any, key: str) -> Fraction:
    if isinstance(value, bool) or _is_picture(value):
        raise InputError(f"{key} is the map's weight, such as 1; the map itself is given to a run")
    return bounded(value, key)


def parse_switch(value: Any, key: str) -> bool:
    if _is_picture(value):
        raise InputError(f"{key} must be true or false; the picture itself is given to a run")
    if not isinstance(value, bool):
        raise InputError(f"{key} must be true or false, not {value!r}")
    return value


def _is_picture(value: object) -> bool:
    return hasattr(value, "__array__") and getattr(value, "ndim", 2) > 0


def parse_text(value: object, key: str) -> str:
    if not isinstance(value, str):
        raise InputError(f"{key} must be text in quotes, not {value}")
    return value


def one_of(value: object, key: str, words: Sequence[str]) -> str:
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
