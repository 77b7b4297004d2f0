"""What every plot shares. Importing this loads Matplotlib, so import it only to draw."""

from pathlib import Path

from matplotlib.figure import Figure

from cnn_model.errors import InputError
from cnn_model.support.atomic import PathLike, replacing

_FORMATS = ("png", "svg", "pdf")


def new_figure(width: float, height: float) -> Figure:
    """Sizes are in inches."""
    return Figure(figsize=(width, height), dpi=120, layout="constrained")


def plot_format(path: PathLike) -> str:
    """Call this before long work, to refuse a bad name early."""
    suffix = Path(path).suffix.lower().removeprefix(".")
    if suffix not in _FORMATS:
        raise InputError(f"{path}: a plot's name must end in .png, .svg or .pdf")
    return suffix


def literal(text: str) -> str:
    """Escape a user's text, so that Matplotlib does not take it for a formula."""
    return " ".join(text.split()).replace("$", r"\$")


def save_figure(figure: Figure, path: PathLike) -> None:
    with replacing(path) as scratch:
        figure.savefig(scratch, format=plot_format(path))
