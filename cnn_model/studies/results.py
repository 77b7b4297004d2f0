"""What a study found."""

from dataclasses import dataclass, field

from cnn_model.studies.trial import Counts, Size


@dataclass(frozen=True, eq=False, kw_only=True)
class Results:
    """`populations[size, boundary]` has a row for each seed and a column for each generation."""

    name: str
    density: float
    sizes: list[Size]
    boundaries: list[str]
    seeds: range
    populations: dict[tuple[Size, str], Counts] = field(repr=False)
