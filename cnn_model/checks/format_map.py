"""Shows which word lengths work."""

from collections.abc import Sequence

from cnn_model.checks.verdict import Verdict, grid_text
from cnn_model.fixed import SIGNAL_FRACS, WEIGHT_FRACS
from cnn_model.support.atomic import PathLike


def cheapest(verdicts: Sequence[Verdict]) -> Verdict | None:
    """The fewest bits in all, and then the fewest in the signals, since every cell stores those."""
    working = (verdict for verdict in verdicts if verdict.ok)
    return min(working, key=lambda v: (v.signal_frac + v.weight_frac, v.signal_frac), default=None)


def map_text(verdicts: Sequence[Verdict]) -> str:
    marks = [["ok" if ok else "." for ok in row] for row in _works(verdicts)]
    rows = [[str(frac), *row] for frac, row in zip(SIGNAL_FRACS, marks, strict=True)]
    return grid_text([["F\\C", *map(str, WEIGHT_FRACS)], *rows])


def plot_map(verdicts: Sequence[Verdict], name: str, path: PathLike) -> None:
    from matplotlib.colors import ListedColormap
    from matplotlib.patches import Patch

    from cnn_model.support.plots import literal, new_figure, save_figure

    figure, colours = new_figure(6.4, 5.4), {"fails": "#e3e3e3", "works": "#2a7ab0"}
    axes = figure.subplots()
    shades = ListedColormap(list(colours.values()))
    axes.pcolormesh(
        WEIGHT_FRACS,
        SIGNAL_FRACS,
        _works(verdicts),
        cmap=shades,
        vmin=0,
        vmax=1,
        edgecolors="white",
    )
    key: list[object] = [Patch(color=colour, label=label) for label, colour in colours.items()]
    if best := cheapest(verdicts):
        label = f"cheapest: F = {best.signal_frac}, C = {best.weight_frac}"
        key += axes.plot(
            best.weight_frac, best.signal_frac, "*", color="orange", ms=14, label=label
        )
    axes.set(xticks=WEIGHT_FRACS, xlabel="C, fraction bits of constants")
    axes.set(yticks=SIGNAL_FRACS, ylabel="F, fraction bits of signals")
    axes.set(title=f"Word lengths for {literal(name)}", aspect="equal")
    figure.legend(handles=key, loc="outside lower center", ncols=3, frameon=False)
    save_figure(figure, path)


def _works(verdicts: Sequence[Verdict]) -> list[list[bool]]:
    ok = {(verdict.signal_frac, verdict.weight_frac): verdict.ok for verdict in verdicts}
    return [[ok[f, c] for c in WEIGHT_FRACS] for f in SIGNAL_FRACS]
