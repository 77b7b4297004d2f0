"""What a datapath is, and how it sees the cells around it, which each architecture provides."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Protocol, TypeVar

import numpy as np

from cnn_hdl.interface.encoding import Encoding
from cnn_hdl.logic import luts
from cnn_hdl.logic.adder_graph import Node, build
from cnn_hdl.logic.circuit import Circuit
from cnn_hdl.logic.lookup import lookup
from cnn_hdl.logic.module import Module
from cnn_hdl.logic.names import compass, identifier
from cnn_hdl.logic.word import Word
from cnn_model.analysis.features import Feature
from cnn_model.arithmetic.system import System
from cnn_model.fixed import Codes

T = TypeVar("T")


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
    """A source added over some cells of one column: by an `adder`, or with weights by a `graph`."""

    name: str
    source: Source
    downs: tuple[int, ...]
    adder: Module | None = field(default=None, compare=False)
    graph: Node | None = None

    @property
    def outside(self) -> int:
        cells = [self.source.outside] * len(self.downs)
        return sum(cells) if self.graph is None else self.graph.value(cells)

    def build(self, circuit: Circuit, cells: Sequence[Word], name: str) -> Word:
        places = [compass(down, 0) for down in self.downs]
        if self.graph is not None:
            part = f"{self.source.name.removesuffix('_level')}_part"
            return build(circuit, self.graph, cells, places, name, part)
        assert self.adder is not None
        note = f"{self.source.name} added over {', '.join(places)}"
        return luts.apply(circuit, self.adder, name, cells, note)


class Window(Protocol):
    """Each answer is computed once, however many cells ask for it."""

    def at(self, source: Source, down: int = 0, right: int = 0) -> Word:
        """A source's value in a nearby cell."""

    def column(self, column: Column, right: int) -> Word:
        """A column's sum, here or further along the row."""

    def pair(self, column: Column, combine: Module) -> tuple[Word, Word]:
        """Cells go in twos: `combine` of their two sums, and the sum on this cell's other side."""

    def with_partner(
        self, name: str, both: Callable[["Window", "Window"], tuple[T, T]]
    ) -> T | None:
        """Its half of what `both` makes for a left and a right cell, or None if it is alone."""


class Datapath(Protocol):
    system: System
    encodings: dict[str, Encoding]  # for each plane that a cell must store
    stored_words: str  # what they mean, for a comment, unless they are plain numbers
    shares_work: bool  # between lanes, in kept LUTs or multipliers, which synthesis cannot merge

    def build(self, circuit: Circuit, window: Window) -> dict[str, Word]:
        """The next stored word of each updated plane."""


def describe(feature: Feature) -> tuple[str, str]:
    """A name and a note for a feature's wire."""
    if feature.function is None:
        return f"{feature.plane}_level", f"{feature.plane}, counted in steps up from -1"
    function = identifier(feature.function)
    argument = "difference" if feature.difference_of else feature.plane
    return f"{function}_of_{argument}", f"{function}({argument}), in steps up from its least value"
