"""What a study found."""

from dataclasses import dataclass, field
from pathlib import Path

from cnn_model.arguments import as_path
from cnn_model.studies.trial import Counts, Size
from cnn_model.support.atomic import PathLike


@dataclass(frozen=True, eq=False, kw_only=True)
class Study:
    """`populations[size, boundary]` has a row for each seed and a column for each generation."""

    name: str
    density: float
    sizes: list[Size]
    boundaries: list[str]
    seeds: range
    populations: dict[tuple[Size, str], Counts] = field(repr=False)

    def write(self, folder: PathLike) -> list[Path]:
        """Write the table and the plot, and give their paths."""
        from cnn_model.studies.plot import plot_study
        from cnn_model.studies.table import write_table

        folder = as_path(folder, "the folder")
        table, plot = folder / "populations.csv", folder / "density.png"
        write_table(self, table)
        plot_study(self, plot)
        return [table, plot]
