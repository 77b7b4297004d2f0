"""Functions from their tables, which a template's file and `Template` give alike."""

from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction
from typing import Any

from cnn_model.fixed import bounded, exact
from cnn_model.language.functions import Function, Piece, Pieces, Points
from cnn_model.language.keys import FieldError, KeyPath, blame, check_keys, refuse_if_top_level
from cnn_model.language.values import parse_switch

_FUNCTION_KEYS = ("pieces", "otherwise", "points", "of", "times_argument")
_ARGUMENTS = ("difference", "output-difference")
_PIECE_KEYS = ("at", "from", "to", "value")


def functions_from(tables: object) -> dict[str, Function]:
    if not isinstance(tables, Mapping):
        raise FieldError(("functions",), "each function is a table; start it with [functions.NAME]")
    return {name: _function(table, ("functions", name)) for name, table in tables.items()}


def _function(table: object, where: KeyPath) -> Function:
    name = where[-1]
    if not isinstance(name, str):
        raise FieldError(where, f"a function's name must be text, not {name!r}")
    if isinstance(table, Function):
        return table
    if not isinstance(table, Mapping):
        refuse_if_top_level(where)
        raise FieldError(where, f"{name!r} is no function; start each with [functions.NAME]")
    check_keys(table, where, _FUNCTION_KEYS)
    if ("pieces" in table) == ("points" in table):
        fault = "both pieces and" if "pieces" in table else "neither pieces nor"
        raise FieldError(where, f"the function {name!r} has {fault} points; give it one of them")
    if table.get("of", "difference") not in _ARGUMENTS:
        raise FieldError(
            (*where, "of"),
            f"of can only be 'difference' or 'output-difference', not {table['of']!r}; "
            "leave it out for a function of the neighbour",
        )
    with blame(*where, "times_argument"):
        times_argument = parse_switch(table.get("times_argument", False), "times_argument")
    return replace(
        _pieces(table, where) if "pieces" in table else _points(table, where),
        of_difference="of" in table,
        from_output=table.get("of") == "output-difference",
        times_argument=times_argument,
    )


def _pieces(table: Mapping[str, Any], where: KeyPath) -> Pieces:
    if not isinstance(table["pieces"], list | tuple):
        raise FieldError(
            (*where, "pieces"), "pieces must be a list, such as [{ at = 1, value = 0.5 }]"
        )
    pieces = [_piece(piece, (*where, "pieces", n)) for n, piece in enumerate(table["pieces"])]
    with blame(*where, "otherwise"):
        otherwise = bounded(table.get("otherwise", 0), "otherwise")
    return Pieces(tuple(pieces), otherwise)


def _piece(table: object, where: KeyPath) -> Piece:
    if not isinstance(table, Mapping):
        raise FieldError(where, "a piece must look like { from = 0, to = 1, value = 0.5 }")
    check_keys(table, where, _PIECE_KEYS)
    if "value" not in table:
        raise FieldError(where, "the piece has no value; add one, such as value = 0.5")
    if "at" in table and ("from" in table or "to" in table):
        raise FieldError(where, "the piece is both a point and a range; keep at, or from and to")
    with blame(*where):
        given = {key: exact(number, f"a piece's {key!r}") for key, number in table.items()}
        at = given.get("at")
        return Piece(given.get("from", at), given.get("to", at), given["value"])


def _points(table: Mapping[str, Any], where: KeyPath) -> Points:
    if "otherwise" in table:
        raise FieldError(
            (*where, "otherwise"),
            "points stay constant beyond their ends, so otherwise would never apply; remove it",
        )
    where = (*where, "points")
    pairs = table["points"].tolist() if hasattr(table["points"], "tolist") else table["points"]
    if not isinstance(pairs, list | tuple):
        raise FieldError(where, "points must be a list, such as [[-1, 0], [1, 0.5]]")
    points = [_point(pair, (*where, n)) for n, pair in enumerate(pairs)]
    with blame(*where):
        return Points(tuple(points))


def _point(pair: object, where: KeyPath) -> tuple[Fraction, Fraction]:
    if not isinstance(pair, list | tuple) or len(pair) != 2:
        raise FieldError(where, f"a point must be a pair [x, y], not {pair!r}")
    with blame(*where):
        return exact(pair[0], "a point's x"), bounded(pair[1], "a point's y")
