"""The truth tables of a packed kernel. Cells whose drives give the same table are of one class."""

from typing import NamedTuple

import numpy as np

from cnn_model.analysis.generation import ALIVE, CENTRE, binary_table
from cnn_model.arithmetic.system import State, System
from cnn_model.running.kernels.bitwise import FREE, Table
from cnn_model.running.kernels.integer import integer_kernel
from cnn_model.running.kernels.layout import Layout
from cnn_model.running.kernels.packing import Words, first_cell, pack

_MOST_DRIVES = 64


class Classes(NamedTuple):
    tables: Table  # by class, then by neighbourhood
    planes: list[Words]  # each bit of every cell's class, from the lowest


def classes_of(system: System, state: State, alive: Words) -> Classes | None:
    """None unless every cell is proved to stay binary, from its own drive and start."""
    if system.planes_read <= {system.result}:
        table = binary_table(system, system.updates[0].bias)
        return None if FREE in table else Classes(table[None], [])
    if (by_drive := _cells_by_drive(system, state)) is None:
        return None
    by_table: dict[bytes, Words] = {}
    for drive, cells in by_drive.items():
        table = binary_table(system, drive)
        if not _stays_binary(table, dead=(cells & ~alive).any(), alive=(cells & alive).any()):
            return None
        by_table[table.tobytes()] = cells | by_table.get(table.tobytes(), 0)
    tables = sorted(by_table)  # so that other pictures get the same kernel
    planes = [
        np.bitwise_or.reduce([by_table[table] for n, table in enumerate(tables) if n >> bit & 1])
        for bit in range((len(tables) - 1).bit_length())
    ]
    return Classes(np.frombuffer(b"".join(tables), np.int8).reshape(-1, 512), planes)


def _cells_by_drive(system: System, state: State) -> dict[int, Words] | None:
    """None if there are many drives. A pass for each of a few is far quicker than a sort."""
    kernel, shape = integer_kernel(system), state[system.result].shape
    layout = Layout.of(shape, kernel.margin, kernel.bits)
    (drives,) = layout.inside(kernel.fixed(layout, state)["drives"])
    found, left = {}, pack(np.ones(shape, bool))
    for _ in range(_MOST_DRIVES):
        drive = drives[first_cell(left)]
        cells = found[int(drive) << kernel.zeros[system.result]] = pack(drives == drive)
        left &= ~cells
        if not left.any():
            return found
    return None


def _stays_binary(table: Table, *, dead: np.bool_, alive: np.bool_) -> bool:
    """Is the table known for each state that such cells start in, or can come to?"""
    centres, centre = np.array([dead, alive]), ALIVE[:, CENTRE].view(np.uint8)
    centres[np.maximum(table[centres[centre]], 0)] = True
    return FREE not in table[centres[centre]]
