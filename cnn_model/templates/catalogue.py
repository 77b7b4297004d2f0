"""Find a template by its name in the library, or by its path."""

import os
import re
from importlib import resources
from importlib.resources.abc import Traversable
from pathlib import Path

from cnn_model.arguments import as_path
from cnn_model.errors import InputError
from cnn_model.language.keys import suggestion
from cnn_model.language.rule import Rule
from cnn_model.language.template import Template
from cnn_model.templates.life_like import template_for
from cnn_model.templates.tem import read_tem
from cnn_model.templates.toml_reader import IsProgram, parse_template, read_template

_LIBRARY = resources.files(__package__) / "library"
# Known here too, since the two libraries share one set of names.
_PROGRAMS = resources.files("cnn_model") / "programs" / "library"
# Wide enough to catch the rules that are not Life-like, so that they are refused by name.
_RULE = re.compile(r"(?i)[bs]?(\d[\w-]*)?/[bs]?(\d[\w/-]*)?(:[\w,+*-]*)?|[bs]\d+([bs]\d*)?")


def template_names() -> list[str]:
    """The names of the templates in the library."""
    return _names_in(_LIBRARY)


def program_names() -> list[str]:
    """The names of the programs in the library."""
    return _names_in(_PROGRAMS)


def library_program_text(name: str) -> str:
    return (_PROGRAMS / f"{name}.toml").read_text(encoding="utf-8")


def _names_in(folder: Traversable) -> list[str]:
    files = (entry.name for entry in folder.iterdir())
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
    if name_or_path in program_names():
        raise IsProgram(
            f"{name_or_path} is a program, not a template; use load_program",
            library_program_text(str(name_or_path)),
            Path(f"{name_or_path}.toml"),
        )
    if isinstance(name_or_path, str) and _RULE.fullmatch(name_or_path):
        return template_for(Rule.parse(name_or_path))
    if isinstance(name_or_path, str) and not means_file(name_or_path):
        nearest = suggestion(name_or_path, names + program_names()) or "."
        raise InputError(
            f"no template is called {name_or_path!r}{nearest} Run `dtcnn list` for the library, "
            "or give a rule such as B36/S23, or a .toml or .tem file"
        )
    return read_template_file(Path(name_or_path))


def read_template_file(path: Path) -> Template:
    return read_tem(path) if _is_tem(path) else read_template(path)


def names_template(name_or_path: str | os.PathLike[str]) -> bool:
    """Whether the name alone tells that this is a template."""
    is_rule = isinstance(name_or_path, str) and _RULE.fullmatch(name_or_path) is not None
    return is_rule or name_or_path in template_names() or _is_tem(Path(name_or_path))


def _is_tem(path: Path) -> bool:
    return path.suffix.lower() == ".tem"


def means_file(word: str) -> bool:
    # Unlike Path's method, os.path.isfile takes a word that is too long to be a file's name.
    return "." in word or os.sep in word or os.path.isfile(word)  # noqa: PTH113
