"""Checks on what callers hand to the file functions."""

import os
import reprlib
from contextlib import suppress
from typing import Any

from cnn_model.errors import InputError


def file_name(path: Any) -> str:
    try:
        name = os.fsdecode(path)
    except TypeError:
        raise InputError(f"the path must be a str or a Path, not {type(path).__name__}") from None
    if "\0" in name:
        raise InputError(f"a path cannot hold a NUL character, as {reprlib.repr(name)} does")
    return name


def pair(numbers: Any, what: str, meaning: str) -> tuple[Any, Any] | None:
    """Two items or None. Their values are checked where they are used."""
    if numbers is None:
        return None
    if not isinstance(numbers, str | bytes | set | dict):  # iterable, but not ordered pairs
        with suppress(TypeError, ValueError):
            first, second = numbers
            return first, second
    raise InputError(f"{what} must be two whole numbers, {meaning}, not {reprlib.repr(numbers)}")
