"""Read a template from a TOML file. Each refusal names the file and the line."""

import re
import tomllib
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import fields
from decimal import Decimal
from fractions import Fraction
from pathlib import Path
from typing import Any

from cnn_model.errors import InputError
from cnn_model.files.source import read_source
from cnn_model.fixed import bounded, exact, whole
from cnn_model.functions import Function, Piece, Pieces, Points
from cnn_model.template import FieldError, Template, suggestion
from cnn_model.toml_lines import KeyPath, line_of

FORMAT = 1

_TEMPLATE_KEYS = ("format", *(field.name for field in fields(Template)))
_FUNCTION_KEYS = ("pieces", "otherwise", "points", "of")
_PIECE_KEYS = ("at", "from", "to", "value")

# By how tomllib's complaint begins.
_SYNTAX_MENDS = {
    "Invalid value": 'put text in quotes ("wrap"), and write numbers like 0.5 or -0.5',
    "Unclosed": "look for a missing comma or bracket, here or just above",
    "Cannot": "give each key and each table once",
    "Duplicate": "give each key once",
    "Expected newline": "give one value a line, with numbers like 0.5 and comments after #",
}


def read_template(path: Path) -> Template:
    text = _read_text(path)
    document = _parse_toml(text, path)
    try:
        return _template(document, default_name=path.stem)
    except _Refusal as refusal:
        raise InputError(f"{path}:{line_of(refusal.where, text)}: {refusal}") from None


class _Written(Decimal):
    """A decimal that messages quote as the file has it."""

    def __repr__(self) -> str:
        return str(self)


class _Refusal(Exception):
    def __init__(self, where: KeyPath, message: str) -> None:
        super().__init__(message)
        self.where = where


@contextmanager
def _blame(*where: str | int) -> Iterator[None]:
    try:
        yield
    except FieldError as error:
        raise _Refusal((*where, error.key), str(error)) from None
    except InputError as error:
        raise _Refusal(where, str(error)) from None


def _read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return read_source(file, str(path)).text
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}; check the template's path") from None
    except InputError:  # its mends are meant for patterns
        raise InputError(
            f"{path}: this is binary data, or text past the limit of 256 MiB; give a TOML template"
        ) from None


def _parse_toml(text: str, path: Path) -> dict[str, Any]:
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


def _template(document: dict[str, Any], default_name: str) -> Template:
    if not document:
        raise _Refusal((), "the template is empty; give it at least A, B or z")
    # Before the keys, since a later format may have keys that this one lacks.
    with _blame("format"):
        version = whole(document.pop("format", FORMAT), "format", 1)
        if version > FORMAT:
            raise InputError(
                f"the template has format {version}, but this dtcnn reads only format {FORMAT}; "
                "upgrade dtcnn"
            )
    _check_keys(document, (), _TEMPLATE_KEYS)
    tables = document.pop("functions", {})
    if not isinstance(tables, dict):
        raise _Refusal(("functions",), "each function is a table; start it with [functions.NAME]")
    functions = {name: _function(table, ("functions", name)) for name, table in tables.items()}
    with _blame():
        return Template(**{"name": default_name, **document}, functions=functions)


def _function(table: object, where: KeyPath) -> Function:
    name = where[-1]
    if not isinstance(table, dict):
        _refuse_if_top_level(where)
        raise _Refusal(where, f"{name!r} is no function; start each with [functions.NAME]")
    _check_keys(table, where, _FUNCTION_KEYS)
    if ("pieces" in table) == ("points" in table):
        fault = "both pieces and" if "pieces" in table else "neither pieces nor"
        raise _Refusal(where, f"the function {name!r} has {fault} points; give it one of them")
    if table.get("of", "difference") != "difference":
        raise _Refusal(
            (*where, "of"),
            f"of can only be 'difference', not {table['of']!r}; "
            "leave it out for a function of the neighbour",
        )
    return _pieces(table, where) if "pieces" in table else _points(table, where)


def _pieces(table: dict[str, Any], where: KeyPath) -> Pieces:
    if not isinstance(table["pieces"], list):
        raise _Refusal(
            (*where, "pieces"), "pieces must be a list, such as [{ at = 1, value = 0.5 }]"
        )
    pieces = [_piece(piece, (*where, "pieces", n)) for n, piece in enumerate(table["pieces"])]
    with _blame(*where, "otherwise"):
        otherwise = bounded(table.get("otherwise", 0), "otherwise")
    return Pieces(tuple(pieces), otherwise, of_difference="of" in table)


def _piece(table: object, where: KeyPath) -> Piece:
    if not isinstance(table, dict):
        raise _Refusal(where, "a piece must look like { from = 0, to = 1, value = 0.5 }")
    _check_keys(table, where, _PIECE_KEYS)
    if "value" not in table:
        raise _Refusal(where, "the piece has no value; add one, such as value = 0.5")
    if "at" in table and ("from" in table or "to" in table):
        raise _Refusal(where, "the piece is both a point and a range; keep at, or from and to")
    with _blame(*where):
        given = {key: exact(number, f"a piece's {key!r}") for key, number in table.items()}
        at = given.get("at")
        return Piece(given.get("from", at), given.get("to", at), given["value"])


def _points(table: dict[str, Any], where: KeyPath) -> Points:
    if "otherwise" in table:
        raise _Refusal(
            (*where, "otherwise"),
            "points stay constant beyond their ends, so otherwise would never apply; remove it",
        )
    where = (*where, "points")
    if not isinstance(table["points"], list):
        raise _Refusal(where, "points must be a list, such as [[-1, 0], [1, 0.5]]")
    points = [_point(pair, (*where, n)) for n, pair in enumerate(table["points"])]
    with _blame(*where):
        return Points(tuple(points), of_difference="of" in table)


def _point(pair: object, where: KeyPath) -> tuple[Fraction, Fraction]:
    if not isinstance(pair, list) or len(pair) != 2:
        raise _Refusal(where, f"a point must be a pair [x, y], not {pair!r}")
    with _blame(*where):
        return exact(pair[0], "a point's x"), bounded(pair[1], "a point's y")


def _check_keys(table: dict[str, Any], where: KeyPath, known: Sequence[str]) -> None:
    for key in table:
        if key not in known:
            _refuse_if_top_level((*where, key))
            mend = suggestion(key, known) or f"; the keys here are {', '.join(known)}"
            raise _Refusal((*where, key), f"unknown key {key!r}{mend}")


def _refuse_if_top_level(where: KeyPath) -> None:
    """TOML gives every key below a [heading] to that table, which surprises people."""
    if where[-1] in _TEMPLATE_KEYS:
        raise _Refusal(
            where,
            f"{where[-1]!r} is a key of the template, but here it falls inside a function; "
            "move it above the first [functions.NAME]",
        )
