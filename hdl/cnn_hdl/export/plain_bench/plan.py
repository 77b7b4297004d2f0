"""What one architecture puts into a bench."""

from dataclasses import dataclass, field
from importlib.resources import files

from cnn_model.fixed import Codes


@dataclass(frozen=True)
class DataFile:
    """The last axis of `fields` makes one line, lowest field first."""

    meaning: str
    fields: Codes
    bits: int  # in a field: 8 or 16


@dataclass(frozen=True)
class Plan:
    tasks: list[str]  # Verilog
    numbers: dict[str, int]
    stimulus: DataFile
    expected: DataFile
    first_calls: list[str] = field(default_factory=list)
    calls: list[str] = field(default_factory=list)  # after the pictures have been checked
    skipped: list[str] = field(default_factory=list)


def tasks_in(name: str) -> str:
    return (files(__package__) / f"{name}.vh").read_text(encoding="utf-8").strip()
