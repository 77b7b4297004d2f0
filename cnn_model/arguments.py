"""Checks on what a program passes in, so that a wrong type is refused by name."""

import numbers
import os
import reprlib
from collections.abc import Collection, Iterable
from decimal import Decimal
from pathlib import Path
from typing import Any

from cnn_model.errors import InputError

_SOURCES = {
    "Template": "load_template(name)",
    "Network": "Network(load_template(name))",
    "Design": "Array(network, width=W, height=H)",
}


def wrong(value: object, what: str, wanted: str) -> InputError:
    plain = isinstance(value, str | bytes | numbers.Number | list | tuple | None)
    shown = reprlib.repr(value) if plain else f"of type {type(value).__name__}"
    return InputError(f"{what} must be {wanted}, but it is {shown}")


def check_instance(value: object, kind: type) -> None:
    """For a Template, a Network or a Design, which are easily given for one another."""
    if not isinstance(value, kind):
        name = kind.__name__
        if type(value).__name__ == "Program":  # which this layer cannot import
            raise InputError(
                f"a {name} is needed, but this is a Program, which runs as it is: "
                "program.run(board). load_program(name, signal_frac=F) changes its settings"
            )
        raise wrong(value, f"the {name.lower()}", f"a {name}, such as {_SOURCES[name]}")


def check_choice(value: object, what: str, choices: Collection[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{what} must be one of {', '.join(choices)}, not {value!r}")


def check_callback(value: object, what: str) -> None:
    if value is not None and not callable(value):
        raise wrong(value, what, "a function")


def as_path(value: object, what: str) -> Path:
    text = os.fspath(value) if isinstance(value, os.PathLike) else value
    if not isinstance(text, str) or "\0" in text:
        raise wrong(value, what, "a path")
    return Path(text)


def as_real(value: object, what: str) -> float:
    if not isinstance(value, numbers.Real | Decimal):
        raise wrong(value, what, "a number")
    return float(value)


def as_list(value: object, what: str, wanted: str) -> list[Any]:
    """Text is refused, as its letters are never what was meant."""
    if isinstance(value, str | bytes) or not isinstance(value, Iterable):
        raise wrong(value, what, wanted)
    return list(value)


def as_size(value: object, what: str) -> tuple[Any, Any]:
    sides = as_list(value, what, "(width, height)")
    if len(sides) != 2:
        raise wrong(value, what, "(width, height)")
    return sides[0], sides[1]
