"""The general kernel: the narrowest integers that hold the sums, and tables for the functions.

A line is a row, and an element is a cell's code.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import lru_cache, partial, reduce
from operator import add
from typing import NamedTuple

import numpy as np

from cnn_model.analysis.reach import output_span, outputs_at
from cnn_model.arithmetic.system import OutputFunction, Read, State, System, Table, Term, Update
from cnn_model.fixed import Codes
from cnn_model.running.kernels.code import Code
from cnn_model.running.kernels.compiler import Compiled
from cnn_model.running.kernels.layout import SIZES, Array, Layout, Place
from cnn_model.running.kernels.stepper import Stepper
from cnn_model.running.kernels.values import Value

_MOST_JUMPS = 16

_Reader = Callable[[Read], Value]


class IntegerEngine(Stepper):
    def __init__(self, system: System, state: State, threads: int | None) -> None:
        kernel, result = integer_kernel(system), state[system.result]
        self._updated, self._others = system.updated, {name: state[name] for name in system.fixed}
        layout = Layout.of(result.shape, kernel.margin, kernel.bits)
        super().__init__(
            kernel,
            layout,
            [state[plane] for plane in system.updated],
            population=int(np.count_nonzero(result > 0)),
            sweeps_each=system.steps_per_generation,
            fixed=kernel.fixed(layout, state),
            threads=threads,
        )

    def state(self) -> State:
        return dict(zip(self._updated, self.planes.copy(), strict=True)) | self._others


class _Part(NamedTuple):
    """Of a sum."""

    value: Value
    most: int  # either way


class IntegerKernel:
    """The updated planes are swept, and the fixed ones that are read are stacked in `held`.

    An update's drive is the part of its x that is the same at every step, so it is added up once.
    """

    bits = 16
    parameters: tuple[str, ...] = ("held", "drives", "tables")

    def __init__(self, system: System) -> None:
        self._system, self.margin, self.boundary = system, system.radius, system.boundary
        self.planes, self.result = len(system.updates), system.updated.index(system.result)
        self._held = [plane for plane in system.fixed if plane in system.planes_read]
        self._driven = [update for update in system.updates if self._drive_terms(update)]
        self.zeros = {update.plane: _low_zeros(update) for update in system.updates}
        self._sum_bits = max(_bits_for(self._most_of_x(update)) for update in system.updates)
        tables = dict(self._each_table())
        self._starts = dict(zip(tables, np.cumsum([0, *map(len, tables.values())]), strict=False))
        self._tables = np.concatenate([*tables.values(), [0]]).astype(f"int{self._sum_bits}")

    def fixed(self, layout: Layout, state: State) -> dict[str, Array]:
        """Its parameters. There is a drive for each update that has more in it than the bias."""
        arrays = {
            "held": layout.stacked([state[name] for name in self._held], self.bits, self.boundary),
            "drives": layout.blank(len(self._driven), self._sum_bits),
            "tables": self._tables,
        }
        if self._driven:
            addresses = {name: array.ctypes.data for name, array in arrays.items()}
            _compiled_drives(self, layout.lanes)(layout.sizes | addresses)
        return arrays

    def store_drives(self, place: Place) -> None:
        read = self._reader(place.code["held"], place)  # none of these terms reads `old`
        for number, update in enumerate(self._driven):
            total = self._sum(update, self._drive_terms(update), read, place)
            place.store(place.code["drives"], number, total + self._bias(update, place))

    def along(self, old: Value, first: Place) -> Callable[[Place], list[Value]]:
        return partial(self._next, old)

    def population(self, vector: Value) -> Value:
        return (vector > 0).flags().ones()

    def _next(self, old: Value, place: Place) -> list[Value]:
        read, vectors = self._reader(old, place), []
        for update in self._system.updates:
            x, in_drive = self._bias(update, place), self._drive_terms(update)
            if in_drive:
                x = place.load(place.code["drives"], self._sum_bits, self._driven.index(update))
            x += self._sum(update, [t for t in update.terms if t not in in_drive], read, place)
            y = self._output(update, x, place.code).to(self.bits)
            if update.where is not None:
                y = (read(Read(update.where)) > 0).choose(y, read(Read(update.plane)))
            vectors.append(y)
        return vectors

    def _drive_terms(self, update: Update) -> list[Term]:
        return [term for term in update.terms if term.planes <= set(self._system.fixed)]

    def _reader(self, old: Value, place: Place) -> _Reader:
        stacks = {name: (old, n) for n, name in enumerate(self._system.updated)}
        stacks |= {name: (place.code["held"], n) for n, name in enumerate(self._held)}

        def read(read: Read) -> Value:
            stack, plane = stacks[read.plane]
            return place.load(stack, self.bits, plane, read.down, read.right)

        return read

    def _bias(self, update: Update, place: Place) -> Value:
        bias = update.bias >> self.zeros[update.plane]
        return place.code.constant(bias, self._sum_bits, place.lanes)

    def _sum(self, update: Update, terms: Iterable[Term], read: _Reader, place: Place) -> Value:
        """Terms of one weight are added before they are multiplied."""
        zeros, parts, by_weight = self.zeros[update.plane], [], defaultdict(list)
        for term in terms:
            argument = _Part(read(term.read), update.format.one)
            if term.taken_from is not None:
                own = read(Read(term.taken_from)).to(_bits_for(2 * argument.most))
                argument = _Part(own - argument.value, 2 * argument.most)
            if isinstance(term.gain, Table):
                parts.append(self._function(term.gain, zeros, argument.value, place.code))
            else:
                by_weight[term.gain >> zeros].append(argument)
        for weight, arguments in by_weight.items():
            most = abs(weight) * sum(argument.most for argument in arguments)
            total = reduce(add, (argument.value.to(_bits_for(most)) for argument in arguments))
            parts.append(_Part(total * weight, most))
        nothing = place.code.constant(0, self._sum_bits, place.lanes)
        return reduce(add, (part.value for part in _gathered(parts)), nothing)

    def _function(self, table: Table, zeros: int, argument: Value, code: Code) -> _Part:
        """A few comparisons serve a whole vector, and a look-up serves one cell."""
        values = table.values >> zeros
        most = int(np.abs(values).max())
        if len(jumps := np.flatnonzero(np.diff(values)) + 1) > _MOST_JUMPS:
            found = self._look_up((table, zeros), table.reach, argument, code)
            return _Part(found.to(_bits_for(most)), most)
        choice = code.constant(int(values[0]), _bits_for(most), argument.lanes)
        for at in jumps.tolist():
            choice = (argument >= at - table.reach).choose(choice.like(int(values[at])), choice)
        return _Part(choice, most)

    def _output(self, update: Update, x: Value, code: Code) -> Value:
        one = update.format.one
        if update.output == "sign":
            return (x >= 0).choose(code.constant(one, self.bits, x.lanes), -one)
        if dropped := update.surplus_bits - self.zeros[update.plane]:
            half = 1 << dropped - 1
            if update.format.rounding == "nearest":
                x += (x >> dropped & 1) + (half - 1)
            elif update.format.rounding == "half-up":
                x += half
            x >>= dropped
        if not isinstance(update.output, OutputFunction):
            return x.at_least(-one).at_most(one)
        low, high = output_span(update)[[0, -1]].tolist()
        x = x.to(max(x.bits, _bits_for(max(-low, high))))
        return self._look_up(update.output, -low, x.at_least(low).at_most(high), code)

    def _look_up(self, table: object, zero_at: int, argument: Value, code: Code) -> Value:
        offset = (int(self._starts[table]) + zero_at) * self._tables.itemsize
        return code.look_up(code["tables"] + offset, argument, self._sum_bits)

    def _each_table(self) -> Iterable[tuple[object, Codes]]:
        for update in self._system.updates:
            zeros = self.zeros[update.plane]
            for table in dict.fromkeys(term.gain for term in update.terms):
                if isinstance(table, Table):
                    yield (table, zeros), table.values >> zeros
            if isinstance(update.output, OutputFunction):
                yield update.output, outputs_at(update, output_span(update))

    def _most_of_x(self, update: Update) -> int:
        """With room to round it and to clip it."""
        zeros = self.zeros[update.plane]
        largest = (int(np.abs(_telling_values(update, term)).max()) for term in update.terms)
        most = (abs(update.bias) + sum(largest)) >> zeros
        return most + (1 << update.surplus_bits - zeros) + update.format.one


integer_kernel = lru_cache(maxsize=64)(IntegerKernel)


@lru_cache(maxsize=64)
def _compiled_drives(kernel: IntegerKernel, lanes: int) -> Compiled:
    code = Code((*SIZES, *kernel.parameters))
    with code.loop(0, code["lines"]) as line, code.loop(0, code["length"], lanes) as start:
        kernel.store_drives(Place(code, lanes, line, start))
    return Compiled(code)


def _gathered(parts: Iterable[_Part]) -> list[_Part]:
    """Add parts together for as long as that needs no more bits, since widening is slow."""
    sums: list[_Part] = []
    for value, most in sorted(parts, key=lambda part: -part.most):
        for n, each in enumerate(sums):
            if _bits_for(each.most + most) == each.value.bits == value.bits:
                sums[n] = _Part(each.value + value, each.most + most)
                break
        else:
            sums.append(_Part(value, most))
    return sums


def _bits_for(most: int) -> int:
    return next(bits for bits in (16, 32, 64) if most < 1 << bits - 1)


def _low_zeros(update: Update) -> int:
    """How many low bits are zero in every term. Sums are held without them."""
    divisors = (int(np.gcd.reduce(_telling_values(update, term))) for term in update.terms)
    return math.gcd(update.bias, 1 << update.surplus_bits, *divisors).bit_length() - 1


def _telling_values(update: Update, term: Term) -> Codes:
    """Enough of a term's values to show its low zeros and its size."""
    if isinstance(term.gain, Table):
        return term.gain.values
    return term.contribution(np.array([1, update.format.one * (2 if term.taken_from else 1)]))
