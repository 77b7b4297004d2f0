import click

from dtcnn import hardware, options
from dtcnn.console import print_json


@click.command(short_help="Write a self-checking bench for any simulator.")
@options.network_flags
@options.picture_flags
@options.length_flags
@hardware.flags
@options.force_flag
@click.option("-o", "--output", metavar="DIR", required=True, help="The folder to write to.")
@options.overwrite_flag
@options.json_flag
def vectors(
    network_flags: options.NetworkFlags,
    picture_flags: options.PictureFlags,
    steps: int | None,
    generations: int | None,
    hardware_flags: hardware.Flags,
    force: bool,
    output: str,
    overwrite: bool,
    as_json: bool,
) -> None:
    """Write Verilog for TEMPLATE, $readmemh files for INPUT, and a bench for any simulator.

    \b
    dtcnn vectors life gun.rle --size 64x48 --generations 30 -o check
    cd check && iverilog *.v && vvp a.out
    """
    hardware_flags.check_size(picture_flags.size, network_flags.template)
    board = picture_flags.board()
    network = network_flags.subject(board, force=force)
    pictures, keywords, length = picture_flags.for_a_run(
        network, board, network_flags, steps=steps, generations=generations
    )
    design = hardware_flags.design_to_run(network, pictures, length)
    paths = design.write_vectors(
        output,
        board,
        steps=steps,
        generations=generations,
        **keywords,
        overwrite=overwrite,
    )
    files = list(map(str, paths))
    if as_json:
        print_json(top=design.top, files=files)
    else:
        click.echo("\n  ".join([f"Wrote {design.top} and its bench:", *files]))
        click.echo("In that folder, run: iverilog *.v && vvp a.out")
