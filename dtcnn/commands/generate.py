from pathlib import Path

import click

from dtcnn import hardware, options
from dtcnn.console import print_json


@click.command(short_help="Write Verilog, with a manifest and a FuseSoC core.")
@options.network_flags
@click.option("--size", type=options.SIZE, required=True, help="Columns and rows of cells.")
@hardware.flags
@options.force_flag
@click.option("-o", "--output", metavar="DIR", required=True, help="The folder to write to.")
@options.overwrite_flag
@options.json_flag
def generate(
    network_flags: options.NetworkFlags,
    size: options.Size,
    hardware_flags: hardware.Flags,
    force: bool,
    output: str,
    overwrite: bool,
    as_json: bool,
) -> None:
    """Write Verilog for TEMPLATE, with a manifest, a FuseSoC core and an instantiation example.

    With --initial, --bias-map or --mask, whatever file it names, the design takes that picture.

    \b
    dtcnn generate life --size 16x16 --boundary wrap -o build
    """
    from cnn_hdl.interface.manifest_file import MANIFEST_FILE

    design = hardware_flags.design(network_flags.subject(force=force), size)
    written = design.write_core(output, overwrite=overwrite)
    files = [str(Path(output, name)) for name in design.verilog]
    manifest = str(Path(output, MANIFEST_FILE))
    if as_json:
        print_json(
            top=design.top,
            files=files,
            manifest=manifest,
            core=str(Path(output, f"{design.top}.core")),
        )
    else:
        click.echo("\n  ".join([f"Wrote {design.top}:", *map(str, written), manifest]))
