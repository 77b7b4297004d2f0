"""The array: one cell for each pixel, and one step each clock."""

from functools import cached_property

from cnn_hdl.datapath.cell import Cell
from cnn_hdl.designs.design import Design
from cnn_hdl.designs.grid import grid
from cnn_hdl.interface.manifest import ArrayManifest
from cnn_hdl.logic.convert import convert
from cnn_hdl.logic.verilog import Module, Port, module
from cnn_model import InputError, Network

MAX_CELLS = 1 << 16

_TIMING = """
    Everything happens at the rising edge of clk. The first control that is high wins:
      rst     sets each y to the word {reset}{u_reset}.
      shift   moves each row of y up one. The top row is on y_out, and y_in enters at the bottom.
      step    takes {one_step}.
    With all three low, y holds. y_out comes straight from registers.
    To load, shift {height} times, top row first. To read, sample y_out before each shift.
    Feeding y_out back to y_in while reading leaves the picture as it was.
    A row holds column 0 in its lowest {bits}.
"""


class Array(Design):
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
        return self.width * self.height / self._passes_per_generation

    def resized(self, width: int, height: int) -> "Array":
        return Array(self.network, width=width, height=height, fuse=self.fuse, name=self.name)

    @cached_property
    def _manifest(self) -> ArrayManifest:
        return ArrayManifest(**self._common_fields(), reset={"y": self._cell.reset_word, "u": 0})

    @cached_property
    def _cell(self) -> Cell:
        return Cell(self._datapath)

    def _top(self) -> Module:
        name = f"{self._prefix}_cell"
        about = f"{name}: one cell of {self.top}, whose header gives the number formats."
        inside = [convert(self._cell.circuit, name, about)]
        inside += [self._cell.paired[1]] if self._cell.paired else []
        body = grid(self._cell, name, self.width, self.height, self._system.boundary)
        return module(self.top, self._header(), self._ports(), body, inside=inside)

    def _ports(self) -> list[Port]:
        row = {plane: self.width * each.bits for plane, each in self._encodings.items()}
        ports = [
            Port("clk", "input", 1),
            Port("rst", "input", 1, "synchronous reset, active high"),
            Port("shift", "input", 1, "move the rows of y up one"),
            Port("step", "input", 1, "take one step"),
            Port("y_in", "input", row["y"], "the row of y that enters at the bottom", True),
            Port("y_out", "output", row["y"], "the top row of y", True),
        ]
        if "u" in row:
            ports += [
                Port("u_shift", "input", 1, "move the rows of u up one, whatever y does"),
                Port("u_in", "input", row["u"], "the row of u that enters at the bottom", True),
            ]
        return ports

    def _header(self) -> str:
        steps, bits = self._passes_per_generation, self._encodings["y"].bits
        timing = _TIMING.format(
            reset=self._cell.reset_word,
            u_reset=" and each u to the word 0" * ("u" in self._encodings),
            one_step="a whole generation" if steps == 1 else f"one of a generation's {steps} steps",
            height=self.height,
            bits=f"{bits} bits" if bits > 1 else "bit",
        )
        size = f"{self.width} columns by {self.height} rows"
        return self._datasheet(f"a cellular neural network of {size}, one step a clock.", timing)


def check_array_size(width: int, height: int) -> None:
    if width * height > MAX_CELLS:
        raise InputError(
            f"{width}x{height} is past the limit of {MAX_CELLS:,} cells in an array; "
            "use --arch stream or --arch frame"
        )
