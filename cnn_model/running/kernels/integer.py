"""The general kernel: the narrowest integers that hold the sums, and tables for the functions.

A line is a row, and an element is a cell's code.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import lru_cache

import numpy as np

from cnn_model.analysis.reach import output_span, outputs_at
from cnn_model.arithmetic.system import OutputFunction, Read, State, System, Table, Term, Update
from cnn_model.fixed import Codes
from cnn_model.running.kernels.code import Code
from cnn_model.running.kernels.compiler import Compiled
from cnn_model.running.kernels.layout import SIZES, Array, Layout, Place
from cnn_model.running.kernels.sliding import Sliding
from cnn_model.running.kernels.stepper import Stepper
from cnn_model.running.kernels.sums import Part, bits_for, gathered, products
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
        self._sum_bits = max(self._bits_for_x(update) for update in system.updates)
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
            parts = self._parts(update, self._drive_terms(update), read, place.code)
            place.store(place.code["drives"], number, _plus(self._bias(update, place), parts))

    def along(self, old: Value, first: Place) -> Callable[[Place], list[Value]]:
        steps = [self._stepping(update, old, first) for update in self._system.updates]
        return lambda place: [step(place) for step in steps]

    def population(self, vector: Value) -> Value:
        return (vector > 0).flags().ones()

    def _stepping(self, update: Update, old: Value, first: Place) -> Callable[[Place], Value]:
        """Weighted cells are summed a column at a time. LLVM sees which columns are alike."""
        code, in_drive, by_column, others = (
            first.code,
            self._drive_terms(update),
            defaultdict(list),
            [],
        )
        for term in update.terms:
            if term in in_drive:
                continue
            if isinstance(term.gain, Table) or term.taken_from:
                others.append(term)
            else:
                by_column[term.read.right].append(replace(term, read=term.read._replace(right=0)))

        def columns(place: Place) -> list[tuple[int, Part]]:
            read = self._reader(old, place)
            return [
                (right, part)
                for right, terms in by_column.items()
                for part in self._parts(update, terms, read, code)
            ]

        sliding = Sliding(lambda place: [part.value for _, part in columns(place)], first)

        def step(place: Place) -> Value:
            read, x = self._reader(old, place), self._bias(update, place)
            if in_drive:
                x = place.load(code["drives"], self._sum_bits, self._driven.index(update))
            parts = self._parts(update, others, read, code)
            for (right, part), stretch in zip(columns(place), sliding.move_to(place), strict=True):
                parts.append(Part(stretch.at(right), part.most))
            y = self._output(update, _plus(x, parts), code).to(self.bits)
            if update.where is None:
                return y
            return (read(Read(update.where)) > 0).choose(y, read(Read(update.plane)))

        return step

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

    def _parts(self, update: Update, terms: list[Term], read: _Reader, code: Code) -> list[Part]:
        zeros, functions, weighted = self.zeros[update.plane], [], []
        for term in terms:
            argument = Part(read(term.read), update.format.one)
            if term.taken_from is not None:
                own = read(Read(term.taken_from)).to(bits_for(2 * argument.most))
                argument = Part(own - argument.value, 2 * argument.most)
            if isinstance(term.gain, Table):
                functions.append(self._function(term.gain, zeros, argument.value, code))
            else:
                weighted.append((term.gain >> zeros, argument))
        return gathered(functions + products(weighted))

    def _function(self, table: Table, zeros: int, argument: Value, code: Code) -> Part:
        """A few comparisons serve a whole vector, and a look-up serves one cell."""
        values = table.values >> zeros
        most = int(np.abs(values).max())
        if len(jumps := np.flatnonzero(np.diff(values)) + 1) > _MOST_JUMPS:
            found = self._look_up((table, zeros), table.reach, argument, code)
            return Part(found.to(bits_for(most)), most)
        choice = code.constant(int(values[0]), bits_for(most), argument.lanes)
        for at in jumps.tolist():
            choice = (argument >= at - table.reach).choose(choice.like(int(values[at])), choice)
        return Part(choice, most)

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
            can_overflow = _most_of_x(update) > one << update.surplus_bits
            return x.at_least(-one).at_most(one) if can_overflow else x
        low, high = output_span(update)[[0, -1]].tolist()
        x = x.to(max(x.bits, bits_for(max(-low, high))))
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

    def _bits_for_x(self, update: Update) -> int:
        """With room to round it and to clip it."""
        most = _most_of_x(update) + (1 << update.surplus_bits)
        return bits_for((most >> self.zeros[update.plane]) + update.format.one)


integer_kernel = lru_cache(maxsize=64)(IntegerKernel)


@lru_cache(maxsize=64)
def _compiled_drives(kernel: IntegerKernel, lanes: int) -> Compiled:
    code = Code((*SIZES, *kernel.parameters))
    with code.loop(0, code["lines"]) as line, code.loop(0, code["length"], lanes) as start:
        kernel.store_drives(Place(code, lanes, line, start))
    return Compiled(code)


def _plus(start: Value, parts: list[Part]) -> Value:
    return sum((part.value for part in gathered(parts)), start)


def _most_of_x(update: Update) -> int:
    largest = (int(np.abs(_telling_values(update, term)).max()) for term in update.terms)
    return abs(update.bias) + sum(largest)


def _low_zeros(update: Update) -> int:
    """How many low bits are zero in every term. Sums are held without them."""
    divisors = (int(np.gcd.reduce(_telling_values(update, term))) for term in update.terms)
    return math.gcd(update.bias, 1 << update.surplus_bits, *divisors).bit_length() - 1


def _telling_values(update: Update, term: Term) -> Codes:
    """Enough of a term's values to show its low zeros and its size."""
    if isinstance(term.gain, Table):
        return term.gain.values
    return term.contribution(np.array([1, update.format.one * (2 if term.taken_from else 1)]))
