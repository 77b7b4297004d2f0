from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import click

from cnn_model import InputError
from dtcnn import hardware, options
from dtcnn.console import counted, print_board, print_json, progress_bar, verdict_word

if TYPE_CHECKING:
    from cnn_sim import Report


@click.command(short_help="Simulate the Verilog, and compare it with the model.")
@options.network_flags
@options.picture_flags
@options.length_flags
@hardware.flags
@click.option(
    "--rtl",
    metavar="DIR",
    help="Check the Verilog in DIR as it stands; with --port, the board must hold it.",
)
@click.option(
    "--netlist", is_flag=True, help="Synthesise for an iCE40 first, and simulate the netlist."
)
@click.option(
    "--sim",
    type=click.Choice(["icarus", "verilator"]),
    default="icarus",
    show_default=True,
    help="The simulator.",
)
@click.option("--port", metavar="DEVICE", help="Run on the board at this serial port; see `build`.")
@click.option("--waves", is_flag=True, help="Keep the waveform, as TOP.fst in this folder.")
@click.option(
    "--timeout",
    metavar="SECONDS",
    type=click.FloatRange(0, min_open=True),
    help="Stop after this long without progress.  [default: by size, from 60; 2 with --port]",
)
@options.force_flag
@options.output_flag
@options.json_flag
def verify(
    network_flags: options.NetworkFlags,
    picture_flags: options.PictureFlags,
    steps: int | None,
    generations: int | None,
    hardware_flags: hardware.Flags,
    rtl: str | None,
    netlist: bool,
    sim: str,
    port: str | None,
    waves: bool,
    timeout: float | None,
    force: bool,
    output: str | None,
    as_json: bool,
) -> int:
    """Simulate the Verilog for TEMPLATE on INPUT, and compare it with the model.

    Every cell is compared at every step, and the result that is drawn or written is the RTL's.
    With no INPUT and no --random, it makes its own pictures, to close the coverage that it reports.

    \b
    dtcnn verify life
    dtcnn verify life gun.rle --size 64x48 --boundary wrap --generations 100 -o gun.gif
    """
    import cnn_sim
    from cnn_hdl.interface.manifest_file import read_manifest
    from cnn_hdl.interface.runs import Request
    from cnn_hdl.loading import settings_of
    from cnn_sim.verification import verify_at_size

    if port is not None and (netlist or waves or sim != "icarus"):
        raise click.UsageError("--port simulates nothing: drop --netlist, --sim and --waves.")
    asks_the_board = port is not None and not any(vars(hardware_flags).values())
    loadable = None  # the manifest of stored Verilog that takes TEMPLATE as its settings
    if rtl is not None and not asks_the_board:
        manifest = read_manifest(rtl)
        hardware_flags, settings = hardware_flags.like(manifest), settings_of(manifest)
        if port is None and settings is not None and hardware_flags.arch == manifest.architecture:
            loadable = manifest
        if not (settings and settings.resizing and picture_flags.picture):
            size = picture_flags.size or (manifest.width, manifest.height)
            picture_flags = replace(picture_flags, size=size)
    if not asks_the_board:
        hardware_flags.check_size(picture_flags.size, network_flags.template)
    if picture_flags.at is not None and not picture_flags.given:
        raise InputError("--at places an INPUT file, and there is none")
    board = picture_flags.board() if picture_flags.given else None
    network = network_flags.subject(board, force=force)
    pictures, keywords, length = picture_flags.for_a_run(
        network, board, network_flags, steps=steps, generations=generations
    )
    size = board.size if board is not None else picture_flags.size or _small_size(hardware_flags)
    run: Callable[..., Report]
    if loadable is not None and rtl is not None:
        request = Request(pictures, keywords.get("inputs"), steps, generations)
        top, run = loadable.top, partial(verify_at_size, network, size, request, loadable, rtl)
    else:
        design: Any  # `verify_on_board` also takes a subject, and asks the board for the rest
        if asks_the_board:
            design = network
        elif board is None:
            design = hardware_flags.design(network, size, length)
        else:
            design = hardware_flags.design_to_run(network, pictures, length)
        top = network_flags.template if asks_the_board else design.top
        run = cnn_sim.verify if port is None else cnn_sim.verify_on_board
        run = partial(run, design, board, steps=steps, generations=generations, rtl=rtl, **keywords)
    waveform = f"{top}.fst" if waves else None
    if port is None:
        run = partial(run, netlist=netlist, simulator=sim, waves=waveform)
    else:
        run = partial(run, port=port, size=picture_flags.size)
    try:
        with progress_bar("Running steps" if port else "Simulating steps") as progress:
            report = run(output=output, timeout=timeout, progress=progress)
    except cnn_sim.MismatchError as error:
        report, output = error.report, None
    if as_json:
        print_json(**_keys(report), netlist=netlist, waves=waveform)
    else:
        if report.board is not None and output is None and board is not None:
            print_board(report.board)
        subject = f"{top}'s netlist" if netlist else top
        _print_verdict(f"{subject} on {port}" if port else subject, report)
        if report.board is not None:
            _print_coverage(report, report.board.size, built_in=board is None)
        for path in filter(None, (output, waveform)):
            click.echo(f"Wrote {path}.")
    return 0 if report.match else 1


def _small_size(flags: hardware.Flags) -> options.Size:
    """A default size. Its width is a multiple of `lanes`, as a torus needs: at least twice it."""
    lanes = max(flags.lanes or flags.default_lanes, 1)
    return lanes * max(12 // lanes, 2), 8


def _keys(report: "Report") -> dict[str, object]:
    first = report.first_mismatch
    keys = ("step", "row", "col", "expected", "got", "during", "fault", "layer", "line")
    return {
        "match": report.match,
        "steps": report.steps,
        "cells_compared": report.cells_compared,
        "first_mismatch": {key: getattr(first, key) for key in keys} if first else None,
        "population": report.population,
        "clocks": report.clocks,
        "compared_at": report.compared_at,
        "coverage": report.coverage.to_json(),
        "skipped": list(report.skipped),
        "other_settings": list(report.other_settings),
    }


def _print_coverage(report: "Report", size: options.Size, built_in: bool) -> None:
    coverage = report.coverage
    source = f" by {coverage.pictures:,} built-in pictures of {size[0]}x{size[1]}"
    click.echo(f"Covered{source if built_in else ''}: {coverage}.")
    if built_in and not coverage.closed:
        click.echo(
            f"Not reached: {coverage.gaps()}. The analysis may list values that no picture leads "
            "to, and a larger board or a longer run may reach more."
        )
    elif not coverage.closed:
        click.echo("With no INPUT and no --random, verify makes pictures that aim at the rest.")


def _print_verdict(subject: str, report: "Report") -> None:
    if report.board is not None:
        click.echo(
            f"{verdict_word(True)} {subject} matches the model over "
            f"{counted(report.steps, 'step')}: {counted(report.cells_compared, 'cell')} compared, "
            f"population {report.board.alive.sum():,}."
        )
    else:
        click.echo(f"{verdict_word(False)} at {report.first_mismatch}")
    if report.compared_at == "ports":
        click.echo("The design has no taps, so it was compared at its ports.")
    if report.match and report.other_settings:
        others = counted(len(report.other_settings), "other setting")
        click.echo(f"It also matches on {others}, loaded one after another with no reset.")
    if report.match and report.skipped:
        click.echo("\n  - ".join(["Skipped:", *report.skipped]))
