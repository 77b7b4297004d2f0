"""Find a program by its name in the library, or by its path."""

import os
from collections.abc import Mapping
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from cnn_model.arguments import as_path
from cnn_model.errors import InputError
from cnn_model.language.keys import suggestion
from cnn_model.programs.files import parse_program, read_program
from cnn_model.programs.program import Program
from cnn_model.templates.catalogue import (
    library_program_text,
    means_file,
    names_template,
    program_names,
)

_CHANGEABLE = [each.name for each in fields(Program) if each.init and each.name != "_origin"]


def load_program(name_or_path: str | os.PathLike[str], **changes: Any) -> Program:
    """Take a library name, or the path of a .toml file.

    Each change that is not None replaces a field of the Program. `parameters` need name only those
    that change.
    """
    path, names = as_path(name_or_path, "the program's name"), program_names()
    if name_or_path in names:
        program = parse_program(library_program_text(path.name), Path(f"{path.name}.toml"))
    elif names_template(name_or_path):
        raise InputError(f"{name_or_path} is a template, not a program; use load_template")
    elif isinstance(name_or_path, str) and not means_file(name_or_path):
        nearest = suggestion(name_or_path, names) or "."
        raise InputError(
            f"no program is called {name_or_path!r}{nearest} Run `dtcnn list` for the library, "
            "or give a .toml file"
        )
    else:
        program = read_program(path)
    return changed(program, **changes)


def changed(program: Program, /, **changes: Any) -> Program:
    for key in changes:
        if key not in _CHANGEABLE:
            mend = suggestion(key, _CHANGEABLE) or f"; it has {', '.join(_CHANGEABLE)}"
            if key in program.parameters:
                mend = f"; give parameters={{{key!r}: VALUE}}"
            raise InputError(f"a program has no setting {key!r}{mend}")
    changes = {key: value for key, value in changes.items() if value is not None}
    if isinstance(values := changes.get("parameters"), Mapping):
        for name in values:
            _require_parameter(program, name)
        changes["parameters"] = {**program.parameters, **values}
    if "text" in changes:
        changes["_origin"] = None
    return replace(program, **changes) if changes else program


def _require_parameter(program: Program, name: object) -> None:
    if name not in program.parameters:
        known = list(program.parameters)
        mend = suggestion(str(name), known) or f"; it has {', '.join(known) or 'none'}"
        raise InputError(f"{program.name!r} has no parameter {name!r}{mend}")
