from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import click

from cnn_model import Board, Network, Run, write_animation, write_board
from cnn_model.files import check_writable
from cnn_model.network import run_length
from cnn_model.running.engine import ENGINES
from cnn_model.running.history import check_animation, check_generations
from dtcnn import options
from dtcnn.console import counted, print_board, print_json, progress_bar, watch


@click.command()
@options.network_flags
@options.picture_flags
@options.length_flags
@click.option(
    "--engine",
    type=click.Choice(ENGINES),
    default="auto",
    show_default=True,
    help="reference: the plain formula. fast: compiled. auto: compiled for long work only.",
)
@click.option("--threads", metavar="N", type=int, help="[default: every core, on large boards]")
@click.option("--watch", "animate", is_flag=True, help="Play the run in the terminal.")
@options.force_flag
@options.output_flag
@options.json_flag
def run(
    network_flags: options.NetworkFlags,
    picture_flags: options.PictureFlags,
    steps: int | None,
    generations: int | None,
    engine: str,
    threads: int | None,
    animate: bool,
    force: bool,
    output: str | None,
    as_json: bool,
) -> None:
    """Run the golden model of TEMPLATE on the picture INPUT.

    \b
    dtcnn run life glider.rle --size 32x32 --boundary wrap --generations 40 -o glider.gif
    """
    if output is not None:
        check_writable(output)
    board = picture_flags.board()
    network = network_flags.network(board, force=force)
    pictures = picture_flags.beside(board, network_flags, network)
    is_gif = output is not None and Path(output).suffix.lower() == ".gif"
    if length := run_length(network.template, steps, generations):
        _check_length(network, length, is_gif)
    how: dict[str, Any] = {**pictures.keywords, "engine": engine, "threads": threads}
    if animate and not as_json:
        watch(network.frames(board, steps=steps, generations=generations, **how))
    with progress_bar("Steps") as progress:
        result = network.run(board, steps=steps, generations=generations, **how, progress=progress)
    if output is not None and is_gif:
        _check_length(network, result.steps, is_gif)  # unknown until now if it ran to settle
        frames = network.frames(board, steps=result.steps, **how)
        write_animation(output, _with_progress(frames, len(result.population)))
    elif output is not None:
        write_board(output, result)
    if as_json:
        print_json(
            steps=result.steps,
            settled=result.settled,
            period=result.period,
            grey_cells=result.grey_cells,
            population=result.population,
            width=result.size[0],
            height=result.size[1],
        )
        return
    if output is None:
        print_board(result)
    click.echo(_summary(network, result) + (f" Wrote {output}." if output else ""))


def _check_length(network: Network, steps: int, is_gif: bool) -> None:
    generations = steps // network.template.steps_per_generation
    if is_gif:
        check_animation(generations)
    check_generations(generations)


def _with_progress(frames: Iterable[Board], total: int) -> Iterator[Board]:
    with progress_bar("Frames") as progress:
        for done, frame in enumerate(frames):
            yield frame
            if progress:
                progress(done + 1, total)


def _summary(network: Network, result: Run) -> str:
    length = counted(result.steps, "step")
    if network.template.steps_per_generation > 1:
        length = f"{counted(len(result.population) - 1, 'generation')} ({length})"
    ending = "settled" if result.settled else "not settled"
    if result.period:
        ending = f"oscillating with period {result.period}"
    if result.grey_cells and (result.settled or result.period):
        ending += f", {counted(result.grey_cells, 'cell')} left grey"
    width, height = result.size
    return f"{width}x{height} after {length}: {ending}, population {result.population[-1]:,}."
