"""A template after lowering: planes of cells, and the updates that step them.

Every number here is an integer code. The analysis, the kernels, the hardware, the proofs and the
benches see only this form, so none of them knows what A, B or a time step is.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from cnn_model.fixed import Codes, Format
from cnn_model.language.functions import Function, function_codes

Position = tuple[int, int]  # (down, right)
State = dict[str, Codes]  # each plane's cells, by its name


class Input(NamedTuple):
    """One of the pictures that a run is given."""

    name: str
    binary: bool


class Plane(NamedTuple):
    """A value for each cell. It starts as a picture, or as one code everywhere."""

    name: str
    start: Input | int


class Read(NamedTuple):
    """A plane's value in a cell's neighbour, or in the cell itself."""

    plane: str
    down: int = 0
    right: int = 0

    @property
    def position(self) -> Position:
        return self.down, self.right

    @property
    def at_centre(self) -> bool:
        return self.position == (0, 0)


@dataclass(frozen=True)
class Table:
    """A function in place of a weight, from a code with F fraction bits to one with F + C."""

    name: str
    function: Function = field(hash=False)
    format: Format
    reach: int  # the largest argument, either way

    @cached_property
    def values(self) -> Codes:
        """For each argument from -reach to reach."""
        frac, arguments = self.format.signal_frac, np.arange(-self.reach, self.reach + 1)
        return function_codes(self.function, arguments, frac, self.format.weight_frac) << frac


@dataclass(frozen=True)
class Term:
    """A weight, or a table, applied to what is read.

    With `taken_from`, the argument is the cell's own value in that plane less what is read.
    """

    read: Read
    gain: int | Table
    taken_from: str | None = None

    @property
    def planes(self) -> set[str]:
        return {self.read.plane, self.taken_from or self.read.plane}

    @property
    def crosses_planes(self) -> bool:
        return len(self.planes) > 1

    def contribution(self, argument: Codes) -> Codes:
        if isinstance(self.gain, Table):
            return self.gain.values[np.add(argument, self.gain.reach, dtype=np.intp)]
        return np.multiply(argument, self.gain, dtype=np.int64)


@dataclass(frozen=True)
class OutputFunction:
    """It takes the rounded x, and its result is clipped."""

    name: str
    function: Function = field(hash=False)


class Parameter(NamedTuple):
    """A signed code that hardware takes from a register, and x gains `weight` times.

    The model never runs one, as it knows the number. The analysis allows for every value.
    """

    name: str
    bits: int
    weight: int


@dataclass(frozen=True)
class Update:
    """A plane's next value: output(x), where x is the bias plus the terms, over 2^shift.

    The sum has F + C fraction bits, so that no product is rounded. With `where`, only cells that
    are above 0 in that plane change.
    """

    plane: str
    bias: int
    terms: tuple[Term, ...]
    shift: int
    output: str | OutputFunction  # "saturate", "sign" or a function
    format: Format
    where: str | None = None
    layer: str | None = None  # its name in the template, if that has layers
    parameter: Parameter | None = None

    @property
    def surplus_bits(self) -> int:
        """How many more fraction bits x has than a signal."""
        return self.format.weight_frac + self.shift

    @property
    def reads(self) -> set[Read]:
        centres = [term.taken_from for term in self.terms if term.taken_from]
        centres += [self.where, self.plane] if self.where else []
        return {term.read for term in self.terms} | set(map(Read, centres))

    @property
    def planes_read(self) -> set[str]:
        return {read.plane for read in self.reads}


@dataclass(frozen=True)
class System:
    """All the updates happen at once, from the old values. The other planes are fixed."""

    name: str
    planes: tuple[Plane, ...]
    updates: tuple[Update, ...]
    result: str  # the plane that is drawn, written and counted
    inputs: tuple[Input, ...]  # in the order in which video carries them
    boundary: int | str  # a code, "wrap" or "zero-flux"
    format: Format
    steps_per_generation: int

    @cached_property
    def terms(self) -> tuple[Term, ...]:
        return tuple(term for update in self.updates for term in update.terms)

    @cached_property
    def radius(self) -> int:
        return max((max(map(abs, term.read.position)) for term in self.terms), default=0)

    @property
    def updated(self) -> list[str]:
        return [update.plane for update in self.updates]

    @property
    def fixed(self) -> list[str]:
        return [plane.name for plane in self.planes if plane.name not in self.updated]

    @property
    def planes_read(self) -> set[str]:
        return {plane for update in self.updates for plane in update.planes_read}

    @property
    def is_binary(self) -> bool:
        """Whether the main picture is."""
        return self.inputs[0].binary

    def start_of(self, plane: str) -> Input | int:
        return dict(self.planes)[plane]

    def start(self, pictures: Mapping[str, Codes]) -> State:
        """The state at step 0, from the codes of each input."""
        like = pictures[self.inputs[0].name]
        return {
            name: pictures[start.name] if isinstance(start, Input) else np.full_like(like, start)
            for name, start in self.planes
        }

    def pictures_in(self, state: State) -> dict[str, Codes]:
        """The inverse of `start`. Where planes share a picture, a fixed one speaks for them."""
        holders = {self.start_of(plane): plane for plane in (*self.updated, *self.fixed)}
        return {each.name: state[holders[each]] for each in self.inputs}

    def codes_of(self, start: Input | int) -> Codes:
        """All that a plane with this start can hold at step 0."""
        one = self.format.one
        if isinstance(start, int):
            return np.array([start])
        return np.array([-one, one]) if start.binary else np.arange(-one, one + 1)


def are_equal(state: State, other: State) -> bool:
    return all(np.array_equal(codes, other[plane]) for plane, codes in state.items())
