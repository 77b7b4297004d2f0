"""A study as a figure, with a row of panels for each size."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from cnn_model.studies import statistics
from cnn_model.studies.results import Results
from cnn_model.studies.statistics import CONFIDENCE, PERIOD, Estimate
from cnn_model.studies.trial import Size, size_text
from cnn_model.support.atomic import PathLike
from cnn_model.support.plots import literal, new_figure, save_figure


def plot_study(study: Results, path: PathLike) -> None:
    save_figure(study_figure(study), path)


def study_figure(study: Results) -> Figure:
    runs, panels = len(study.seeds), [_density]
    boards = f"seed {study.seeds[0]}"
    if runs > 1:
        panels += [_difference, _settling] if len(study.boundaries) > 1 else [_settling]
        boards = f"mean of {runs:,} boards with {CONFIDENCE:.0%} confidence bands"
    figure = new_figure(max(4 * len(panels), 8), 0.4 + 3.2 * len(study.sizes))
    figure.suptitle(f"{literal(study.name)} from density {study.density:g}, {boards}")
    rows = figure.subplots(len(study.sizes), len(panels), squeeze=False, sharex=True)
    for size, row in zip(study.sizes, rows, strict=True):
        for panel, axes in zip(panels, row, strict=True):
            panel(axes, study, size)
            axes.grid(alpha=0.25)
            axes.margins(x=0)
            axes.xaxis.set_major_locator(MaxNLocator(5, integer=True, steps=[1, 2, 5, 10]))
    for axes in rows[-1]:
        axes.set_xlabel("generation")
    return figure


def _density(axes: Axes, study: Results, size: Size) -> None:
    for number, boundary in enumerate(study.boundaries):
        _curve(axes, statistics.density(study, size, boundary), number, boundary)
    axes.set(title=f"{size_text(size)}: density", ylabel="share of cells alive", ylim=(0, None))
    axes.legend(title="boundary", loc="upper right")


def _difference(axes: Axes, study: Results, size: Size) -> None:
    axes.axhline(0, color="C0", linewidth=1)
    for number, boundary in enumerate(study.boundaries[1:], 1):
        _curve(axes, statistics.paired_difference(study, size, boundary), number, boundary)
    axes.set(title="paired difference", ylabel=f"density less that with {study.boundaries[0]}")


def _settling(axes: Axes, study: Results, size: Size) -> None:
    """The share of all runs that have settled, up to the last time that the runs can show."""
    for number, boundary in enumerate(study.boundaries):
        runs = study.populations[size, boundary]
        generations = np.arange(statistics.last_settling_time(runs) + 1)
        settled = np.searchsorted(np.sort(statistics.settling_times(runs)), generations, "right")
        axes.step(generations, settled / len(runs), where="post", color=f"C{number}")
    axes.set(title="time to settle", ylabel=f"runs repeating every {PERIOD}", ylim=(-0.02, 1.02))
    axes.yaxis.set_major_formatter(PercentFormatter(1))


def _curve(axes: Axes, curve: Estimate, number: int, label: str) -> None:
    generations, colour = np.arange(len(curve.mean)), f"C{number}"
    marker = "o" if len(generations) == 1 else ""
    axes.plot(generations, curve.mean, color=colour, label=label, linewidth=1.2, marker=marker)
    if curve.margin is not None:
        low, high = curve.mean - curve.margin, curve.mean + curve.margin
        axes.fill_between(generations, low, high, color=colour, alpha=0.25, linewidth=0)
