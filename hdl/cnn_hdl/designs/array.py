"""The array: one cell for each pixel, and one step each clock."""

from functools import cached_property

from cnn_hdl.datapath.cell import Cell
from cnn_hdl.designs.design import bits_text
from cnn_hdl.designs.network_design import NetworkDesign
from cnn_hdl.interface.manifest import ArrayManifest
from cnn_hdl.logic.clocked import clocked_circuit
from cnn_hdl.logic.grid import Grid
from cnn_hdl.logic.module import Bundle, Module, Port
from cnn_hdl.logic.slicing.rows import in_rows
from cnn_hdl.logic.slicing.slicer import is_bitwise
from cnn_model import InputError, Network

MAX_CELLS = 1 << 16

_TIMING = """
    Everything happens at the rising edge of clk. The first control that is high wins:
      rst     sets {reset}.
      shift   moves each row of {y} up. The top row is on {y}_out, and {y}_in enters at the bottom.
      step    takes {one_step}.
    With all three low, {y} holds. {y}_out comes straight from registers.
    To load, shift {height} times, top row first. To read, sample {y}_out before each shift.
    Feeding {y}_out back to {y}_in while reading leaves the picture as it was.
    A row holds column 0 in its lowest {bits}.
"""

_ROW = """
{name}: one row of cells of {top}, whose header gives the number formats.
Each net has one bit for every cell of the row, with column 0 lowest. The nets x_bit0, x_bit1
and so on are the bits of each cell's number x.
{words}
"""


class Array(NetworkDesign):
    """A grid of cells, loaded and read by shifting its rows."""

    architecture = "array"

    def __init__(
        self,
        network: Network,
        *,
        width: int,
        height: int,
        fuse: bool = False,
        name: str | None = None,
    ) -> None:
        super().__init__(network, width=width, height=height, fuse=fuse, name=name)
        check_array_size(width, height)

    @property
    def generations_per_clock(self) -> float:
        return self.width * self.height / self._stages_per_generation

    def resized(self, width: int, height: int) -> "Array":
        return Array(self.network, width=width, height=height, fuse=self.fuse, name=self.name)

    @cached_property
    def _manifest(self) -> ArrayManifest:
        unstored = dict.fromkeys(dict(self._system.planes), 0)  # which format 1 lists all the same
        reset = unstored | self._cell.reset_words
        return ArrayManifest(**self._common_fields(), reset=reset, layout=self._layout)

    @cached_property
    def _cell(self) -> Cell:
        name = f"{self._prefix}_cell"
        about = f"{name}: one cell of {self.top}, whose header gives the number formats."
        return Cell(self._datapath, name, about)

    @cached_property
    def _module(self) -> Module:
        (circuit, _), cell, boundary = clocked_circuit(), self._cell, self._system.boundary
        circuit.flags("input", shift=f"move the rows of {self._moved} up one", step="take one step")
        for plane in self._encodings:
            circuit.bundle(self._rows_of(plane))
        grid = Grid(
            pins={port: circuit[port] for port in circuit.nets},
            outputs=tuple(f"{plane}_out" for plane in self._system.updated),
            cell=cell.module,
            width=self.width,
            height=self.height,
            boundary=boundary if isinstance(boundary, str) else "constant",
            controls=cell.controls,
            stored={plane: each.bits for plane, each in self._encodings.items()},
            shared=tuple(cell.shared.values()),
            paired=cell.paired,
        )
        circuit.add_part(self._in_rows(grid) if self._layout == "rows" else grid)
        return circuit.finish(self.top, self._header())

    @property
    def _layout(self) -> str:
        return "rows" if is_bitwise(self._cell.module) else "cells"

    def _in_rows(self, grid: Grid) -> Grid:
        name = f"{self._prefix}_row"
        about = _ROW.format(name=name, top=self.top, words=self._datapath.stored_words)
        return in_rows(grid, name, about.strip())

    @property
    def _moved(self) -> str:
        """What `shift` moves."""
        return self._system.result if len(self._system.updated) == 1 else "every layer"

    def _rows_of(self, plane: str) -> Bundle:
        bits = self.width * self._encodings[plane].bits
        entering = Port(
            f"{plane}_in", "input", bits, f"the row of {plane} that enters at the bottom", True
        )
        if plane in self._system.updated:
            leaving = Port(f"{plane}_out", "output", bits, f"the top row of {plane}", True)
            return Bundle(plane, (entering, leaving))
        meaning = f"move the rows of {plane} up one, whatever {self._moved} does"
        return Bundle(plane, (Port(self._cell.shifts[plane], "input", 1, meaning), entering))

    def _header(self) -> str:
        steps, words, system = self._stages_per_generation, self._cell.reset_words, self._system
        layered, bits = len(system.updated) > 1, self._encodings[system.result].bits
        resets = [f"each {plane} to the word {word}" for plane, word in words.items()]
        timing = _TIMING.format(
            reset=(" and " if len(resets) < 3 else f",\n{' ' * 14}").join(resets),
            y="y" if layered else system.result,
            one_step="a whole generation" if steps == 1 else f"one of a generation's {steps} steps",
            height=self.height,
            bits="bits" if layered else bits_text(bits).removeprefix("1 "),
        )
        if layered:
            timing += f"    Here y stands for every layer at once. The result is {system.result}.\n"
        size = f"{self.width} columns by {self.height} rows"
        return self._datasheet(f"a cellular neural network of {size}, one step a clock.", timing)


def check_array_size(width: int, height: int) -> None:
    if width * height > MAX_CELLS:
        raise InputError(
            f"{width}x{height} is past the limit of {MAX_CELLS:,} cells in an array; "
            "use --arch stream or --arch frame"
        )
