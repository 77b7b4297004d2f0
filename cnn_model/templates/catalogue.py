"""Find a template by its name in the library, or by its path."""

import os
import re
from importlib import resources
from pathlib import Path

from cnn_model.arguments import as_path
from cnn_model.errors import InputError
from cnn_model.language.keys import suggestion
from cnn_model.language.rule import Rule
from cnn_model.language.template import Template
from cnn_model.templates.life_like import template_for
from cnn_model.templates.tem import read_tem
from cnn_model.templates.toml_reader import parse_template, read_template

_LIBRARY = resources.files(__package__) / "library"
# Wide enough to catch the rules that are not Life-like, so that they are refused by name.
_RULE = re.compile(r"(?i)[bs]?(\d[\w-]*)?/[bs]?(\d[\w/-]*)?(:[\w,+*-]*)?|[bs]\d+([bs]\d*)?")


def template_names() -> list[str]:
    """The names of the templates in the library."""
    files = (entry.name for entry in _LIBRARY.iterdir())
    return sorted(name.removesuffix(".toml") for name in files if name.endswith(".toml"))


def load_template(name_or_path: str | os.PathLike[str]) -> Template:
    """Take a library name, a rule such as "B36/S23", or the path of a .toml or .tem file.

    A name or a rule wins over a file that is spelt the same, which `./NAME` reaches.
    """
    as_path(name_or_path, "the template's name")
    names = template_names()
    if name_or_path in names:
        file = _LIBRARY / f"{name_or_path}.toml"
        return parse_template(file.read_text(encoding="utf-8"), Path(file.name))
    if isinstance(name_or_path, str) and _RULE.fullmatch(name_or_path):
        return template_for(Rule.parse(name_or_path))
    if isinstance(name_or_path, str) and not _means_file(name_or_path):
        nearest = suggestion(name_or_path, names) or "."
        raise InputError(
            f"no template is called {name_or_path!r}{nearest} Run `dtcnn list` for the library, "
            "or give a rule such as B36/S23, or a .toml or .tem file"
        )
    path = Path(name_or_path)
    return read_tem(path) if path.suffix.lower() == ".tem" else read_template(path)


def _means_file(word: str) -> bool:
    # Unlike Path's method, os.path.isfile takes a word that is too long to be a file's name.
    return "." in word or os.sep in word or os.path.isfile(word)  # noqa: PTH113
