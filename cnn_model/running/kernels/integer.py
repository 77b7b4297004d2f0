"""The general kernel: the narrowest integers that hold the sums, and tables for the functions."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cnn_model.analysis.reach import output_span
from cnn_model.arithmetic import reference
from cnn_model.arithmetic.system import OutputFunction, Read, State, System, Table, Term, Update
from cnn_model.fixed import Codes
from cnn_model.running.kernels.compiler import function_source, indented, load_kernel
from cnn_model.running.kernels.stepper import Stepper, border_mode

_MOST_JUMPS = 6


class IntegerEngine:
    def __init__(self, system: System, state: State, threads: int | None) -> None:
        self._system, kernel = system, integer_kernel(system)
        self._fixed = {plane: state[plane] for plane in system.fixed}
        held, radius = kernel.held(state), system.radius
        arguments = held, kernel.drives(held), kernel.tables, radius, border_mode(system.boundary)
        cells, height = _stacked(system, state, system.updated), len(state[system.result])
        self._stepper = Stepper(kernel.module, cells, height, radius, arguments, threads)

    def advance(self, generations: int) -> list[int]:
        return self._stepper.advance(generations, self._system.steps_per_generation)

    def state(self) -> State:
        inner = slice(self._system.radius, -self._system.radius or None)
        planes = self._stepper.current[:, inner, inner].copy()
        return dict(zip(self._system.updated, planes, strict=True)) | self._fixed

    def memory(self) -> NDArray[Any]:
        return self._stepper.current


class IntegerKernel:
    """The updated planes are stacked in `cells`, and the fixed ones that are read in `held`.

    An update's drive is the part of its x that is the same at every step, so it is added up once.
    """

    def __init__(self, system: System) -> None:
        self._system = system
        self._held = [plane for plane in system.fixed if plane in system.planes_read]
        self._driven = [update for update in system.updates if self._drive_terms(update)]
        self._entries: list[Codes] = [np.zeros(1, int)]
        self._starts: dict[object, int] = {}
        self.zeros = {update.plane: _low_zeros(update) for update in system.updates}
        self._bits = max(_bits_for(update, self.zeros[update.plane]) for update in system.updates)
        self._int = f"i{self._bits}"
        self._difference_int = "i16" if 2 * system.format.one < 1 << 15 else "i32"
        self.module = load_kernel("integer_loop", self._next_row() + self._fill_drives())
        self.tables = np.concatenate(self._entries).astype(f"int{self._bits}")

    def held(self, state: State) -> Codes:
        return _stacked(self._system, state, self._held)

    def drives(self, held: Codes) -> Codes:
        """One for each update that has more in its drive than the bias."""
        height, width = np.subtract(held.shape[1:], 2 * self._system.radius)
        drives = np.empty((len(self._driven), height, width), self.tables.dtype)
        if self._driven:
            self.module.fill_drives(held, drives, self.tables, height, width)
        return drives

    def _drive_terms(self, update: Update) -> list[Term]:
        return [term for term in update.terms if term.planes <= set(self._system.fixed)]

    def _fill_drives(self) -> str:
        body = self._rows(self._held)
        for number, update in enumerate(self._driven):
            total = self._sum(update, self._bias(update), self._drive_terms(update))
            body += [f"out = drives[{number}, row]", "for col in range(width):"]
            body += indented([f"out[col] = {total}"])
        lines = ["for row in range(height):", *indented(body or ["pass"])]
        return function_source("fill_drives", "held, drives, tables, height, width", lines)

    def _next_row(self) -> str:
        system, radius = self._system, self._system.radius
        lines = [*self._rows([*system.updated, *self._held]), "alive = i32(0)"]
        for number, update in enumerate(system.updates):
            start, in_drive = self._bias(update), self._drive_terms(update)
            if in_drive:
                lines.append(f"drive = drives[{self._driven.index(update)}, row]")
                start = "drive[col]"
            terms = [term for term in update.terms if term not in in_drive]
            body = [f"x = {self._sum(update, start, terms)}", *self._output(update)]
            if update.where is not None:
                free, old = self._cell(Read(update.where)), self._cell(Read(update.plane))
                body += [f"old = {old}", f"code = code if {free} > 0 else old"]
            body.append(f"out[col + {radius}] = code")
            if update.plane == system.result:
                body.append("alive = i32(alive + (code > 0))")
            lines += [f"out = new[{number}, row + {radius}]", "for col in range(width):"]
            lines += indented(body)
        parameters = "cells, new, held, drives, tables, row, width"
        return function_source("next_row", parameters, [*lines, "return alive"])

    def _rows(self, planes: Iterable[str]) -> list[str]:
        """Lines that name each row that a cell can see."""
        places = {plane: f"cells[{n}" for n, plane in enumerate(self._system.updated)}
        places |= {plane: f"held[{n}" for n, plane in enumerate(self._held)}
        rows = range(2 * self._system.radius + 1)
        return [f"{plane}_{n} = {places[plane]}, row + {n}]" for plane in planes for n in rows]

    def _cell(self, read: Read) -> str:
        radius = self._system.radius
        return f"{read.plane}_{radius + read.down}[col + {radius + read.right}]"

    def _bias(self, update: Update) -> str:
        return str(update.bias >> self.zeros[update.plane])

    def _sum(self, update: Update, start: str, terms: Iterable[Term]) -> str:
        zeros, parts, by_weight = self.zeros[update.plane], [start], defaultdict(list)
        for term in terms:
            argument = self._cell(term.read)
            if term.taken_from is not None:
                argument = f"{self._cell(Read(term.taken_from))} - {argument}"
            if isinstance(term.gain, Table):
                parts.append(self._table(term.gain, zeros, argument))
            else:
                by_weight[term.gain >> zeros].append(argument)
        parts += [f"{weight} * ({' + '.join(cells)})" for weight, cells in by_weight.items()]
        return f"{self._int}({' + '.join(parts)})"

    def _table(self, table: Table, zeros: int, argument: str) -> str:
        """A few comparisons vectorise, and a look-up does not."""
        values, narrow = table.values >> zeros, self._int
        if len(jumps := np.flatnonzero(np.diff(values)) + 1) <= _MOST_JUMPS:
            choice, argument = f"{narrow}({values[0]})", f"{self._difference_int}({argument})"
            for at in jumps:
                choice = (
                    f"({narrow}({values[at]}) if {argument} >= {at - table.reach} else {choice})"
                )
            return choice
        zero_at = self._place((table, zeros), values) + table.reach
        return f"tables[np.uint32({zero_at} + {argument})]"

    def _place(self, key: object, entries: Codes) -> int:
        """Where these entries start in the one array that holds all the tables."""
        if key not in self._starts:
            self._starts[key] = sum(map(len, self._entries))
            self._entries.append(entries)
        return self._starts[key]

    def _output(self, update: Update) -> list[str]:
        """Numba widens every operation to 64 bits, and each cast lets LLVM narrow it again."""
        narrow, one = self._int, update.format.one
        if update.output == "sign":
            return [f"code = i16({one}) if x >= 0 else i16(-{one})"]
        lines = []
        if dropped := update.surplus_bits - self.zeros[update.plane]:
            half = 1 << dropped - 1
            nudges = {"floor": 0, "half-up": half, "nearest": f"{half - 1} + (x >> {dropped} & 1)"}
            nudge = nudges[update.format.rounding]
            lines.append(f"x = {narrow}({narrow}(x + {nudge}) >> {dropped})")
        if not isinstance(update.output, OutputFunction):
            return [*lines, f"code = i16(min(max(x, {narrow}(-{one})), {narrow}({one})))"]
        span = output_span(update)
        start = self._place(update.output, reference.output(update, span << update.surplus_bits))
        index = f"{start - span[0]} + min(max(x, {span[0]}), {span[-1]})"
        return [*lines, f"code = i16(tables[np.uint32({index})])"]


integer_kernel = lru_cache(maxsize=8)(IntegerKernel)


def _low_zeros(update: Update) -> int:
    """How many low bits are zero in every term. Sums are held without them."""
    divisors = (int(np.gcd.reduce(_telling_values(update, term))) for term in update.terms)
    return math.gcd(update.bias, 1 << update.surplus_bits, *divisors).bit_length() - 1


def _bits_for(update: Update, zeros: int) -> int:
    largest = (int(np.abs(_telling_values(update, term)).max()) for term in update.terms)
    most = (abs(update.bias) + sum(largest)) >> zeros
    most += (1 << update.surplus_bits - zeros) + update.format.one
    return next(bits for bits in (16, 32, 64) if most < 1 << bits - 1)


def _telling_values(update: Update, term: Term) -> Codes:
    """Enough of a term's values to show its low zeros and its size."""
    if isinstance(term.gain, Table):
        return term.gain.values
    return term.contribution(np.array([1, update.format.one]))


def _stacked(system: System, state: State, planes: Sequence[str]) -> Codes:
    """The planes in one array, each inside a margin that holds the boundary."""
    stack = np.empty(
        (len(planes), *np.add(state[system.result].shape, 2 * system.radius)), np.int16
    )
    for place, plane in zip(stack, planes, strict=True):
        place[:] = reference.pad(state[plane], system.radius, system.boundary)
    return stack
