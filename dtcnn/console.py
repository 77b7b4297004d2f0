"""Results go to stdout. Warnings and progress go to stderr, so that `--json` stays clean."""

import json
import math
import shutil
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

import click

from cnn_model import Board
from cnn_model.errors import warn
from cnn_model.files import draw_board
from cnn_model.programs.results import ProgramFrame
from cnn_model.running.history import Progress

_FRAME_SECONDS = 0.08


def print_json(**keys: object) -> None:
    click.echo(json.dumps(keys))


def print_board(board: Board) -> None:
    click.echo(_drawing(board))


def watch(frames: Iterable[Board]) -> None:
    """Animate a network's or a program's frames in the terminal, or warn if there is none."""
    if not sys.stdout.isatty():
        warn("--watch needs a terminal, so only the result is shown")
        return
    from rich.live import Live
    from rich.text import Text

    with Live(transient=True, auto_refresh=False) as live:
        for generation, frame in enumerate(frames):
            caption = f"generation {generation}, population {frame.alive.sum():,}"
            if isinstance(frame, ProgramFrame):
                caption = frame.text if frame.line is None else f"line {frame.line}: {frame.text}"
            live.update(Text.from_ansi(f"{_drawing(frame, fit=True)}\n{caption}"), refresh=True)
            time.sleep(_FRAME_SECONDS)


def _drawing(board: Board, fit: bool = False) -> str:
    """With `fit`, the drawing keeps within the screen's height too."""
    blocks = "utf" in (sys.stdout.encoding or "").lower()
    columns, lines = shutil.get_terminal_size((160, 24))
    if fit:
        width, height = board.size
        rows_that_fit = max((lines - 4) * (2 if blocks else 1), 1)
        shrink = math.ceil(height / rows_that_fit)
        columns = min(columns, max(width // shrink, 1) + 2)
    return draw_board(board, columns=columns, colour=sys.stdout.isatty(), ascii_only=not blocks)


def verdict_word(ok: bool) -> str:
    return click.style("PASS" if ok else "FAIL", fg="green" if ok else "red", bold=True)


def counted(number: int, noun: str) -> str:
    return f"1 {noun}" if number == 1 else f"{number:,} {noun}s"


def show_warning() -> Callable[..., None]:
    """A stand-in for `warnings.showwarning` that prints each message once, with no location."""
    said = set()

    def show(message: object, *_: object, **__: object) -> None:
        if str(message) not in said:
            said.add(str(message))
            print(f"warning: {message}", file=sys.stderr)

    return show


@contextmanager
def progress_bar(label: str) -> Iterator[Progress | None]:
    if not sys.stderr.isatty():
        yield None
        return
    from rich import progress
    from rich.console import Console

    columns = (
        progress.TextColumn(label),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeElapsedColumn(),
        progress.TimeRemainingColumn(),
    )
    with progress.Progress(
        *columns, console=Console(stderr=True), transient=True, redirect_stdout=False
    ) as bar:
        task = bar.add_task(label, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
