"""The kernel for a generation that is a binary function of the 3x3 neighbourhood."""

from collections.abc import Callable
from functools import lru_cache, partial

import numpy as np

from cnn_model.analysis.generation import ALIVE, CENTRE, is_single_sum
from cnn_model.arithmetic.system import State, System
from cnn_model.running.kernels.bitwise import FREE, Table, add_bits, computed
from cnn_model.running.kernels.classes import Classes, classes_of
from cnn_model.running.kernels.layout import Layout, Place
from cnn_model.running.kernels.packing import Words, pack, unpack
from cnn_model.running.kernels.sliding import Sliding
from cnn_model.running.kernels.stepper import Stepper
from cnn_model.running.kernels.values import Value


def packed_engine(system: System, state: State, threads: int | None) -> "PackedEngine | None":
    """None unless there is one plane to update, which is binary and is proved to stay so."""
    if not (system.is_binary and is_single_sum(system)):
        return None
    if np.any(np.abs(state[system.result]) != system.format.one):
        return None
    alive = pack(state[system.result] > 0)
    classes = classes_of(system, state, alive)
    return None if classes is None else PackedEngine(system, state, alive, classes, threads)


class PackedEngine(Stepper):
    def __init__(
        self, system: System, state: State, alive: Words, classes: Classes, threads: int | None
    ) -> None:
        self._plane, self._others = system.result, {name: state[name] for name in system.fixed}
        self._one, self._width = system.format.one, state[system.result].shape[1]
        boundary = system.boundary
        if not isinstance(boundary, str):
            boundary = -1 if boundary == self._one else 0  # a word of cells
        kernel = _packed_kernel(classes.tables.tobytes(), boundary)
        layout = Layout.of(alive.shape, kernel.margin, kernel.bits)
        super().__init__(
            kernel,
            layout,
            [alive],
            population=int(np.bitwise_count(alive.view(np.uint64)).sum()),
            sweeps_each=1,
            fixed={
                "classes": layout.stacked(classes.planes, kernel.bits, 0),
                "last_bit": (self._width - 1) % 64,
            },
            threads=threads,
        )

    def state(self) -> State:
        alive = unpack(self.planes[0], self._width)
        codes = np.multiply(alive, 2 * self._one, dtype=np.uint16).view(np.int16)
        codes -= self._one  # at F = 14 this wraps round to the right value
        return {self._plane: codes, **self._others}


class PackedKernel:
    """`last_bit` is that of the board's last column, in the last line."""

    bits, planes, result, margin = 64, 1, 0, 1
    parameters: tuple[str, ...] = ("classes", "last_bit")

    def __init__(self, table_bytes: bytes, boundary: int | str) -> None:
        tables, self.boundary = np.frombuffer(table_bytes, np.int8).reshape(-1, 512), boundary
        self._class_bits = (len(tables) - 1).bit_length()
        unused = (1 << self._class_bits) - len(tables)
        tables = np.pad(tables, ((0, unused), (0, 0)), constant_values=FREE)
        by_count = _by_count(tables)
        self._counts, self._tables = by_count is not None, tables if by_count is None else by_count

    def along(self, old: Value, first: Place) -> Callable[[Place], list[Value]]:
        rows = Sliding(partial(self._given_by_rows, old), first)

        def step(place: Place) -> list[Value]:
            columns = [[each.at(down) for down in (-1, 0, 1)] for each in rows.move_to(place)]
            return [self._next(old, place, columns)]

        return step

    def population(self, vector: Value) -> Value:
        return vector.ones()

    def _given_by_rows(self, old: Value, place: Place) -> list[Value]:
        """The three cells round each column, or if only their count matters, its two bits."""
        west, own, east = self._words(old, place)
        cells = [own << 1 | west.shifted_down(63), own, own.shifted_down(1) | east << 63]
        return list(add_bits(*cells)) if self._counts else cells

    def _words(self, old: Value, place: Place) -> list[Value]:
        """From three lines. One in the margin is a plain copy, so its cell must be moved up."""
        west, own, east = words = [place.load(old, self.bits, 0, across) for across in (-1, 0, 1)]
        is_first, is_last, last_bit = place.line < 1, _is_last(place), place.code["last_bit"]

        def at_an_edge() -> list[Value]:
            wraps, zero = self.boundary == "wrap", last_bit.like(0)
            west_bit, east_bit = (last_bit, zero) if wraps else (zero, last_bit)  # those repeated
            left = west << is_first.choose(last_bit.like(63) - west_bit, 0)
            right = east.shifted_down(is_last.choose(east_bit, 0))
            return [left, own | right << is_last.choose(last_bit, 63) << 1, right]

        return place.code.amended(words, is_first | is_last, at_an_edge)

    def _next(self, old: Value, place: Place, columns: list[list[Value]]) -> Value:
        code, last_bit = place.code, place.code["last_bit"]
        if self._counts:
            (one, carry), (pair, quad) = (add_bits(*column) for column in columns)
            two, more = carry ^ pair, carry & pair
            inputs = [quad & more, quad ^ more, two, one, place.load(old, self.bits, 0)]
        else:
            inputs = [cells for row in zip(*columns, strict=True) for cells in row][::-1]
        classes = [place.load(code["classes"], self.bits, n) for n in range(self._class_bits)]
        on_board = ~_is_last(place).choose(last_bit.like(-2) << last_bit, 0)
        return computed(self._tables, [*reversed(classes), *inputs]) & on_board


_packed_kernel = lru_cache(maxsize=64)(PackedKernel)


def _by_count(tables: Table) -> Table | None:
    """The tables by the count of all nine cells and then the centre, if nothing else matters."""
    index = 2 * ALIVE.sum(axis=1) + ALIVE[:, CENTRE]
    by_count = np.full((len(tables), 32), FREE, np.int8)
    by_count[:, index] = tables
    return by_count if np.array_equal(by_count[:, index], tables) else None


def _is_last(place: Place) -> Value:
    return place.line >= place.code["lines"] - 1
