"""A study's results, with the means to write them."""

from pathlib import Path

from cnn_model.arguments import as_path
from cnn_model.studies.results import Results
from cnn_model.studies.table import write_table
from cnn_model.support.atomic import PathLike


class Study(Results):
    """`populations[size, boundary]` has a row for each seed and a column for each generation."""

    def write(self, folder: PathLike) -> list[Path]:
        """Write the table and the plot, and give their paths."""
        from cnn_model.studies.plot import plot_study  # Matplotlib is slow to load

        folder = as_path(folder, "the folder")
        table, plot = folder / "populations.csv", folder / "density.png"
        write_table(self, table)
        plot_study(self, plot)
        return [table, plot]
