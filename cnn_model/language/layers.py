"""A layer of a network, and its table in a template's file."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, NamedTuple

from cnn_model.fixed import bounded
from cnn_model.language.functions import Function
from cnn_model.language.keys import (
    FieldError,
    KeyPath,
    blame,
    check_keys,
    refuse_if_top_level,
    suggestion,
)
from cnn_model.language.values import (
    ZERO,
    Matrix,
    Start,
    parse_map_weight,
    parse_matrix,
    parse_output,
    parse_start,
    parse_time_step,
)

MAX_LAYERS = 8
INHERITED_KEYS = ("initial", "output", "time_step")  # at the top, these are the layers' defaults
SUM_KEYS = ("A", "B", "z", "bias_map")  # and these cannot stand beside layers

_NAME = re.compile(r"[A-Za-z0-9_-]{1,32}")


class Coupling(NamedTuple):
    """A matrix, and the layer whose y it weighs. For B, which weighs u, `source` is None."""

    key: str
    source: str | None
    matrix: Matrix


@dataclass(frozen=True, kw_only=True)
class Layer:
    """A plane of cells with its own y. `sources` is the key `from`."""

    name: str
    A: Matrix = ZERO
    B: Matrix = ZERO
    sources: Mapping[str, Matrix] = field(default_factory=dict, hash=False)
    z: Fraction = Fraction(0)
    bias_map: Fraction = Fraction(0)
    initial: Start
    output: str
    time_step: Fraction

    @property
    def couplings(self) -> Iterator[Coupling]:
        yield Coupling("A", self.name, self.A)
        for source, matrix in self.sources.items():
            yield Coupling(f"from.{source}", source, matrix)
        yield Coupling("B", None, self.B)


def layers_from(
    tables: object, defaults: Mapping[str, Any], functions: Mapping[str, Function]
) -> dict[str, Layer]:
    """`defaults` has the top's value of each inherited key."""
    if not isinstance(tables, Mapping):
        raise FieldError(("layers",), "each layer is a table; start it with [layers.NAME]")
    names = list(tables)
    if len(names) > MAX_LAYERS:
        raise FieldError(
            ("layers", names[MAX_LAYERS]),
            f"the layer {names[MAX_LAYERS]!r} is past the limit of {MAX_LAYERS} layers",
        )
    for name in names:
        if not isinstance(name, str) or not _NAME.fullmatch(name):
            raise FieldError(
                ("layers", name),
                f"{name!r} cannot name a layer; use up to 32 letters, digits, _ and -",
            )
    return {name: _layer(name, tables[name], names, defaults, functions) for name in names}


def unknown_layer(name: object, names: list[str]) -> str:
    mend = suggestion(str(name), names) or f"; the layers are {', '.join(names)}"
    return f"no layer is called {name!r}{mend}"


def _layer(
    name: str,
    table: object,
    names: list[str],
    defaults: Mapping[str, Any],
    functions: Mapping[str, Function],
) -> Layer:
    where = "layers", name
    if isinstance(table, Layer):
        keys = (*SUM_KEYS, *INHERITED_KEYS)
        table = {"from": table.sources} | {key: getattr(table, key) for key in keys}
    if not isinstance(table, Mapping):
        refuse_if_top_level(where)
        raise FieldError(where, f"{name!r} is no layer; start each with [layers.NAME]")
    checks: dict[str, Callable[[Any, str], object]] = {
        "A": lambda value, key: parse_matrix(value, key, functions),
        "B": lambda value, key: parse_matrix(value, key, functions),
        "z": bounded,
        "bias_map": parse_map_weight,
        "initial": parse_start,
        "output": lambda value, key: parse_output(value, key, functions),
        "time_step": parse_time_step,
    }
    check_keys(table, where, [*checks, "from"])
    settings = dict(defaults)
    for key, check in checks.items():
        if key in table:
            with blame(*where, key):
                settings[key] = check(table[key], key)
    sources = _sources(table.get("from", {}), (*where, "from"), names, functions)
    return Layer(name=name, sources=sources, **settings)


def _sources(
    table: object, where: KeyPath, names: list[str], functions: Mapping[str, Function]
) -> dict[str, Matrix]:
    if not isinstance(table, Mapping):
        raise FieldError(where, "from needs a layer's name, as in from.NAME = [[1]]")
    sources = {}
    for source, rows in table.items():
        if source not in names:
            raise FieldError((*where, source), unknown_layer(source, names))
        with blame(*where, source):
            sources[source] = parse_matrix(rows, f"from.{source}", functions)
    return sources
