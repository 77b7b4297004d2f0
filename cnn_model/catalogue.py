"""Find a template by its name in the library, or by its path."""

import os
from importlib import resources
from pathlib import Path

from cnn_model.errors import InputError
from cnn_model.template import Template, suggestion
from cnn_model.template_file import read_template

_LIBRARY = resources.files("cnn_model") / "library"


def template_names() -> list[str]:
    """The names of the templates in the library."""
    files = (entry.name for entry in _LIBRARY.iterdir())
    return sorted(name.removesuffix(".toml") for name in files if name.endswith(".toml"))


def load_template(name_or_path: str | os.PathLike[str]) -> Template:
    """A library name wins over a file of the same name, which `./NAME` reaches."""
    names = template_names()
    if name_or_path in names:
        with resources.as_file(_LIBRARY / f"{name_or_path}.toml") as path:
            return read_template(path)
    if isinstance(name_or_path, str) and not _means_file(name_or_path):
        nearest = suggestion(name_or_path, names) or "."
        raise InputError(
            f"no template is called {name_or_path!r}{nearest} "
            "Run `dtcnn list` for the library, or give the path of a .toml file"
        )
    return read_template(Path(name_or_path))


def _means_file(word: str) -> bool:
    # Unlike Path's method, os.path.isfile takes a word that is too long to be a file's name.
    return "." in word or os.sep in word or os.path.isfile(word)  # noqa: PTH113
