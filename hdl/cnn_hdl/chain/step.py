"""The second half of a step: from the words of neighbouring columns to a few pixels, pipelined."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any

from cnn_hdl.chain.columns import Columns
from cnn_hdl.chain.layout import Layout
from cnn_hdl.datapath import Datapath
from cnn_hdl.datapath.window import Column, Source, T, Window
from cnn_hdl.logic import luts
from cnn_hdl.logic.circuit import Circuit
from cnn_hdl.logic.clocked import Clocked
from cnn_hdl.logic.module import Module
from cnn_hdl.logic.names import compass
from cnn_hdl.logic.pipeline import pipeline
from cnn_hdl.logic.word import HIGH, Word


class Step:
    """Each input is a row of an output of `columns`: `lanes` words, and `radius` more a side."""

    def __init__(self, datapath: Datapath, layout: Layout, prefix: str) -> None:
        self._layout, self._datapath, self._circuit = layout, datapath, Circuit()
        self.columns = Columns(datapath, layout)
        most = 8 if datapath.shares_work else 1
        self.lanes = max(n for n in range(1, most + 1) if layout.lanes % n == 0)
        self.rows: dict[str, Word] = {}
        self.rights: dict[str, set[int]] = defaultdict(set)  # where a pixel reads each row
        self.pairs: dict[tuple[str, int], tuple[Any, Any]] = {}  # what two lanes make together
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
        self.columns.finish(f"{prefix}_columns")
        arrival = self.columns.timing.used if layout.beats == 1 else 0
        self.latency = pipeline(Clocked(circuit, advance), results, arrival)
        about = f"{prefix}_step: one step for {self.lanes} pixel(s), in {self.latency} beat(s)."
        self.module = circuit.finish(f"{prefix}_step", about)

    def read(self, row: str, lane: int, right: int = 0) -> Word:
        """Places are named from the leftmost lane."""
        circuit, radius, col = self._circuit, self._layout.radius, lane + right
        like = self.columns.outputs[row]
        self.rights[row].add(right)
        if row not in self.rows:
            bits = like.width * (self.lanes + 2 * radius)
            self.rows[row] = circuit.vector(f"{row}_row", bits, port="input")
        if (row, col) not in self._known:
            word = self.rows[row].part(col + radius, like.width).at_most(like.top)
            name = f"{row}_{compass(0, col)}"
            self._known[row, col] = circuit.assign(circuit.net(name, like.top), word)
        return self._known[row, col]

    def pair(self, row: str, combine: Module, left: int, lane: int) -> Word:
        sums = [self.read(row, lane, col - lane) for col in (left, left + 1)]
        if (combine.name, left) not in self._known:
            name = f"pair_{compass(0, left)}"
            self._known[combine.name, left] = luts.apply(self._circuit, combine, name, sums)
        return self._known[combine.name, left]

    def _lane(self, lane: int, bypass: Word | None) -> dict[str, Word]:
        def unchanged(plane: str) -> Word:
            return self.read(self.columns.pixel(plane), lane)

        layout, results = self._layout, self._datapath.build(self._circuit, _Window(self, lane))
        if bypass is not None:
            for plane, stepped in results.items():
                results[plane] = self._circuit.select(
                    f"{plane}_or_bypass", bypass, unchanged(plane), stepped
                )
        carried = layout.carried.items()
        return results | {plane: unchanged(of) for plane, of in carried if plane not in results}


class _Window:
    def __init__(self, step: Step, lane: int) -> None:
        self._step, self._columns, self._lane = step, step.columns, lane

    def at(self, source: Source, down: int = 0, right: int = 0) -> Word:
        return self._step.read(self._columns.source(source, down), self._lane, right)

    def column(self, column: Column, right: int) -> Word:
        return self._step.read(self._columns.column(column), self._lane, right)

    def pair(self, column: Column, combine: Module) -> tuple[Word, Word]:
        lane, odd = self._lane, self._lane % 2
        pair = self._step.pair(self._columns.column(column), combine, lane - odd, lane)
        return pair, self.column(column, 1 if odd else -1)

    def with_partner(self, name: str, both: Callable[[Window, Window], tuple[T, T]]) -> T | None:
        step, (left, odd) = self._step, divmod(self._lane, 2)
        if 2 * left + 1 == step.lanes:
            return None
        if (name, left) not in step.pairs:
            step.pairs[name, left] = both(_Window(step, 2 * left), _Window(step, 2 * left + 1))
        return step.pairs[name, left][odd]
