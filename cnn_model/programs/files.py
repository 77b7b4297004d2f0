"""A program's TOML file, read and written. Each refusal names the file and the line."""

import warnings
from pathlib import Path
from typing import Any

from cnn_model.arguments import as_path, check_instance
from cnn_model.errors import InputError, SettingWarning, warn
from cnn_model.language.keys import TEMPLATE_KEYS, FieldError, blame, suggestion
from cnn_model.language.template import Template
from cnn_model.language.values import boundary_text, parse_text
from cnn_model.programs.program import Origin, Program
from cnn_model.support.atomic import PathLike, replacing
from cnn_model.templates.catalogue import read_template_file
from cnn_model.templates.toml_lines import line_of, lines_of_string
from cnn_model.templates.toml_reader import parse_toml, read_text, take_format
from cnn_model.templates.toml_writer import multiline, template_toml, toml_value

FORMAT = 2
KEYS = (
    "format",
    "name",
    "description",
    "inputs",
    "parameters",
    "boundary",
    "signal_frac",
    "weight_frac",
    "program",
    "templates",
)


def read_program(path: PathLike) -> Program:
    path = as_path(path, "the program's file")
    return parse_program(read_text(path, "program"), path)


def parse_program(text: str, path: Path) -> Program:
    document = parse_toml(text, path)
    try:
        _require_text(document)
        take_format(document, "program")
        _check_keys(document)
        with blame("program"):
            body = parse_text(document.pop("program"), "program")
        if isinstance(tables := document.get("templates"), dict):
            document["templates"] = {
                name: _from_file_if_named(name, table, path.parent)
                for name, table in tables.items()
            }
        origin = Origin(str(path), lines_of_string(("program",), text))
        return Program(body, **{"name": path.stem, **document}, _origin=origin)
    except FieldError as error:
        raise InputError(f"{path}:{line_of(error.where, text)}: {error}") from None


def _require_text(document: dict[str, Any]) -> None:
    if "program" not in document:
        raise FieldError(
            (),
            "there is no key `program` above the first [table], so this is no program; "
            "read a template with load_template",
        )


def _check_keys(document: dict[str, Any]) -> None:
    for key in document:
        if key not in KEYS:
            mend = suggestion(key, KEYS) or f"; the keys here are {', '.join(KEYS)}"
            if key in TEMPLATE_KEYS:
                mend = "; it is a template's key, so move it below [templates.NAME]"
            raise FieldError((key,), f"a program has no key {key!r}{mend}")


def _from_file_if_named(name: str, table: object, folder: Path) -> object:
    if not isinstance(table, dict) or "file" not in table:
        return table
    for key in table:
        if key != "file":
            raise FieldError(
                ("templates", name, key),
                f"{key} cannot stand beside file; set it in that file, or in the call",
            )
    with blame("templates", name, "file"), warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        path = folder / as_path(table["file"], "file")
        template = read_template_file(path)
    for each in caught:  # a .tem file's advice is in flags, which a program does not take
        mend = f" (for a program, give the flags to `dtcnn show {path} -o {path.stem}.toml`)"
        warn(f"{each.message}{mend if isinstance(each.message, SettingWarning) else ''}")
    return template


def program_toml(program: Program) -> str:
    """It needs no other file, and loads back equal but for the roundings, which no file holds."""
    boundary = program.boundary
    settings = {
        "format": FORMAT,
        "name": program.name,
        "description": program.description or None,
        "inputs": program.inputs,
        "parameters": program.parameters or None,
        "boundary": boundary_text(boundary) if boundary == -1 else boundary,
        "signal_frac": program.signal_frac,
        "weight_frac": program.weight_frac,
    }
    lines = [f"{key} = {_value(value)}" for key, value in settings.items() if value is not None]
    head = "\n".join([*lines, f"program = {multiline(program.text)}\n"])
    tables = (template_toml(each, f"templates.{name}") for name, each in program.templates.items())
    return "\n".join([head, *tables])


def _value(value: Any) -> str:
    if not isinstance(value, dict):
        return toml_value(value)
    return f"{{ {', '.join(f'{name} = {toml_value(each)}' for name, each in value.items())} }}"


def save_template(path: PathLike, template: Template | Program) -> None:
    """Write a .toml file that `load_template` reads, or for a program, `load_program`."""
    if isinstance(template, Program):
        kind, text = "program", program_toml(template)
    else:
        check_instance(template, Template)
        kind, text = "template", template_toml(template)
    if as_path(path, "the file's name").suffix.lower() != ".toml":
        raise InputError(f"{path}: a {kind}'s name must end in .toml")
    with replacing(path) as scratch:
        scratch.write_bytes(text.encode())
