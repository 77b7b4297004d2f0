"""Results go to stdout. Warnings and progress go to stderr, so that `--json` stays clean."""

import json
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import click

from cnn_model import Board
from cnn_model.files import draw_board
from cnn_model.history import Progress


def print_json(**keys: object) -> None:
    click.echo(json.dumps(keys))


def print_board(board: Board) -> None:
    blocks = "utf" in (sys.stdout.encoding or "").lower()
    columns = shutil.get_terminal_size((160, 24)).columns
    click.echo(
        draw_board(board, columns=columns, colour=sys.stdout.isatty(), ascii_only=not blocks)
    )


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def show_warning() -> Callable[..., None]:
    """A stand-in for `warnings.showwarning` that says each thing once, and no more than that."""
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
