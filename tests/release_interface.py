"""What a program can lean on, as plain data: names, parameters, members, flags and JSON keys.

`python tests/release_interface.py`, with a release installed, prints that release's record.
"""

import dataclasses
import inspect
import json
import re
import subprocess
import sys
from importlib import import_module

MODULES = ["cnn_model", "cnn_model.files", "cnn_hdl", "cnn_hdl.proof", "cnn_sim"]


def parameters(function):
    """Each parameter's name, kind and default, in order."""
    return [
        [each.name, each.kind.name, None if each.default is each.empty else repr(each.default)]
        for each in inspect.signature(function).parameters.values()
    ]


def members(kind):
    """A class's public members. A method has its parameters, and anything else has None."""
    ours = [base for base in kind.__mro__ if base.__module__.startswith("cnn_")]
    names = {name for base in ours for name in vars(base)}
    if dataclasses.is_dataclass(kind):
        names |= {field.name for field in dataclasses.fields(kind)}
    found = {}
    for name in sorted(names):
        member = getattr(kind, name, None)
        if name == "__init__" or not name.startswith("_"):
            found[name] = parameters(member) if _is_method(member) else None
    return found


def _is_method(member):
    return inspect.isfunction(member) or inspect.ismethod(member)


def describe(exported):
    if inspect.isclass(exported):
        errors = [base.__name__ for base in exported.__mro__ if issubclass(base, BaseException)]
        return {"members": members(exported), "caught_as": errors}
    if callable(exported):
        return {"parameters": parameters(exported)}
    return {"value": exported}


def flags(help_text):
    """The flags that a command's help lists, each with the choices that it shows."""
    found = {}
    for names, choices in re.findall(r"^  ((?:-\w, )?--[\w-]+)(?: \[(\S+)\])?", help_text, re.M):
        for name in names.split(", "):
            found[name] = choices.split("|") if choices else []
    return found


def key_paths(value, above=""):
    """Every key of some JSON, such as `runs[].seed`."""
    if isinstance(value, list):
        return {path for item in value for path in key_paths(item, f"{above}[]")}
    if not isinstance(value, dict):
        return set()
    paths = set()
    for key, item in value.items():
        path = f"{above}.{key}" if above else key
        paths |= {path} | key_paths(item, path)
    return paths


def _help(*command):
    arguments = [sys.executable, "-m", "dtcnn", *command, "--help"]
    return subprocess.check_output(arguments, text=True)


if __name__ == "__main__":
    commands = re.findall(r"^  (\w+)  ", _help(), re.M)
    names = {
        f"{module.__name__}.{name}": describe(getattr(module, name))
        for module in map(import_module, MODULES)
        for name in module.__all__
    }
    record = {"names": names, "flags": {command: flags(_help(command)) for command in commands}}
    sections = (
        f'"{title}": {{\n' + ",\n".join(f'"{k}": {json.dumps(v)}' for k, v in rows.items()) + "\n}"
        for title, rows in record.items()
    )
    print("{" + ",\n".join(sections) + "}")
