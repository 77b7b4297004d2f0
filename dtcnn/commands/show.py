from pathlib import Path
from typing import Any

import click

from cnn_model import InputError, Network, Program
from cnn_model.programs.files import program_toml
from cnn_model.programs.quantised_calls import call_codes, call_comments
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
    """Print TEMPLATE as TOML, with its quantised values.

    Flags that replace a setting are written in, so this also converts and mends a .tem file.

    \b
    dtcnn show life --plot life.png
    dtcnn show HOLE.tem --boundary dead -o hole.toml
    """
    if output is not None and Path(output).suffix.lower() != ".toml":
        raise InputError(f"{output}: a template's name must end in .toml; for a plot, use --plot")
    subject = network_flags.subject()
    name, text = _name_and_text(subject)
    if plot is not None:
        if isinstance(subject, Program):
            raise InputError(
                f"--plot draws one template's functions, and {name!r} is a program; give the "
                "template's name, or put its table in a file of its own"
            )
        from cnn_model.templates.function_plot import plot_functions

        plot_functions(plot, subject.template, subject.format)
    if output is not None:
        with replacing(output) as scratch:
            scratch.write_bytes(text.encode())
    files = [path for path in (output, plot) if path is not None]
    if as_json:
        print_json(
            name=name,
            toml=text,
            signal_frac=subject.format.signal_frac,
            weight_frac=subject.format.weight_frac,
            **_codes(subject),
            files=files,
        )
        return
    if output is None:
        click.echo(text.encode(), nl=False)  # TOML is UTF-8, whatever the terminal's encoding
    for path in files:
        click.echo(f"Wrote {path}", err=output is None)


def _name_and_text(subject: Network | Program) -> tuple[str, str]:
    if isinstance(subject, Program):
        return subject.name, f"{program_toml(subject)}{call_comments(subject)}"
    template = subject.template
    return (
        template.name,
        f"{template_toml(template)}\n{quantised_comments(template, subject.format)}",
    )


def _codes(subject: Network | Program) -> dict[str, Any]:
    if isinstance(subject, Program):
        return {"calls": call_codes(subject)}
    return {"codes": quantised_codes(subject.template, subject.format)}
