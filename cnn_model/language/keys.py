"""A template's keys, and errors that say which of them is at fault."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from difflib import get_close_matches
from typing import Any

from cnn_model.errors import InputError

KeyPath = tuple[str | int, ...]  # keys and list indices, from the top of the document down

TEMPLATE_KEYS = (
    "format",
    "name",
    "description",
    "A",
    "B",
    "z",
    "input",
    "initial",
    "boundary",
    "output",
    "time_step",
    "steps_per_generation",
    "steps",
    "rule",
    "functions",
    "bias_map",
    "mask",
    "signal_frac",
    "weight_frac",
    "layers",
    "result",
)


class FieldError(InputError):
    """A bad field of a template. `where` lets the reader of a file point at the line."""

    def __init__(self, where: KeyPath, message: str) -> None:
        super().__init__(message)
        self.where = where

    def __reduce__(self) -> tuple[type, tuple[KeyPath, str]]:
        return type(self), (self.where, str(self))  # so that a worker process can raise it


@contextmanager
def blame(*where: str | int) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise FieldError(where, str(error)) from None


def check_keys(table: Mapping[str, Any], where: KeyPath, known: Sequence[str]) -> None:
    for key in table:
        if key not in known:
            refuse_if_top_level((*where, key))
            mend = suggestion(str(key), known) or f"; the keys here are {', '.join(known)}"
            raise FieldError((*where, key), f"unknown key {key!r}{mend}")


def refuse_if_top_level(where: KeyPath) -> None:
    """TOML gives every key below a [heading] to that table, which surprises people."""
    if where[-1] in TEMPLATE_KEYS:
        table = "layer" if where[0] == "layers" else "function"
        raise FieldError(
            where,
            f"{where[-1]!r} is a key of the template, but here it falls inside a {table}; "
            f"move it above the first [{table}s.NAME]",
        )


def suggestion(word: str, known: Sequence[str]) -> str:
    """The tail of a message about an unknown word."""
    by_folded = {name.casefold(): name for name in known}
    close = get_close_matches(word.casefold(), by_folded, n=1)
    return f"; did you mean {by_folded[close[0]]!r}?" if close else ""
