import click

from cnn_model import load_program, load_template, program_names, template_names
from dtcnn.console import print_json
from dtcnn.options import json_flag


@click.command("list")
@json_flag
def list_templates(as_json: bool) -> None:
    """List the templates and the programs in the library."""
    names = template_names()
    if as_json:
        print_json(templates=names, programs=program_names())
        return
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table("template", "input", "what it does", box=None, pad_edge=False)
    table.columns[0].no_wrap = True
    for template in map(load_template, names):
        table.add_row(template.name, template.input, Text(template.description))
    table.add_row()
    table.add_row("program", "input", "what it does", style="table.header")
    for program in map(load_program, program_names()):
        table.add_row(program.name, ", ".join(program.inputs.values()), Text(program.description))
    Console().print(table)
