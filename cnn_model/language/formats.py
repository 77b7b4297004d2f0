"""Which version of the file format a template needs.

What uses nothing of format 2 must look as it always has: in its file, and in its `repr`, by which
a study finds its stored runs.
"""

from dataclasses import MISSING, Field, fields
from typing import Any

LATEST_FORMAT = 2
SINCE_2 = {"format": 2}  # the metadata of a field that format 1 lacks


def uses_format_2(instance: Any) -> bool:
    return any(field.metadata == SINCE_2 for field in _stated_fields(instance))


def stable_repr(instance: Any) -> str:
    shown = (f"{each.name}={getattr(instance, each.name)!r}" for each in _stated_fields(instance))
    return f"{type(instance).__name__}({', '.join(shown)})"


def _stated_fields(instance: Any) -> list[Field[Any]]:
    """All those of format 1, and the others where they differ from their defaults."""

    def default(field: Field[Any]) -> object:
        return field.default if field.default_factory is MISSING else field.default_factory()

    return [
        field
        for field in fields(instance)
        if field.metadata != SINCE_2 or getattr(instance, field.name) != default(field)
    ]
