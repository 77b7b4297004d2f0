"""Plot a template's functions, exact and quantised. Importing this loads Matplotlib."""

import math
import warnings
from fractions import Fraction
from itertools import pairwise

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from cnn_model.arithmetic.unquantised import exact_value
from cnn_model.errors import InputError
from cnn_model.fixed import Format
from cnn_model.language.template import Template
from cnn_model.support.atomic import PathLike
from cnn_model.support.plots import literal, new_figure, save_figure
from cnn_model.templates.quantised_functions import QuantisedFunction, quantised_functions

_EXACT, _QUANTISED = "sandybrown", "navy"
_COLUMNS = 3
# Where a curved stretch is drawn from: just inside its ends, and between them.
_SHARES = [Fraction(1, 10**9), *(Fraction(n, 16) for n in range(1, 16)), 1 - Fraction(1, 10**9)]
_MOST_PANELS = 30
_MOST_DOTS = 1025  # a panel has fewer pixels across


def plot_functions(path: PathLike, template: Template, format: Format) -> None:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # a name shows a box instead
        save_figure(function_figure(template, format), path)


def function_figure(template: Template, format: Format) -> Figure:
    uses = quantised_functions(template, format)
    if not uses:
        raise InputError(f"{template.name!r} has only weights, and no functions to plot")
    if len(uses) > _MOST_PANELS:
        raise InputError(f"a plot holds {_MOST_PANELS} functions, not {len(uses)}")
    rows, columns = math.ceil(len(uses) / _COLUMNS), min(len(uses), _COLUMNS)
    figure = new_figure(0.8 + 4.5 * columns, 0.8 + 3.2 * rows)
    figure.suptitle(literal(template.name[:60]))
    for number, use in enumerate(uses, 1):
        axes = figure.add_subplot(rows, columns, number)
        title = use.name[:30] + (" (the output, then clipped)" if use.is_output else "")
        axes.set(title=literal(title), xlabel=use.argument, ylabel="value")
        axes.locator_params(axis="x", nbins=6)
        axes.grid(alpha=0.3)
        _draw_exact(axes, use)
        _draw_quantised(axes, use)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=2)
    return figure


def _draw_exact(axes: Axes, use: QuantisedFunction) -> None:
    """Discs mark the corners, since a piece may be a single point."""
    corners = [(float(x), float(exact_value(use.function, x))) for x in use.corners]
    line = corners
    if use.function.times_argument or use.is_flat:
        line = [point for low, high in pairwise(use.corners) for point in _stretch(use, low, high)]
    axes.plot(*np.transpose(line), color=_EXACT, linewidth=5, solid_capstyle="butt", label="exact")
    axes.plot(*np.transpose(corners), "o", color=_EXACT, markersize=9)


def _stretch(use: QuantisedFunction, low: Fraction, high: Fraction) -> list[tuple[float, float]]:
    """The curve between two corners, and then a gap, as a jump may follow."""
    if use.is_flat:
        y = float(exact_value(use.function, (low + high) / 2))
        return [(float(low), y), (float(high), y), (math.nan, math.nan)]
    inside = (low + (high - low) * share for share in _SHARES)
    return [
        *((float(x), float(exact_value(use.function, x))) for x in inside),
        (math.nan, math.nan),
    ]


def _draw_quantised(axes: Axes, use: QuantisedFunction) -> None:
    last = use.reach * use.format.one
    spread = np.linspace(-last, last, _MOST_DOTS).round().astype(np.int64)
    arguments = np.union1d(spread, use.arguments_near_corners())
    axes.plot(
        arguments / use.format.one,
        use.codes(arguments) / (1 << use.result_frac),
        ".",
        color=_QUANTISED,
        markersize=3 if len(arguments) > 100 else 7,
        label=f"quantised at {use.format}",
    )
