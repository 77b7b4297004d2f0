"""How a program shows itself in a notebook: its settings, its text and its own templates."""

from collections.abc import Mapping
from fractions import Fraction
from textwrap import dedent

from cnn_model.fixed import decimal_text
from cnn_model.language.template import Template
from cnn_model.notebook import text


def program_html(
    name: str,
    description: str,
    body: str,
    inputs: Mapping[str, str],
    parameters: Mapping[str, Fraction],
    templates: Mapping[str, Template],
) -> str:
    settings = [f"{each} is {kind}" for each, kind in inputs.items()]
    settings += [f"{each} = {decimal_text(value)}" for each, value in parameters.items()]
    parts = [
        f"<p><b>{text(name)}</b> {text(description)}</p>",
        f"<p>{text(', '.join(settings))}</p>",
        f"<pre>{text(dedent(body).strip())}</pre>",
        *(template._repr_html_() for template in templates.values()),
    ]
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'
