from dataclasses import replace

import click

from cnn_model import Program
from dtcnn import hardware, options
from dtcnn.console import print_json, verdict_word


@click.command(short_help="Make a bitstream for a development board.")
@options.network_flags
@click.option("--size", type=options.SIZE, required=True, help="Columns and rows of cells.")
@hardware.flags
@click.option(
    "--board",
    metavar="NAME",
    required=True,
    help="icebreaker, ulx3s-85f (up to revision 3.0) or ulx3s-85f-v316 (3.1.6 and later).",
)
@click.option("--seed", metavar="N", default=1, show_default=True, help="For the placer.")
@options.force_flag
@click.option("-o", "--output", metavar="DIR", required=True, help="The folder to write to.")
@options.overwrite_flag
@options.json_flag
def build(
    network_flags: options.NetworkFlags,
    size: options.Size,
    hardware_flags: hardware.Flags,
    board: str,
    seed: int,
    force: bool,
    output: str,
    overwrite: bool,
    as_json: bool,
) -> int:
    """Make a bitstream of an array or a frame engine, for `run --port` and `verify --port`.

    With --arch frame --programmable it is the universal machine, which runs other templates and
    programs too, on pictures up to --size.

    \b
    dtcnn build life --size 16x16 --boundary wrap --fuse --board icebreaker -o life
    dtcnn build skeleton --size 128x128 --arch frame --programmable --board ulx3s-85f -o machine
    """
    from cnn_hdl.devboard import build_bitstream

    subject = network_flags.subject(force=force)
    if isinstance(subject, Program) and hardware_flags.arch is None:  # a stream would be refused
        hardware_flags = replace(hardware_flags, arch="frame")
    design = hardware_flags.design(subject, size)
    result = build_bitstream(design, board, output, seed=seed, overwrite=overwrite)
    verdict = f"{verdict_word(result.ok)} {design.top} at {design.width}x{design.height}"
    if as_json:
        bitstream = str(result.bitstream) if result.bitstream else None
        print_json(ok=result.ok, **vars(result) | {"bitstream": bitstream})
    elif result.ok:
        click.echo(
            f"{verdict} takes {result.logic_cells:,} logic cells on {board}, and reaches "
            f"{result.fmax_mhz:.1f} MHz against its clock of {result.clock_mhz}.\n"
            f"Wrote {result.bitstream}, the design {result.identity}. Load it with:\n"
            f"  {result.load_command}"
        )
    else:
        click.echo(f"{verdict} cannot run on {board}: {result.reason}.")
    return 0 if result.ok else 1
