"""The numbers of each template as a program calls it, as plain data and as TOML comments."""

from typing import Any

from cnn_model.programs.program import Program, line_in_file, template_calls
from cnn_model.templates.quantised_text import quantised_codes, quantised_comments
from cnn_model.templates.toml_writer import quoted


def call_codes(program: Program) -> list[dict[str, Any]]:
    return [
        {
            "template": call.name,
            "line": line_in_file(program, call.statement.line),
            "steps": call.steps,
            "codes": quantised_codes(call.template, program.format),
        }
        for call in template_calls(program)
    ]


def call_comments(program: Program) -> str:
    """A block for each, which quotes the statement, as a line's number changes with the file."""
    return "".join(
        f"\n# {call.name}, in {quoted(call.statement.text)}\n"
        + quantised_comments(call.template, program.format)
        for call in template_calls(program)
    )
