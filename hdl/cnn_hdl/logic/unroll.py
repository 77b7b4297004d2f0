"""Rewrites a module with nothing but MyHDL blocks and single instances."""

from dataclasses import replace
from functools import singledispatch
from itertools import product

from cnn_hdl.logic import gates
from cnn_hdl.logic.circuit import Circuit
from cnn_hdl.logic.grid import Grid, Shared
from cnn_hdl.logic.module import Case, Memory, Module, Part, Row, Table
from cnn_hdl.logic.word import LOW, Word

_NARROWEST_INDEX = 2  # bits; one bit would be a boolean, by which VHDL cannot index


def unrolled(module: Module) -> Module:
    circuit = Circuit()
    circuit.nets = {net.name: net for net in module.nets}
    for part in module.parts:
        _unroll(part, circuit)
    return replace(module, nets=tuple(circuit.nets.values()), parts=tuple(circuit.parts))


@singledispatch
def _unroll(part: Part, circuit: Circuit) -> None:
    circuit.add_part(part)


@_unroll.register
def _table(part: Table, circuit: Circuit) -> None:
    index = _as_index(part.pins["index"])
    entries = part.entries * ((1 << index.width) // len(part.entries))
    circuit.place(gates.table, out=part.pins["out"], index=index, entries=entries)


@_unroll.register
def _memory(part: Memory, circuit: Circuit) -> None:
    addresses = {pin: _as_index(part.pins[pin]) for pin in ("write_at", "read_at")}
    circuit.place(gates.memory, depth=part.depth, **{**part.pins, **addresses})


@_unroll.register
def _case(part: Case, circuit: Circuit) -> None:
    chosen = LOW
    for label in part.labels:
        matches = circuit.equals(f"is_{label.name.lower()}", part.pins["selector"], label.value)
        chosen = circuit.select("chosen", matches, part.pins[label.name], chosen)
    circuit.assign(part.pins["out"], chosen)


@_unroll.register
def _row(part: Row, circuit: Circuit) -> None:
    widths = {port.name: port.width for port in part.module.ports}
    results: dict[str, list[Word]] = {port: [] for port in part.outputs}
    for n in range(part.count):
        pins = {
            port: (word >> n * part.pitches.get(port, 0)).resized(widths[port])
            for port, word in part.pins.items()
        }
        for port in part.outputs:
            pins[port] = circuit.vector(f"{part.name}{n}_{port}", widths[port])
            results[port].append(pins[port])
        circuit.instance(part.module, f"{part.name}{n}", **pins)
    for port, words in results.items():
        circuit.assign(part.pins[port], Word.join(*reversed(words)))


@_unroll.register
def _grid(grid: Grid, circuit: Circuit) -> None:
    cells = list(product(range(grid.height), range(grid.width)))
    widths = {**grid.stored, **{each.port: each.width for each in grid.shared}}
    nets = {
        (port, row, col): circuit.vector(f"{port}_r{row}c{col}", width)
        for port, width in widths.items()
        for row, col in cells
    }
    for plane, bits in grid.stored.items():
        for col in range(grid.width):
            nets[plane, grid.height, col] = grid.pins[f"{plane}_in"].part(col, bits)
        if f"{plane}_out" in grid.pins:
            top_row = (nets[plane, 0, col] for col in reversed(range(grid.width)))
            circuit.assign(grid.pins[f"{plane}_out"], Word.join(*top_row))

    def seen(shared: Shared, row: int, col: int, down: int, right: int) -> Word:
        place = grid.neighbour(row, col, down, right)
        return nets[shared.port, *place] if place else Word.constant(shared.outside, shared.width)

    for row, col in cells:
        pins = {control: grid.pins[control] for control in grid.controls}
        pins |= {port: nets[port, row, col] for port in widths}
        pins |= {f"{plane}_below": nets[plane, row + 1, col] for plane in grid.stored}
        for shared in grid.shared:
            pins |= {port: seen(shared, row, col, *at) for at, port in shared.inputs.items()}
        if grid.paired:
            (shared, combine), is_left = grid.paired, col % 2 == 0
            if is_left:
                pair = circuit.vector(f"pair_r{row}c{col}", combine.ports[-1].width)
                both = Word.join(seen(shared, row, col, 0, 1), nets[shared.port, row, col])
                circuit.instance(combine, f"both_r{row}c{col}", bits=both, out=pair)
            pins |= {"pair": pair, "outer": seen(shared, row, col, 0, -1 if is_left else 1)}
        circuit.instance(grid.cell, f"cell_r{row}c{col}", **pins)


def _as_index(word: Word) -> Word:
    return word.resized(max(word.width, _NARROWEST_INDEX))
