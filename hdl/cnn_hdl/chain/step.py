"""The datapath for a few neighbouring pixels, pipelined."""

import numpy as np

from cnn_hdl.chain.layout import BEYOND, Layout, earlier
from cnn_hdl.datapath import Datapath
from cnn_hdl.datapath.window import Column, Source
from cnn_hdl.logic import luts
from cnn_hdl.logic.circuit import Circuit
from cnn_hdl.logic.clocked import Clocked
from cnn_hdl.logic.module import Module
from cnn_hdl.logic.names import compass
from cnn_hdl.logic.pipeline import pipeline
from cnn_hdl.logic.word import HIGH, Word


class Step:
    """Each input is one row of one plane: its `lanes` pixels, and `radius` more on each side."""

    def __init__(self, datapath: Datapath, layout: Layout, name: str) -> None:
        self._layout, self._datapath, self._circuit = layout, datapath, Circuit()
        # Synthesis merges the work that plain lanes repeat, but not that of kept LUTs.
        most = 8 if datapath.shares_luts else 1
        self.lanes = max(n for n in range(1, most + 1) if layout.lanes % n == 0)
        self.rows: dict[tuple[str, int], Word] = {}
        self.read_sideways: set[tuple[str, int]] = set()  # those rows that meet the side edges
        self.border = self._border_words()
        self._known: dict[object, Word] = {}
        circuit = self._circuit
        circuit.input("clk")
        advance = circuit.input("advance") if layout.gaps else HIGH
        bypass = circuit.setting("bypass", 1, "take no step") if layout.bypass else None
        lanes = [self._lane(lane, bypass) for lane in reversed(range(self.lanes))]
        results = {
            f"{plane}_out": Word.join(*(lane[plane].resized(bits) for lane in lanes))
            for plane, bits in layout.planes.items()
        }
        self.latency = pipeline(Clocked(circuit, advance), results, float(layout.has_borders))
        about = f"{name}: one step for {self.lanes} pixel(s), in {self.latency} beat(s)."
        self.module = circuit.finish(name, about)

    def _lane(self, lane: int, bypass: Word | None) -> dict[str, Word]:
        layout, results = self._layout, self._datapath.build(self._circuit, _Window(self, lane))
        if bypass is not None:
            for plane, stepped in results.items():
                unchanged = self.pixel(plane, 0, lane)
                results[plane] = self._circuit.select(
                    f"{plane}_or_bypass", bypass, unchanged, stepped
                )
        carried = {plane: plane for plane in layout.planes if plane not in results}
        if layout.carries_earlier and not layout.stores_earlier:
            carried |= {earlier(plane): plane for plane in layout.updated}
        return results | {plane: self.pixel(of, 0, lane) for plane, of in carried.items()}

    def _border_words(self) -> dict[str, int]:
        """What stands beyond a constant boundary. A flag does, if some plane has no word for it."""
        boundary, encodings = self._datapath.system.boundary, self._datapath.encodings
        if isinstance(boundary, str):
            return {}
        words = {plane: int(each.encode(np.array(boundary))) for plane, each in encodings.items()}
        return {plane: word for plane, word in words.items() if word >= 0} | {BEYOND: 1}

    def pixel(self, plane: str, down: int, col: int) -> Word:
        bits, radius = self._layout.bits(plane), self._layout.radius
        if (plane, down) not in self.rows:
            top = (1 << bits * (self.lanes + 2 * radius)) - 1
            self.rows[plane, down] = self._circuit.input(f"{plane}_row_{compass(down, 0)}", top)
        if (plane, down, col) not in self._known:
            word = self.rows[plane, down].part(col + radius, bits)
            if plane in self._datapath.encodings:
                word = word.at_most(self._datapath.encodings[plane].top)
            name = self._name(plane, down, col)
            self._known[plane, down, col] = self._circuit.assign(
                self._circuit.net(name, word.top), word
            )
        return self._known[plane, down, col]

    def source(self, source: Source, down: int, col: int) -> Word:
        if (source, down, col) not in self._known:
            name = self._name(source.name, down, col)
            value = source.build(self._circuit, self.pixel(source.plane, down, col), name)
            if self.border and source.plane not in self.border:
                beyond, outside = self.pixel(BEYOND, down, col), Word.constant(source.outside)
                value = self._circuit.select(f"{name}_or_border", beyond, outside, value)
            self._known[source, down, col] = value.at_most(source.top)
        return self._known[source, down, col]

    def column(self, column: Column, col: int) -> Word:
        if (column, col) not in self._known:
            cells = [self.source(column.source, down, col) for down in column.downs]
            self._known[column, col] = column.build(
                self._circuit, cells, self._name(column.name, 0, col)
            )
        return self._known[column, col]

    def pair(self, column: Column, combine: Module, left: int) -> Word:
        if (combine.name, left) not in self._known:
            sums = [self.column(column, col) for col in (left, left + 1)]
            self._known[combine.name, left] = luts.apply(
                self._circuit, combine, self._name("pair", 0, left), sums
            )
        return self._known[combine.name, left]

    def _name(self, what: str, down: int, col: int) -> str:
        """Places are named from the leftmost lane."""
        return f"{what}_{compass(down, col)}"


class _Window:
    def __init__(self, step: Step, lane: int) -> None:
        self._step, self._lane = step, lane

    def at(self, source: Source, down: int = 0, right: int = 0) -> Word:
        if right:
            self._step.read_sideways |= {(source.plane, down), (BEYOND, down)}
        return self._step.source(source, down, self._lane + right)

    def column(self, column: Column, right: int) -> Word:
        for down in column.downs if right else ():
            self._step.read_sideways |= {(column.source.plane, down), (BEYOND, down)}
        return self._step.column(column, self._lane + right)

    def pair(self, column: Column, combine: Module) -> tuple[Word, Word]:
        odd = self._lane % 2
        return self._step.pair(column, combine, self._lane - odd), self.column(
            column, 1 if odd else -1
        )
