"""Read a template from a TOML file. Each refusal names the file and the line."""

import re
import tomllib
import unicodedata
from decimal import Decimal
from pathlib import Path
from typing import Any

from cnn_model.errors import InputError
from cnn_model.files.source import read_source
from cnn_model.fixed import whole
from cnn_model.language.formats import LATEST_FORMAT
from cnn_model.language.keys import TEMPLATE_KEYS, FieldError, blame, check_keys
from cnn_model.language.layers import SUM_KEYS
from cnn_model.language.template import Template, beside_layers
from cnn_model.templates.toml_lines import line_of

# By how tomllib's complaint begins.
_SYNTAX_MENDS = {
    "Invalid value": 'put text in quotes ("wrap"), and write numbers like 0.5 or -0.5',
    "Unclosed": "look for a missing comma or bracket, here or just above",
    "Cannot": "give each key and each table once",
    "Duplicate": "give each key once",
    "Expected newline": "give one value a line, with numbers like 0.5 and comments after #",
}


class IsProgram(InputError):
    """A program where a template is due. It keeps the file's text, as a pipe gives it only once."""

    def __init__(self, message: str, text: str = "", path: Path = Path()) -> None:
        super().__init__(message)
        self.text, self.path = text, path


def read_template(path: Path) -> Template:
    return parse_template(read_text(path, "template"), path)


def parse_template(text: str, path: Path) -> Template:
    document = parse_toml(text, path)
    if "program" in document:
        raise IsProgram(f"{path} is a program, not a template; use load_program", text, path)
    try:
        return template_from(document, default_name=path.stem)
    except FieldError as error:
        raise InputError(f"{path}:{line_of(error.where, text)}: {error}") from None


class _Written(Decimal):
    """A decimal that messages quote as the file has it."""

    def __repr__(self) -> str:
        return str(self)


def read_text(path: Path, kind: str) -> str:
    try:
        with path.open("rb") as file:
            return read_source(file, str(path)).text
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}; check the {kind}'s path") from None
    except InputError:  # its mends are meant for patterns
        raise InputError(
            f"{path}: this is binary data, or text past the limit of 256 MiB; give a TOML {kind}"
        ) from None


def parse_toml(text: str, path: Path) -> dict[str, Any]:
    try:
        document = tomllib.loads(text, parse_float=_Written)
        repr(document)  # fails now, not in a later message, on a huge hexadecimal number
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path}:{_explain_syntax(error, text)}") from None
    except (ValueError, ArithmeticError):
        raise InputError(f"{path}: a number has too many digits; shorten it") from None
    except RecursionError:
        raise InputError(f"{path}: brackets nest too deeply; a template needs three") from None
    return document


def _explain_syntax(error: tomllib.TOMLDecodeError, text: str) -> str:
    """`LINE: cause; mend`. Before Python 3.14, only tomllib's message has the place."""
    cause, _, place = str(error).rpartition(" (at ")
    found = re.match(r"line (\d+), column (\d+)", place)
    line = int(found[1]) if found else text.rstrip().count("\n") + 1
    culprit = text.split("\n", line)[line - 1][int(found[2]) - 1 :][:1] if found else ""
    if culprit.isascii():
        mends = (mend for start, mend in _SYNTAX_MENDS.items() if cause.startswith(start))
        mend = next(mends, "a template is made of lines such as z = -0.5")
    else:  # pasted from a paper or a web page, and hard to tell from the plain character
        mend = f"retype the {unicodedata.name(culprit, 'character').lower()} in plain ASCII"
    return f"{line}: not valid TOML ({cause}); {mend}"


def take_format(document: dict[str, Any], kind: str) -> None:
    """Call it before checking the keys, since a later format may have keys that this one lacks."""
    with blame("format"):
        version = whole(document.pop("format", LATEST_FORMAT), "format", 1)
        if version > LATEST_FORMAT:
            raise InputError(
                f"the {kind} has format {version}, but this dtcnn reads only up to format "
                f"{LATEST_FORMAT}; upgrade dtcnn"
            )


def template_from(document: dict[str, Any], default_name: str) -> Template:
    if not document:
        raise FieldError((), "the template is empty; give it at least A, B or z")
    take_format(document, "template")
    for key in document:
        if key in ("templates", "parameters") or (
            key == "inputs" and isinstance(document[key], dict)
        ):
            mend = 'put program = """...""" above the first [table]'
            raise FieldError((key,), f"only a program has {key}; {mend}")
    check_keys(document, (), TEMPLATE_KEYS)
    for key in SUM_KEYS if document.get("layers") else ():
        if key in document:  # even as zero, which a Template cannot tell from its default
            raise beside_layers(key)
    return Template(**{"name": default_name, **document})
