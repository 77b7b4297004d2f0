import json
from pathlib import Path

import click

from cnn_model import InputError, Network
from cnn_model.network import asked_length
from cnn_model.support.atomic import replacing
from dtcnn import options
from dtcnn.console import counted, print_json
from dtcnn.options.programs import refuse_template_flags


@click.command(short_help="Give the register writes that load TEMPLATE into a design.")
@options.network_flags
@click.option("--rtl", metavar="DIR", required=True, help="The design, as `generate` wrote it.")
@click.option(
    "--size", type=options.SIZE, help="Columns and rows of the pictures.  [default: the design's]"
)
@options.length_flags
@options.force_flag
@click.option(
    "-o",
    "--output",
    metavar="FILE",
    help="Write NAME.h, with the array NAME_words, or a .json file.  [default: print the header]",
)
@options.json_flag
def words(
    network_flags: options.NetworkFlags,
    rtl: str,
    size: options.Size | None,
    steps: int | None,
    generations: int | None,
    force: bool,
    output: str | None,
    as_json: bool,
) -> None:
    """Give the register writes that load TEMPLATE, its --set values and a size into a design.

    The design's C driver takes the header as it is. --steps and --generations are for a template
    on the universal machine.

    \b
    dtcnn generate edge --size 128x128 --arch frame --programmable -o machine
    dtcnn words skeleton --rtl machine --size 64x48 -o skeleton.h
    dtcnn words diffuse --rtl machine --steps 5 -o blur.h
    """
    from cnn_hdl import register_words
    from cnn_hdl.export.software import words_header
    from cnn_hdl.interface.manifest_file import read_manifest

    manifest = read_manifest(rtl)
    if output is not None:
        _check_name(Path(output), manifest.top)
    subject = network_flags.subject(force=force)
    if isinstance(subject, Network):
        name, steps = subject.template.name, asked_length(subject.template, steps, generations)
    else:
        name = subject.name
        refuse_template_flags(name, {"steps": steps, "generations": generations})
    width, height = size = size or (manifest.width, manifest.height)
    writes = register_words(rtl, subject, width=width, height=height, steps=steps)
    keys = {
        "top": manifest.top,
        "template": name,
        "width": width,
        "height": height,
        "words": writes,
    }
    array = name if output is None else Path(output).stem
    header = words_header(manifest, writes, name=array, subject=name, size=size)
    if output is not None:
        with replacing(output) as scratch:
            scratch.write_text(header if output.endswith(".h") else json.dumps(keys) + "\n")
    if as_json:
        print_json(**keys, files=[] if output is None else [output])
    elif output is None:
        click.echo(header, nl=False)
    else:
        click.echo(f"Wrote {output}: {counted(len(writes), 'word')} for {manifest.top}.")


def _check_name(output: Path, top: str) -> None:
    if output.suffix not in (".h", ".json"):
        raise InputError(f"cannot write {output}: end its name with .h for C, or with .json")
    if output.name in (f"{top}.h", "manifest.json"):
        raise InputError(f"cannot write {output}: a file of the design has that name; use another")
