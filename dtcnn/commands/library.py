import click

from cnn_model import load_template, template_names
from dtcnn.console import print_json
from dtcnn.options import json_flag


@click.command("list")
@json_flag
def list_templates(as_json: bool) -> None:
    """List the templates in the library."""
    names = template_names()
    if as_json:
        print_json(templates=names)
        return
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table("template", "input", "what it does", box=None, pad_edge=False)
    table.columns[0].no_wrap = True
    for template in map(load_template, names):
        table.add_row(template.name, template.input, Text(template.description))
    Console().print(table)
