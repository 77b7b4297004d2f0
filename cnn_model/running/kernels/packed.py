"""The kernel for a generation that is a binary function: 64 cells in each word."""

from dataclasses import dataclass
from functools import lru_cache
from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cnn_model.analysis.generation import ALIVE, CENTRE, binary_table, is_single_sum
from cnn_model.arithmetic import reference
from cnn_model.arithmetic.system import State, System
from cnn_model.running.kernels.bitwise import FREE, Table, expression
from cnn_model.running.kernels.compiler import function_source, indented, load_kernel
from cnn_model.running.kernels.integer import integer_kernel
from cnn_model.running.kernels.stepper import Stepper, border_mode

Words = NDArray[np.uint64]

_MOST_DRIVES = 64
_STRIP_WORDS = 512
_LEAST_STRIP_ROWS = 8


@dataclass(frozen=True, eq=False)
class _Classes:
    """Cells whose drives give them the same table are of one class."""

    tables: Table  # by class, then by neighbourhood
    of_cell: NDArray[np.uint8] | None


def packed_engine(system: System, state: State, threads: int | None) -> "PackedEngine | None":
    """None unless there is one plane to update, which is binary and is proved to stay so."""
    if not (system.is_binary and is_single_sum(system)):
        return None
    if np.any(np.abs(state[system.result]) != system.format.one):
        return None
    classes = _classes(system, state)
    return None if classes is None else PackedEngine(system, state, classes, threads)


class PackedEngine:
    def __init__(
        self, system: System, state: State, classes: _Classes, threads: int | None
    ) -> None:
        alive, boundary = state[system.result] > 0, system.boundary
        self._plane, self._fixed = system.result, {plane: state[plane] for plane in system.fixed}
        self._one, (self._height, self._width) = system.format.one, alive.shape
        self._pitch = pitch = (self._width + 2 + 63) // 64
        constant = int(boundary == self._one)
        padded = reference.pad(
            alive.view(np.int8), 1, boundary if isinstance(boundary, str) else constant
        )
        start = np.pad(self._pack(padded), 1)
        planes = np.empty(((len(classes.tables) - 1).bit_length(), self._height * pitch), np.uint64)
        for bit, plane in enumerate(planes):
            assert classes.of_cell is not None
            plane[:] = self._pack(np.pad(classes.of_cell >> bit & 1, ((0, 0), (1, 1))))
        rows = max(_STRIP_WORDS // pitch, _LEAST_STRIP_ROWS)
        inside = np.tile(
            self._pack(np.pad(np.ones((1, self._width), bool), ((0, 0), (1, 1)))), rows
        )
        fixed = planes, inside, pitch, self._width, self._height, border_mode(boundary), constant
        self._stepper = Stepper(
            _kernel(classes.tables.tobytes()), start, self._height, 1, fixed, threads
        )

    def advance(self, generations: int) -> list[int]:
        return self._stepper.advance(generations, sweeps_each=1)

    def state(self) -> State:
        rows = self._stepper.current[1:-1].reshape(-1, self._pitch)[1:-1]
        alive = np.unpackbits(rows.view(np.uint8), axis=1, bitorder="little")[
            :, 1 : self._width + 1
        ]
        codes = np.multiply(alive, 2 * self._one, dtype=np.uint16).view(np.int16)
        codes -= self._one  # at F = 14 this wraps round to the right value
        return {self._plane: codes, **self._fixed}

    def memory(self) -> Words:
        return self._stepper.current

    def _pack(self, bits: NDArray[Any]) -> Words:
        packed = np.zeros((len(bits), 8 * self._pitch), np.uint8)
        packed[:, : (self._width + 2 + 7) // 8] = np.packbits(bits, axis=1, bitorder="little")
        return packed.view(np.uint64).ravel()


def _classes(system: System, state: State) -> _Classes | None:
    if system.planes_read <= {system.result}:
        table = binary_table(system, system.updates[0].bias)
        return None if FREE in table else _Classes(table[None], None)
    kernel, alive = integer_kernel(system), state[system.result] > 0
    (drive,), zeros = kernel.drives(kernel.held(state)), kernel.zeros[system.result]
    values = np.unique(drive)
    if len(values) > _MOST_DRIVES:
        return None
    which = np.searchsorted(values, drive).astype(np.uint8)
    occurs = np.zeros((len(values), 2), bool)  # by drive, and by the centre's being alive
    occurs[which, alive.view(np.uint8)] = True
    tables = np.array([binary_table(system, int(value) << zeros) for value in values])
    for table, centres in zip(tables, occurs, strict=True):
        centres[np.maximum(table[centres[ALIVE[:, CENTRE].view(np.uint8)]], 0)] = True
        if FREE in table[centres[ALIVE[:, CENTRE].view(np.uint8)]]:
            return None
    distinct, class_of_drive = np.unique(tables, axis=0, return_inverse=True)
    return _Classes(distinct, class_of_drive.astype(np.uint8).ravel()[which])


@lru_cache(maxsize=8)
def _kernel(table_bytes: bytes) -> ModuleType:
    tables = np.frombuffer(table_bytes, np.int8).reshape(-1, 512)
    planes = (len(tables) - 1).bit_length()
    tables = np.pad(tables, ((0, (1 << planes) - len(tables)), (0, 0)), constant_values=FREE)
    before, body, inputs, table = _by_counting(tables) or _by_position(tables)
    before += [f"class{bit} = classes[{bit}, start:]" for bit in range(planes)]
    inputs = [*(f"class{bit}[n]" for bit in reversed(range(planes))), *inputs]
    result = expression(table.reshape((2,) * len(inputs)), inputs, body)
    body += [f"out[n] = word = {result} & inside[n]", "alive += popcount(word)"]
    lines = [*before, "alive = ZERO", "for n in range(size):", *indented(body)]
    parameters = "old, out, classes, sums, inside, start, pitch, size"
    return load_kernel(
        "packed_loop",
        function_source("next_strip", parameters, [*lines, "return np.int64(alive)"]),
    )


_Form = tuple[list[str], list[str], list[str], Table]  # lines before and in the loop, inputs, table


def _by_counting(tables: Table) -> _Form | None:
    """If only the count matters, each row's sums of three serve the rows above and below too."""
    index = 2 * ALIVE.sum(axis=1) + ALIVE[:, CENTRE]
    by_count = np.full((len(tables), 32), FREE, np.int8)
    by_count[:, index] = tables
    if not np.array_equal(by_count[:, index], tables):
        return None
    before = [
        "rows, ones, twos = old[start:], sums[0], sums[1]",
        "for n in range(size + 2 * pitch):",
        "    ones[n], twos[n] = add_bits(west(rows, n), rows[n + 1], east(rows, n))",
        "ones1, ones2 = ones[pitch:], ones[2 * pitch :]",
        "twos1, twos2 = twos[pitch:], twos[2 * pitch :]",
        "centre = old[start + pitch + 1 :]",
    ]
    body = [
        "one, carry = add_bits(ones[n], ones1[n], ones2[n])",
        "pair, quad = add_bits(twos[n], twos1[n], twos2[n])",
        "two, more = carry ^ pair, carry & pair",
        "four, eight = quad ^ more, quad & more",
    ]
    return before, body, ["eight", "four", "two", "one", "centre[n]"], by_count


def _by_position(tables: Table) -> _Form:
    before = [f"row{n} = old[start + {n} * pitch :]" for n in range(3)]
    cells = [
        cell.format(f"row{n}")
        for n in range(3)
        for cell in ("west({}, n)", "{}[n + 1]", "east({}, n)")
    ]
    body = [f"cell{bit} = {cell}" for bit, cell in enumerate(cells)]
    return before, body, [f"cell{bit}" for bit in reversed(range(9))], tables
