"""One cell of an array: the datapath, its state, and a port for each wire that it shares."""

import numpy as np

from cnn_hdl.datapath.window import Column, Datapath, Source
from cnn_hdl.interface.manifest import shift_port
from cnn_hdl.logic.circuit import Circuit
from cnn_hdl.logic.clocked import Clocked
from cnn_hdl.logic.gates import state_register
from cnn_hdl.logic.grid import Shared
from cnn_hdl.logic.module import Module
from cnn_hdl.logic.names import compass
from cnn_hdl.logic.word import Word
from cnn_model.arithmetic.system import Position


class Cell:
    """It is also the window through which its datapath sees the neighbours."""

    def __init__(self, datapath: Datapath, name: str, about: str) -> None:
        system = datapath.system
        self._circuit = circuit = Circuit()
        self._own: dict[Source | Column, Word] = {}
        self._neighbours: dict[tuple[Source | Column, Position], Word] = {}
        self.shared: dict[Source | Column, Shared] = {}
        self.paired: tuple[Shared, Module] | None = None
        self.shifts = {p: shift_port(p, p in system.updated) for p in datapath.encodings}
        self.controls = tuple(dict.fromkeys(["clk", "rst", "shift", "step", *self.shifts.values()]))
        circuit.flags("input", **dict.fromkeys(self.controls, ""))
        self._stored, self.reset_words = {}, {}
        for plane, encoding in datapath.encodings.items():
            circuit.input(f"{plane}_below", encoding.top, "what a shift brings in")
            note = f"the stored word of {plane}"
            self._stored[plane] = circuit.net(plane, encoding.top, note, "output")
            lowest_start = system.codes_of(system.start_of(plane))[0]
            self.reset_words[plane] = int(encoding.encode(np.array(lowest_start)))
        stepped = datapath.build(circuit, self)
        circuit.section("What the cell stores.")
        for plane, stored in self._stored.items():
            below, start = (
                circuit[f"{plane}_below"],
                Word.constant(self.reset_words[plane], stored.width),
            )
            if plane in stepped:
                words = {"below": below, "stepped": stepped[plane].resized(stored.width)}
                circuit.place(state_register, stored=stored, reset_word=start, **words)
            else:
                Clocked(circuit, circuit[self.shifts[plane]], circuit["rst"]).drive(
                    stored, below, start
                )
        self.module = circuit.finish(name, f"{about}\n{datapath.stored_words}".strip())

    def at(self, source: Source, down: int = 0, right: int = 0) -> Word:
        if source not in self._own:
            self._own[source] = source.build(self._circuit, self._stored[source.plane], source.name)
        return self._from(source, (down, right))

    def column(self, column: Column, right: int) -> Word:
        if column not in self._own:
            cells = [self.at(column.source, down) for down in column.downs]
            self._own[column] = column.build(self._circuit, cells, column.name)
        return self._from(column, (0, right))

    def pair(self, column: Column, combine: Module) -> tuple[Word, Word]:
        own = self.column(column, 0)
        self.paired = self._share(column), combine
        pair = self._circuit.vector(
            "pair", combine.ports[-1].width, f"from {combine.name}", "input"
        )
        outer = self._circuit.input("outer", own.top, "the column away from the pair's other cell")
        return pair, outer

    def with_partner(self, name: str, both: object) -> None:
        """An array's cells share only what their ports carry."""

    def _from(self, what: Source | Column, position: Position) -> Word:
        if position == (0, 0):
            return self._own[what]
        if (what, position) not in self._neighbours:
            shared = self._share(what)
            port = self._circuit.input(f"{shared.port}_{compass(*position)}", self._own[what].top)
            self._neighbours[what, position], shared.inputs[position] = port, str(port)
        return self._neighbours[what, position]

    def _share(self, what: Source | Column) -> Shared:
        if what not in self.shared:
            note = what.note if isinstance(what, Source) else ""
            port = self._circuit.output(what.name, self._own[what], note)
            self.shared[what] = Shared(str(port), port.width, what.outside)
        return self.shared[what]
