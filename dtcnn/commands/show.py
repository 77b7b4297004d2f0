from pathlib import Path

import click

from cnn_model import InputError
from cnn_model.support.atomic import replacing
from cnn_model.templates.quantised_text import quantised_codes, quantised_comments
from cnn_model.templates.toml_writer import template_toml
from dtcnn import options
from dtcnn.console import print_json


@click.command()
@options.network_flags
@click.option("-o", "--output", metavar="FILE.toml", help="Write it.  [default: print it]")
@click.option("--plot", metavar="FILE", help="Plot its functions as .png, .svg or .pdf.")
@options.json_flag
def show(
    network_flags: options.NetworkFlags, output: str | None, plot: str | None, as_json: bool
) -> None:
    """Print TEMPLATE as TOML, with its quantised values in comments.

    Flags that replace a setting are written in, so this also converts and mends a .tem file.

    \b
    dtcnn show life --plot life.png
    dtcnn show HOLE.tem --boundary dead -o hole.toml
    """
    if output is not None and Path(output).suffix.lower() != ".toml":
        raise InputError(f"{output}: a template's name must end in .toml; for a plot, use --plot")
    network = network_flags.network()
    template, format = network.template, network.format
    text = f"{template_toml(template)}\n{quantised_comments(template, format)}"
    if plot is not None:
        from cnn_model.templates.function_plot import plot_functions

        plot_functions(plot, template, format)
    if output is not None:
        with replacing(output) as scratch:
            scratch.write_bytes(text.encode())
    files = [path for path in (output, plot) if path is not None]
    if as_json:
        print_json(
            name=template.name,
            toml=text,
            signal_frac=format.signal_frac,
            weight_frac=format.weight_frac,
            codes=quantised_codes(template, format),
            files=files,
        )
        return
    if output is None:
        click.echo(text.encode(), nl=False)  # TOML is UTF-8, whatever the terminal's encoding
    for path in files:
        click.echo(f"Wrote {path}", err=output is None)
