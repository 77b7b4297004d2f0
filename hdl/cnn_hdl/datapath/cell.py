"""One cell of an array: the datapath, its state, and a port for each wire that it shares."""

from dataclasses import dataclass, field

import numpy as np
from myhdl import always, block

from cnn_hdl.datapath import Datapath
from cnn_hdl.datapath.window import Column, Source, compass
from cnn_hdl.logic import gates
from cnn_hdl.logic.circuit import Circuit
from cnn_hdl.logic.gates import Process, Signal
from cnn_hdl.logic.verilog import Module
from cnn_hdl.logic.word import Word
from cnn_model.arithmetic.system import Position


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
        self.shared: dict[Source | Column, Shared] = {}
        self.paired: tuple[Shared, Module] | None = None
        self.stored: dict[str, Word] = {}
        self._own: dict[Source | Column, Word] = {}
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
        y, system = self.stored["y"], datapath.system
        start = system.codes_of(system.start_of("y"))[0]
        self.reset_word = int(datapath.encodings["y"].encode(np.array(start)))
        reset_value = Word.constant(self.reset_word).resized(y.width)
        next_y = datapath.build(circuit, self)["y"].resized(y.width)
        circuit.place(state_register, [y], clk, rst, reset_value, shift, below["y"], step, next_y)

    def at(self, source: Source, down: int = 0, right: int = 0) -> Word:
        if source not in self._own:
            self._own[source] = source.build(self.circuit, self.stored[source.plane], source.name)
        return self._from(source, (down, right))

    def column(self, column: Column, right: int) -> Word:
        if column not in self._own:
            cells = [self.at(column.source, down) for down in column.downs]
            self._own[column] = column.build(self.circuit, cells, column.name)
        return self._from(column, (0, right))

    def pair(self, column: Column, combine: Module) -> tuple[Word, Word]:
        own = self.column(column, 0)
        self.paired = self._share(column), combine
        both = self.circuit.input(
            "pair", (1 << combine.ports[-1].width) - 1, f"from {combine.name}"
        )
        return both, self.circuit.input(
            "outer", own.top, "the column away from the pair's other cell"
        )

    def _from(self, what: Source | Column, position: Position) -> Word:
        if position == (0, 0):
            return self._own[what]
        shared = self._share(what)
        if position not in shared.inputs:
            name = f"{shared.port}_{compass(*position)}"
            shared.inputs[position] = self.circuit.input(name, self._own[what].top)
        return shared.inputs[position]

    def _share(self, what: Source | Column) -> Shared:
        if what not in self.shared:
            note = what.note if isinstance(what, Source) else ""
            port = self.circuit.output(what.name, self._own[what], note)
            self.shared[what] = Shared(port, what.outside)
        return self.shared[what]
