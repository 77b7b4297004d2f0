"""What a datapath is, and how it sees the cells around it, which each architecture provides."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from cnn_hdl.interface.encoding import Encoding
from cnn_hdl.logic import luts
from cnn_hdl.logic.arithmetic import weighted_sum
from cnn_hdl.logic.circuit import Circuit
from cnn_hdl.logic.lookup import lookup
from cnn_hdl.logic.module import Module
from cnn_hdl.logic.names import compass, identifier
from cnn_hdl.logic.word import Word
from cnn_model.analysis.features import Feature
from cnn_model.arithmetic.system import Position, System
from cnn_model.fixed import Codes


@dataclass(frozen=True, eq=False)
class Source:
    """A number that each cell works out once from its own stored word."""

    name: str
    note: str
    plane: str
    words: Codes
    values: Codes
    outside: int = 0  # its value beyond a constant boundary

    @classmethod
    def of(cls, system: System, feature: Feature, encoding: Encoding) -> "Source":
        words, boundary = encoding.words_for(feature.arguments), system.boundary
        bordered = isinstance(boundary, int) and boundary in feature.arguments
        outside = int(feature(int(boundary))) if bordered else 0
        values = feature(encoding.decode(words))
        return cls(*describe(feature), feature.plane, words, values, outside)

    @classmethod
    def word(cls, plane: str, encoding: Encoding) -> "Source":
        """The stored word itself."""
        return cls(f"{plane}_word", "", plane, encoding.words, encoding.words)

    @property
    def top(self) -> int:
        return max(int(self.values.max()), self.outside)

    def build(self, circuit: Circuit, word: Word, name: str) -> Word:
        return lookup(circuit, name, word, self.words, self.values, self.note).at_most(self.top)


class StoredWord(Source):
    """A plane's word as it is, however wide."""

    @classmethod
    def up_to(cls, plane: str, top: int) -> "StoredWord":
        ends = np.array([0, top])
        return cls(f"{plane}_word", "", plane, ends, ends)

    def build(self, circuit: Circuit, word: Word, name: str) -> Word:
        return word


@dataclass(frozen=True)
class Column:
    """A source added over some cells of one column, by a given `adder` or else with `+`."""

    name: str
    source: Source
    downs: tuple[int, ...]
    adder: Module | None = field(default=None, compare=False)

    @property
    def outside(self) -> int:
        return self.source.outside * len(self.downs)

    def build(self, circuit: Circuit, cells: Sequence[Word], name: str) -> Word:
        note = f"{self.source.name} added over {', '.join(compass(down, 0) for down in self.downs)}"
        if self.adder is not None:
            return luts.apply(circuit, self.adder, name, cells, note)
        top = self.source.top * len(cells)
        return weighted_sum(circuit, name, [(cell, 1) for cell in cells], top=top, note=note)


class Window(Protocol):
    """Each answer is computed once, however many cells ask for it."""

    def at(self, source: Source, down: int = 0, right: int = 0) -> Word:
        """A source's value in a nearby cell."""

    def column(self, column: Column, right: int) -> Word:
        """A column's sum, here or further along the row."""

    def pair(self, column: Column, combine: Module) -> tuple[Word, Word]:
        """Cells go in twos: `combine` of their two sums, and the sum on this cell's other side."""


class Datapath(Protocol):
    system: System
    encodings: dict[str, Encoding]  # for each plane that a cell must store
    stored_words: str  # what they mean, for a comment, unless they are plain numbers
    shares_luts: bool  # with its neighbours, in modules that synthesis keeps and so cannot merge

    def build(self, circuit: Circuit, window: Window) -> dict[str, Word]:
        """The next stored word of each updated plane."""


def describe(feature: Feature) -> tuple[str, str]:
    """A name and a note for a feature's wire."""
    if feature.function is None:
        return f"{feature.plane}_level", f"{feature.plane}, counted in steps up from -1"
    function = identifier(feature.function)
    argument = "difference" if feature.difference_of else feature.plane
    return f"{function}_of_{argument}", f"{function}({argument}), in steps up from its least value"


def add_up(
    circuit: Circuit, window: Window, name: str, source: Source, positions: Sequence[Position]
) -> Word:
    """A source summed over some neighbours. Columns of one shape are added once and shared."""
    columns: dict[int, tuple[int, ...]] = defaultdict(tuple)
    for down, right in sorted(positions):
        columns[right] += (down,)
    shapes = Counter(columns.values())
    shared = {downs: Column(f"{name}_column", source, downs) for downs in shapes}
    words = []
    for right, downs in sorted(columns.items()):
        if len(downs) == 1 or shapes[downs] == 1:
            words += [window.at(source, down, right) for down in downs]
        else:
            words.append(window.column(shared[downs], right))
    where = ", ".join(compass(*at) for at in positions) if len(positions) < 10 else "its neighbours"
    return weighted_sum(
        circuit, name, [(w, 1) for w in words], note=f"{source.name} added over {where}"
    )
