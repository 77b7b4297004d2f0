import math
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import click
import numpy as np

from cnn_model import Board, InputError, Network, Program, Run, write_animation, write_board
from cnn_model.errors import warn
from cnn_model.files import check_writable
from cnn_model.language.keys import suggestion
from cnn_model.network import run_length
from cnn_model.programs.program import picture_names
from cnn_model.programs.results import ProgramRun
from cnn_model.running.engine import ENGINES
from cnn_model.running.history import check_animation, check_generations
from dtcnn import options
from dtcnn.console import counted, print_board, print_json, progress_bar, watch
from dtcnn.options.programs import named_values, refuse_template_flags

_MOST_FRAMES = 600  # of a program: a minute of animation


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
@click.option(
    "--save",
    metavar="NAME=FILE",
    multiple=True,
    help="Write a picture that a program names, as it is at the end. Repeat it for more.",
)
@click.option(
    "--port", metavar="DEVICE", help="Let the board at this serial port run it; see `build`."
)
@click.option("--rtl", metavar="DIR", help="With --port: the board must hold the build in DIR.")
@click.option(
    "--timeout",
    metavar="SECONDS",
    type=click.FloatRange(0, min_open=True),
    help="With --port: how long the board may stay silent.  [default: 2]",
)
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
    save: tuple[str, ...],
    port: str | None,
    rtl: str | None,
    timeout: float | None,
    as_json: bool,
) -> None:
    """Run the model of TEMPLATE on the picture INPUT.

    With --port, a development board runs it in place of the model.

    \b
    dtcnn run life glider.rle --size 32x32 --boundary wrap --generations 40 -o glider.gif
    dtcnn run outline photo.png --set level=-0.5 -o lines.png --save smooth=smooth.png
    dtcnn run skeleton letters.png --port /dev/ttyUSB0 -o thin.png
    """
    if port is None and (rtl is not None or timeout is not None):
        raise click.UsageError("--rtl and --timeout are for a board: add --port DEVICE.")
    if port is not None and (engine != "auto" or threads is not None):
        raise click.UsageError("--port runs no model: drop --engine and --threads.")
    if port is not None and (animate or save or _is_gif(output)):
        raise click.UsageError(
            "--port brings back only the result: drop --watch and --save, and write no GIF."
        )
    if output is not None:
        check_writable(output)
    board = picture_flags.board()
    network = network_flags.subject(board, force=force)
    if port is not None:
        lengths = {"steps": steps, "generations": generations}
        _, pictures, _ = picture_flags.for_a_run(network, board, network_flags, **lengths)
        link = {"port": port, "rtl": rtl, "timeout": timeout}
        _run_on_board(network, board, lengths | pictures | link, output, as_json)
        return
    how: dict[str, Any] = {"engine": engine, "threads": threads}
    if isinstance(network, Program):
        refuse_template_flags(network.name, {"steps": steps, "generations": generations})
        saved = _files_to_save(network, save)
        how["inputs"] = picture_flags.further_inputs(network_flags, board)
        if animate and not as_json:
            watch(network.frames(board, **how))
        _run_program(network, board, how, output, saved, as_json)
        return
    if save:
        raise InputError(
            f"--save suits only a program, and {network.template.name!r} is a template; "
            "write its result with -o, and choose a layer with --layer"
        )
    how |= picture_flags.beside(board, network_flags, network).keywords
    is_gif = _is_gif(output)
    if length := run_length(network.template, steps, generations):
        _check_length(network, length, is_gif)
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


def _run_on_board(
    subject: Network | Program, board: Board, how: dict[str, Any], output: str | None, as_json: bool
) -> None:
    from cnn_sim import run_on_board

    with progress_bar("Bytes") as progress:
        result = run_on_board(subject, board, **how, progress=progress)
    if output is not None:
        write_board(output, result)
    (width, height), population = result.size, int(result.alive.sum())
    if as_json:
        print_json(
            **{key: getattr(result, key) for key in ("top", "steps", "settled", "clocks")},
            grey_cells=result.grey_cells,
            population=[int(board.alive.sum()), population],
            width=width,
            height=height,
        )
        return
    if output is None:
        print_board(result)
    counts = {"step": result.steps, "clock": result.clocks}
    length = " in ".join(counted(n, unit) for unit, n in counts.items() if n is not None)
    ending = {None: "", True: "settled, ", False: "not settled, "}[result.settled]
    click.echo(
        f"{width}x{height} from {result.top} on {how['port']} after {length}: "
        f"{ending}population {population:,}." + (f" Wrote {output}." if output else "")
    )


def _files_to_save(program: Program, words: Iterable[str]) -> dict[str, str]:
    files, known = named_values(words, "--save", "NAME=FILE"), picture_names(program)
    for name, path in files.items():
        if name not in known:
            mend = suggestion(name, known) or f"; it has {', '.join(known)}"
            raise InputError(f"{program.name!r} has no picture {name!r}{mend}")
        check_writable(path)
    return files


def _run_program(
    program: Program,
    board: Board,
    how: dict[str, Any],
    output: str | None,
    saved: dict[str, str],
    as_json: bool,
) -> None:
    with progress_bar("Steps") as progress:
        result = program.run(board, **how, progress=progress)
    files = [] if output is None else [output]
    if output is not None and _is_gif(output):
        _animate(output, program.frames(board, **how), result)
    elif output is not None:
        write_board(output, result)
    for name, path in saved.items():
        if name in result.pictures:
            write_board(path, result.pictures[name])
            files.append(path)
        else:
            warn(f"{path} is not written, as the loop that sets {name!r} did not run")
    (width, height), population = result.size, int(result.alive.sum())
    if as_json:
        print_json(
            steps=result.steps,
            statements=result.statements,
            grey_cells=result.grey_cells,
            population=[int(board.alive.sum()), population],
            width=width,
            height=height,
            files=files,
        )
        return
    if output is None:
        print_board(result)
    length = f"{counted(result.statements, 'statement')} ({counted(result.steps, 'step')})"
    wrote = f" Wrote {', '.join(files)}." if files else ""
    click.echo(f"{width}x{height} after {length}: population {population:,}.{wrote}")


def _animate(path: str, frames: Iterable[Board], result: ProgramRun) -> None:
    """It ends on the result, which the last statement need not have set."""
    stride = math.ceil(result.statements / (_MOST_FRAMES - 2)) or 1
    if stride > 1:
        warn(f"{path} shows one statement in {stride:,}, to keep within {_MOST_FRAMES} frames")

    def chosen() -> Iterator[Board]:
        for frame in islice(_with_progress(frames, result.statements + 1), 0, None, stride):
            yield frame
        if not np.array_equal(frame.levels, result.levels):
            yield result

    write_animation(path, chosen())


def _is_gif(output: str | None) -> bool:
    return output is not None and Path(output).suffix.lower() == ".gif"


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
