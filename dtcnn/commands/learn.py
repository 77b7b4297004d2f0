import os
import textwrap
from dataclasses import fields
from pathlib import Path

import click

import cnn_model
from cnn_model import InputError, Learned, read_board, save_template
from cnn_model.files.writing import check_place
from cnn_model.learning.fit import Conflict
from cnn_model.learning.result import Score
from cnn_model.learning.weights import Floats
from cnn_model.templates.toml_writer import template_toml
from dtcnn import options
from dtcnn.console import counted, print_json, progress_bar

_NOT_IN_JSON = ("template", "inputs", "targets", "results")
_MOST_COLUMNS = 90


@click.command()
@click.argument("pictures", metavar="INPUT TARGET [INPUT TARGET ...]", nargs=-1, required=True)
@click.option(
    "-o", "--output", metavar="FILE", help="Write the template as .toml.  [default: print it]"
)
@click.option(
    "--radius", metavar="R", default=1, show_default=True, help="Of the matrices: 1 to 3."
)
@click.option(
    "--bits", metavar="N", default=6, show_default=True, help="Of each signed weight: 2 to 16."
)
@click.option(
    "--feedback", is_flag=True, help="Also learn A, for a result that spreads until it settles."
)
@click.option(
    "--initial",
    metavar="FILE",
    multiple=True,
    help="With --feedback: start y from this picture. Give one for each pair.",
)
@click.option(
    "--boundary",
    metavar="dead|wrap|zero-flux|NUMBER",
    help="What lies beyond the edges.  [default: the pattern's, else dead]",
)
@click.option("--seed", metavar="N", default=0, show_default=True, help="For the search.")
@click.option(
    "--timeout", metavar="SECONDS", default=60.0, help="End the search by then.  [default: 60]"
)
@click.option(
    "--plot",
    metavar="FILE",
    help="Draw input, target, result and errors side by side, as .png, .svg or .pdf.",
)
@options.json_flag
def learn(
    pictures: tuple[str, ...],
    output: str | None,
    radius: int,
    bits: int,
    feedback: bool,
    initial: tuple[str, ...],
    boundary: str | None,
    seed: int,
    timeout: float,
    plot: str | None,
    as_json: bool,
) -> int:
    """Learn a template that turns each INPUT into its TARGET.

    It exits 1, and still writes the best template, if a binary target is not met exactly.

    \b
    dtcnn learn noisy.png clean.png -o mine.toml --plot errors.png
    dtcnn learn rings.png discs.png --feedback -o fill.toml
    """
    if len(pictures) % 2:
        raise InputError(
            f"pictures come in pairs, INPUT TARGET, but {len(pictures)} is an odd number of "
            f"files: {pictures[-1]} has no target"
        )
    _check_outputs(output, plot, pictures + initial)
    boards = [read_board(path) for path in pictures]
    with progress_bar("Seconds") as progress:
        learned = cnn_model.learn(
            list(zip(boards[::2], boards[1::2], strict=True)),
            radius=radius,
            bits=bits,
            feedback=feedback,
            initial=[read_board(path) for path in initial] or None,
            boundary=boundary,
            seed=seed,
            timeout=timeout,
            progress=progress,
        )
    if output is not None:
        save_template(output, learned.template)
    if plot is not None:
        learned.plot(plot)
    files = [path for path in (output, plot) if path is not None]
    if as_json:
        print_json(**_keys(learned), files=files)
    else:
        wrote = [f"Wrote {', '.join(files)}."] if files else []
        click.echo("\n".join([template_toml(learned.template), *_report(learned), *wrote]))
    return int(learned.template.output == "sign" and not learned.exact)


def _check_outputs(output: str | None, plot: str | None, inputs: tuple[str, ...]) -> None:
    """Refuse now what would be refused after a long search."""
    written = [path for path in (output, plot) if path is not None]
    for path in written:
        check_place(path)
        if any(_is_same_file(path, each) for each in inputs):
            raise InputError(f"cannot write {path}: it is one of the pictures; choose another name")
    if output is not None and Path(output).suffix.lower() != ".toml":
        raise InputError(f"{output}: a template's name must end in .toml")
    if plot is not None:
        from cnn_model.support.plots import plot_format  # Matplotlib is slow to load

        plot_format(plot)


def _is_same_file(one: str, other: str) -> bool:
    return os.path.realpath(one) == os.path.realpath(other)


def _keys(learned: Learned) -> dict[str, object]:
    keys = {f.name: getattr(learned, f.name) for f in fields(learned) if f.name not in _NOT_IN_JSON}
    return keys | {
        "held_out": learned.held_out._asdict(),
        "training": learned.training._asdict(),
        "conflicts": [
            {"black": each.black.tolist(), "white": each.white.tolist()}
            for each in learned.conflicts
        ],
        "toml": template_toml(learned.template),
    }


def _report(learned: Learned) -> list[str]:
    is_binary = learned.template.output == "sign"

    def said(score: Score) -> str:
        cells = counted(score.cells, "cell")
        if not score.wrong_cells:
            return f"exact on {cells}"
        if is_binary:
            return f"{score.wrong_cells:,} of {cells} wrong"
        return f"RMS error {score.rms_error:.2g} on {cells}"

    overall = said(Score(learned.cells, learned.wrong_cells, learned.rms_error))
    best = {True: ", with the smallest weights", False: ", the fewest possible"}[learned.exact]
    lines = [
        f"Result:   {overall}{best if learned.optimal else ''}.",
        f"Held out: {said(learned.held_out)}. The rest: {said(learned.training)}.",
    ]
    if learned.refitted:
        lines.append("          Those are of a trial. This template then learned from every cell.")
    if learned.method == "binary" and (possible := learned.neighbourhoods_possible):
        seen = learned.neighbourhoods_seen
        guess = "" if seen == possible else " What it does with the others is a guess."
        lines.append(f"Seen:     {seen:,} of the {possible:,} possible neighbourhoods.{guess}")
    if learned.timed_out:
        lines.append("The clock cut the search short, so the same seed may give another template.")
    if learned.reason:
        lines.append(f"No exact template exists: {learned.reason}.")
    elif is_binary and not learned.exact:
        lines.append("No exact template was found, but one may exist.")
    for conflict in learned.conflicts:
        lines += _drawn(conflict)
    if any(len(each.black) + len(each.white) > 2 for each in learned.conflicts):
        lines += ["", "Some mean of those that give black is also a mean of those that give white."]
    if learned.advice:
        lines += ["", *textwrap.wrap(learned.advice, _MOST_COLUMNS, break_on_hyphens=False)]
    return lines


def _drawn(conflict: Conflict) -> list[str]:
    """Side by side, each above what it must give."""
    is_binary = all((abs(windows) == 1).all() for windows in conflict)

    def block(window: Floats, label: str) -> list[str]:
        rows = [
            " ".join(".#"[int(v > 0)] if is_binary else f"{v:+.2f}" for v in row) for row in window
        ]
        return [text.ljust(max(len(rows[0]), len(label))) for text in ("", *rows, label)]

    blocks = [block(each, "-> black") for each in conflict.black]
    blocks += [block(each, "-> white") for each in conflict.white]
    across = _MOST_COLUMNS // (len(blocks[0][0]) + 4)
    return [
        "".join(f"    {part}" for part in parts).rstrip()
        for first in range(0, len(blocks), across)
        for parts in zip(*blocks[first : first + across], strict=True)
    ]
