"""A whole generation at once, on one bit of state."""

import numpy as np

from cnn_hdl.datapath.lut_search import Lut, network_for
from cnn_hdl.datapath.window import Column, Source, Window
from cnn_hdl.interface.encoding import Encoding
from cnn_hdl.logic import luts
from cnn_hdl.logic.circuit import Circuit
from cnn_hdl.logic.lookup import table
from cnn_hdl.logic.word import Word
from cnn_model.analysis.generation import NINE, binary_table, rule_of
from cnn_model.arithmetic.system import System
from cnn_model.errors import InputError


def require_binary_start(system: System) -> None:
    if not system.is_binary:
        raise cannot_fuse(system, "it takes grey pictures, and a fused cell holds one bit")
    for plane, start in system.planes:
        if isinstance(start, int) and abs(start) != system.format.one:
            value = start / system.format.one
            raise cannot_fuse(system, f"{plane} starts at {value:g}, which one bit cannot hold")


def cannot_fuse(system: System, reason: str) -> InputError:
    return InputError(f"{system.name!r} cannot be fused: {reason}. Leave out --fuse")


class FusedDatapath:
    stored_words = "The stored bit is 1 for a live cell."
    shares_work = True

    def __init__(self, system: System, prefix: str) -> None:
        self.system, self._prefix = system, prefix
        plane, one = system.result, system.format.one
        self._table = binary_table(system)
        if (self._table < 0).any():
            raise cannot_fuse(
                system, "its 3x3 neighbourhood does not decide whether a cell ends at +1 or -1"
            )
        self.encodings = {plane: Encoding.evenly_spaced(system.format, np.array([-one, one]))}
        bit, outside = np.arange(2), int(system.boundary == one)
        self._alive = Source("alive", f"{plane} is +1", plane, bit, bit, outside)
        self._rule = rule_of(self._table > 0)

    def build(self, circuit: Circuit, window: Window) -> dict[str, Word]:
        plane = self.system.result
        return {plane: self._next_bit(circuit, window, f"next_{plane}")}

    def _next_bit(self, circuit: Circuit, window: Window, result: str) -> Word:
        if self._rule is None:
            cells = Word.join(*(window.at(self._alive, *at) for at in reversed(NINE)))
            return table(circuit, result, cells, np.arange(512), self._table, "by neighbourhood")
        network = network_for(self._rule)
        column = Column("column", self._alive, (-1, 0, 1), luts.full_adder(f"{self._prefix}_add3"))
        entries = [
            sum(_evaluate(lut, index) << place for place, lut in enumerate(network.shared))
            for index in range(16)
        ]
        about = f"what {self._rule} needs to know of two columns' sums. Both their cells use it."
        pair, outer = window.pair(column, luts.lut(f"{self._prefix}_pair", about, entries))
        signals = [*map(pair.bit, range(len(network.shared))), *map(outer.bit, range(2))]
        signals.append(window.at(self._alive))
        for number, lut in enumerate(network.own, 1):
            about = f"LUT {number} of the {len(network.own)} that finish {self._rule} in each cell."
            entries = [lut.table >> index & 1 for index in range(1 << len(lut.inputs))]
            module = luts.lut(f"{self._prefix}_rule{number}", about, entries)
            name = result if number == len(network.own) else f"rule{number}"
            signals.append(luts.apply(circuit, module, name, [signals[n] for n in lut.inputs]))
        return signals[-1]


def _evaluate(lut: Lut, signals: int) -> int:
    return lut.table >> sum((signals >> n & 1) << place for place, n in enumerate(lut.inputs)) & 1
