import atexit
import gc
import textwrap
from dataclasses import asdict
from typing import TYPE_CHECKING

import click

from cnn_model import Network
from dtcnn import hardware, options
from dtcnn.console import counted, print_json, verdict_word

if TYPE_CHECKING:
    from cnn_hdl.proof import Proof

_FULL_HD = (1920, 1080)


@click.command(short_help="Prove a design's arithmetic, and a stream's handshakes.")
@options.network_flags
@click.option(
    "--size",
    type=options.SIZE,
    help="The picture.  [default: the size in --rtl, else a small array with every kind of cell, "
    "or 1920x1080 video]",
)
@hardware.flags
@click.option("--rtl", metavar="DIR", help="Prove the Verilog in DIR as it stands, edited or not.")
@click.option(
    "--timeout",
    metavar="SECONDS",
    type=click.FloatRange(0, min_open=True),
    default=300,
    show_default=True,
    help="Give up after this long, with exit code 3.",
)
@options.force_flag
@options.json_flag
def prove(
    network_flags: options.NetworkFlags,
    size: options.Size | None,
    hardware_flags: hardware.Flags,
    rtl: str | None,
    timeout: float,
    force: bool,
    as_json: bool,
) -> int:
    """Prove the Verilog for TEMPLATE, or find a counter-example.

    Every cell of an array, and each step of a stream, a frame engine or a program, computes the
    plain arithmetic for every input that it can reach. A stream's output holds while it is
    stalled, and its FIFO cannot overflow.

    \b
    dtcnn prove life --fuse --boundary wrap
    dtcnn prove diffuse --arch stream --stages 8
    dtcnn prove hysteresis
    """
    from cnn_hdl import proof
    from cnn_hdl.interface.manifest_file import read_manifest

    # The Verilog parser prints a report of leaks if its objects are still frozen at exit.
    atexit.register(gc.unfreeze)
    network = network_flags.subject(force=force)
    if rtl is not None:
        manifest = read_manifest(rtl)
        size = size or (manifest.width, manifest.height)
        hardware_flags = hardware_flags.like(manifest)
    if size is None and isinstance(network, Network) and hardware_flags.arch in (None, "array"):
        size = proof.telling_size(network, fuse=hardware_flags.fuse)
    size = size or _FULL_HD
    design = hardware_flags.design(network, size)
    outcome = proof.prove(design, rtl=rtl, timeout=timeout)
    if as_json:
        print_json(proved=outcome.proved, top=design.top, size=size, **asdict(outcome))
    else:
        _print_verdict(f"{design.top} at {size[0]}x{size[1]}", design.architecture, outcome)
    return 0 if outcome.proved else 1


def _print_verdict(design: str, architecture: str, outcome: "Proof") -> None:
    if not outcome.proved:
        click.echo(f"{verdict_word(False)} {design}: {outcome.counter_example}")
        return
    if outcome.cells:
        cells = f"{counted(outcome.cells, 'cell')}, {outcome.distinct_cells:,} distinct"
        click.echo(f"{verdict_word(True)} {design} is proved in every cell ({cells}).")
    else:
        parts = [f"the step of {counted(outcome.templates, 'template')}"] * bool(outcome.templates)
        parts += ["its output's handshake and FIFO"] * (architecture == "stream")
        click.echo(f"{verdict_word(True)} {design} has {' and '.join(parts)} proved.")
    for heading, items in (
        ("Proved:", outcome.claims),
        ("Assumed:", outcome.assumptions),
        ("Not proved:", outcome.unproved),
    ):
        click.echo(heading)
        click.echo(textwrap.indent("\n".join(items), "  - "))
