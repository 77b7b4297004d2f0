"""One cell of an array: the datapath, its state, and a port for each wire that it shares."""

from dataclasses import dataclass, field

import numpy as np
from myhdl import always, block

from cnn_hdl.datapath import Datapath
from cnn_hdl.datapath.window import Source, compass
from cnn_hdl.logic import gates
from cnn_hdl.logic.circuit import Circuit
from cnn_hdl.logic.gates import Process, Signal
from cnn_hdl.logic.word import Word
from cnn_model.analysis.reach import Position


@dataclass
class Shared:
    """An output of every cell, and the inputs at which its neighbours take it."""

    port: Word
    outside: int
    inputs: dict[Position, Word] = field(default_factory=dict)


@block
def state_register(
    y: Signal,
    clk: Signal,
    rst: Signal,
    reset_value: Signal,
    shift: Signal,
    y_below: Signal,
    step: Signal,
    next_y: Signal,
) -> Process:
    @always(clk.posedge)
    def logic() -> None:
        if rst:
            y.next = reset_value
        elif shift:
            y.next = y_below
        elif step:
            y.next = next_y

    return logic


class Cell:
    """It is also the window through which its datapath sees the neighbours."""

    def __init__(self, datapath: Datapath) -> None:
        self.circuit = circuit = Circuit()
        self.shared: dict[tuple[Word, int], Shared] = {}
        self.stored: dict[str, Word] = {}
        self._sources: dict[Source, Word] = {}
        clk, rst, shift, step = map(circuit.input, ("clk", "rst", "shift", "step"))
        below = {}
        for plane, encoding in datapath.encodings.items():
            below[plane] = circuit.input(f"{plane}_below", encoding.top, "what a shift brings in")
            self.stored[plane] = circuit.net(
                plane, encoding.top, f"the stored word of {plane}", "output"
            )
        if u := self.stored.get("u"):
            zero, u_shift = Word.constant(0).resized(u.width), circuit.input("u_shift")
            circuit.place(gates.register, [u], clk, rst, zero, u_shift, below["u"])
        y, q = self.stored["y"], datapath.q
        start = -q.format.one if isinstance(q.initial, str) else q.initial
        self.reset_word = int(datapath.encodings["y"].encode(np.array(start)))
        reset_value = Word.constant(self.reset_word).resized(y.width)
        next_y = datapath.build(circuit, self).resized(y.width)
        circuit.place(state_register, [y], clk, rst, reset_value, shift, below["y"], step, next_y)

    def at(self, source: Source, down: int = 0, right: int = 0) -> Word:
        if source not in self._sources:
            self._sources[source] = source.build(
                self.circuit, self.stored[source.plane], source.name
            )
        return self._share(
            source.name, self._sources[source], (down, right), source.outside, source.note
        )

    def beside(self, name: str, word: Word, right: int, outside: int) -> Word:
        return self._share(name, word, (0, right), outside)

    def _share(
        self, name: str, word: Word, position: Position, outside: int, note: str = ""
    ) -> Word:
        if position == (0, 0):
            return word
        key = word, outside
        if key not in self.shared:
            self.shared[key] = Shared(self.circuit.output(name, word, note), outside)
        shared = self.shared[key]
        if position not in shared.inputs:
            port = f"{shared.port}_{compass(*position)}"
            shared.inputs[position] = self.circuit.input(port, word.top)
        return shared.inputs[position]
