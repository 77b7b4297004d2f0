"""The first half of a step: all that can be worked out from one column of pixels, pipelined.

It is done once for each column as it comes in, and serves every pixel that has it for a neighbour.
"""

import numpy as np

from cnn_hdl.chain.layout import BEYOND, Layout
from cnn_hdl.datapath import Datapath
from cnn_hdl.datapath.window import Column, Source
from cnn_hdl.logic.circuit import Circuit
from cnn_hdl.logic.clocked import Clocked
from cnn_hdl.logic.module import Module
from cnn_hdl.logic.names import compass
from cnn_hdl.logic.pipeline import Timing, open_pipeline
from cnn_hdl.logic.word import HIGH, Word


class Columns:
    """Ask for each output, and then `finish`."""

    module: Module
    timing: Timing

    def __init__(self, datapath: Datapath, layout: Layout) -> None:
        self._datapath, self._layout, self._circuit = datapath, layout, Circuit()
        self.inputs: dict[tuple[str, int], Word] = {}  # by plane, and offset down
        self.outputs: dict[str, Word] = {}
        self.outside: dict[str, int] = {}  # each output beyond a constant boundary
        self.sources: dict[str, Source] = {}  # of those outputs that show one
        self.border = self._border_words()
        self._known: dict[object, Word] = {}
        self._circuit.input("clk")
        self._advance = self._circuit.input("advance") if layout.gaps else HIGH

    @property
    def latency(self) -> int:
        return self.timing.stage

    def pixel(self, plane: str) -> str:
        """The name of the output that has the centre row's stored word."""
        return self._output(f"{plane}_word", self._pixel(plane, 0), None)

    def source(self, source: Source, down: int) -> str:
        name = f"{source.name}_{compass(down, 0)}" if down else source.name
        name = self._output(name, self._source(source, down), source.outside)
        self.sources[name] = source
        return name

    def column(self, column: Column) -> str:
        if column not in self._known:
            cells = [self._source(column.source, down) for down in column.downs]
            self._known[column] = column.build(self._circuit, cells, f"{column.name}_sum")
        return self._output(column.name, self._known[column], column.outside)

    def finish(self, name: str) -> None:
        """The stage registers the outputs, or else the step's first adders have time left."""
        clocked, arrival = Clocked(self._circuit, self._advance), float(self._layout.has_borders)
        self.timing = open_pipeline(clocked, self.outputs, arrival)
        about = f"{name}: what a step needs of one column of pixels, {self.latency} beat(s) later."
        self.module = self._circuit.finish(name, about)

    def _border_words(self) -> dict[str, int]:
        """What stands beyond a constant boundary. A flag does, if some plane has no word for it."""
        boundary, encodings = self._datapath.system.boundary, self._datapath.encodings
        if isinstance(boundary, str):
            return {}
        words = {plane: int(each.encode(np.array(boundary))) for plane, each in encodings.items()}
        return {plane: word for plane, word in words.items() if word >= 0} | {BEYOND: 1}

    def _pixel(self, plane: str, down: int) -> Word:
        if (plane, down) not in self.inputs:
            name, bits = f"{plane}_{compass(down, 0)}", self._layout.bits(plane)
            self.inputs[plane, down] = self._circuit.vector(name, bits, port="input")
        word, encodings = self.inputs[plane, down], self._datapath.encodings
        return word.at_most(encodings[plane].top) if plane in encodings else word

    def _source(self, source: Source, down: int) -> Word:
        if (source, down) not in self._known:
            name = f"{source.name}_at_{compass(down, 0)}"
            value = source.build(self._circuit, self._pixel(source.plane, down), name)
            if down and self.border and source.plane not in self.border:
                beyond, outside = self._pixel(BEYOND, down), Word.constant(source.outside)
                value = self._circuit.select(f"{name}_or_border", beyond, outside, value)
            self._known[source, down] = value.at_most(source.top)
        return self._known[source, down]

    def _output(self, name: str, word: Word, outside: int | None) -> str:
        """One output serves all who ask for the same word. None is for the centre column alone."""
        for other, known in self.outputs.items():
            agrees = outside is None or self.outside.get(other, outside) == outside
            if known.fields == word.fields and agrees:
                name = other
                break
        else:
            name = str(self._circuit.vector(name, word.width, port="output"))
            self.outputs[name] = word
        if outside is not None:
            self.outside[name] = outside
        return name
