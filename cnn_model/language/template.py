"""A template: the network's mathematics in exact numbers, before any word length is chosen."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cnn_model.errors import InputError
from cnn_model.fixed import SIGNAL_FRACS, WEIGHT_FRACS, Format, bounded, whole
from cnn_model.language.display import SETTINGS, template_html
from cnn_model.language.formats import SINCE_2, stable_repr, uses_format_2
from cnn_model.language.function_tables import functions_from
from cnn_model.language.functions import Function
from cnn_model.language.keys import FieldError, blame
from cnn_model.language.layers import INHERITED_KEYS, SUM_KEYS, Layer, layers_from, unknown_layer
from cnn_model.language.rule import Rule
from cnn_model.language.values import (
    ZERO,
    Boundary,
    Entry,
    Matrix,
    Start,
    one_of,
    parse_boundary,
    parse_map_weight,
    parse_matrix,
    parse_output,
    parse_start,
    parse_switch,
    parse_text,
    parse_time_step,
    parts_of,
)

SOLE_LAYER = "y"  # what the one layer of a template without `layers` is called

_Check = Callable[[Any, str], object]


@dataclass(frozen=True, kw_only=True, repr=False)
class Template:
    """The fields are the keys of a template file, and take the same values.

    A table is a dict, and a matrix may be a NumPy array.
    """

    name: str = "template"
    description: str = ""
    A: Matrix = ZERO
    B: Matrix = ZERO
    z: Fraction = Fraction(0)
    input: str = "grey"
    initial: Start = "input"
    boundary: Boundary = Fraction(-1)
    output: str = "saturate"
    time_step: Fraction = Fraction(1)
    steps_per_generation: int = 1
    steps: int | None = None
    rule: str | None = None
    functions: Mapping[str, Function] = field(default_factory=dict, hash=False)
    bias_map: Fraction = field(default=Fraction(0), metadata=SINCE_2)
    mask: bool = field(default=False, metadata=SINCE_2)
    signal_frac: int | None = field(default=None, metadata=SINCE_2)
    weight_frac: int | None = field(default=None, metadata=SINCE_2)
    layers: Mapping[str, Layer] = field(default_factory=dict, hash=False, metadata=SINCE_2)
    result: str | None = field(default=None, metadata=SINCE_2)

    __repr__ = stable_repr

    def __post_init__(self) -> None:
        functions = functions_from(self.functions)
        object.__setattr__(self, "functions", functions)
        checks: dict[str, _Check] = {
            "name": parse_text,
            "description": parse_text,
            "A": lambda value, key: parse_matrix(value, key, functions),
            "B": lambda value, key: parse_matrix(value, key, functions),
            "z": bounded,
            "input": lambda value, key: one_of(value, key, ("binary", "grey")),
            "initial": parse_start,
            "boundary": lambda value, _: parse_boundary(value),
            "output": lambda value, key: parse_output(value, key, functions),
            "time_step": parse_time_step,
            "steps_per_generation": lambda value, key: whole(value, key, 1),
            "steps": _optional(lambda value, key: whole(value, key, 0)),
            "rule": _optional(lambda value, key: str(Rule.parse(parse_text(value, key)))),
            "bias_map": parse_map_weight,
            "mask": parse_switch,
            "signal_frac": _optional(_within(SIGNAL_FRACS)),
            "weight_frac": _optional(_within(WEIGHT_FRACS)),
        }
        for key, check in checks.items():
            with blame(key):
                object.__setattr__(self, key, check(getattr(self, key), key))
        defaults = {key: getattr(self, key) for key in INHERITED_KEYS}
        object.__setattr__(self, "layers", layers_from(self.layers, defaults, functions))
        for key in SUM_KEYS if self.layers else ():
            if getattr(self, key) not in (ZERO, 0):
                raise beside_layers(key)
        if self.result is not None:
            with blame("result"):
                if not self.layers:
                    raise InputError("result names a layer, but there is no [layers.NAME]")
                object.__setattr__(self, "result", _layer_called(self, self.result).name)

    def entries(self) -> Iterator[tuple[str, int, int, Fraction | str]]:
        """Each part of the top's A and B as (plane, down, right, part). A reads "y", and B "u"."""
        for plane, matrix in (("y", self.A), ("u", self.B)):
            for down, right, part in parts_of(matrix):
                yield plane, down, right, part

    def matrix(self, key: str, layer: str | None = None) -> NDArray[Any]:
        """The matrix "A", "B" or "from.NAME" of a layer, by default the result, as floats.

        If it names functions, the array is of objects, which `Template` takes back as they are.
        """
        chosen = result_layer(self) if layer is None else _layer_called(self, layer)
        matrices = {f"from.{name}": ZERO for name in self.layers}
        matrices |= {coupling.key: coupling.matrix for coupling in chosen.couplings}
        rows = matrices[one_of(key, "the matrix", sorted(matrices))]
        array = np.empty((len(rows), len(rows)), object)
        for i, j in np.ndindex(array.shape):
            array[i, j] = _plain(rows[i][j])
        return array.astype(float) if all(isinstance(e, float) for e in array.flat) else array

    def _repr_html_(self) -> str:
        settings = {key: getattr(self, key) for key in SETTINGS}
        layers = layers_of(self).values()
        return template_html(self.name, self.description, settings, layers, self.functions)


def layers_of(template: Template) -> dict[str, Layer]:
    """A template without `layers` has one all the same."""
    if template.layers:
        return dict(template.layers)
    own = {key: getattr(template, key) for key in (*SUM_KEYS, *INHERITED_KEYS)}
    return {SOLE_LAYER: Layer(name=SOLE_LAYER, **own)}


def result_layer(template: Template) -> Layer:
    layers = layers_of(template)
    return layers[template.result or list(layers)[-1]]


def default_format(template: Template) -> Format:
    own = {key: getattr(template, key) for key in ("signal_frac", "weight_frac")}
    return Format(**{key: bits for key, bits in own.items() if bits is not None})


def file_format(template: Template) -> int:
    """The earliest version of the file format that can hold the template."""
    return 2 if any(map(uses_format_2, [template, *template.functions.values()])) else 1


def beside_layers(key: str) -> FieldError:
    return FieldError((key,), f"with layers, {key} belongs to a layer; move it below [layers.NAME]")


def _layer_called(template: Template, name: object) -> Layer:
    layers = layers_of(template)
    text = str(name) if isinstance(name, int) else name  # the layers of a .tem file are numbered
    if not isinstance(text, str) or text not in layers:
        raise InputError(unknown_layer(name, list(layers)))
    return layers[text]


def _plain(entry: Entry) -> object:
    parts = [part if isinstance(part, str) else float(part) for part in entry]
    if not any(isinstance(part, str) for part in entry):
        return float(sum(Fraction(part) for part in entry))
    return parts[0] if len(parts) == 1 else parts


def _optional(check: _Check) -> _Check:
    return lambda value, key: None if value is None else check(value, key)


def _within(allowed: range) -> _Check:
    return lambda value, key: whole(value, key, allowed[0], allowed[-1])
