"""The stages that make a machine's passes. Systems of one shape share line buffers and a window."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache

from cnn_hdl.chain.chain import Chain
from cnn_hdl.chain.layout import Layout
from cnn_hdl.datapath import Datapath, summing_datapath
from cnn_hdl.datapath.window import Window
from cnn_hdl.logic.circuit import Circuit
from cnn_hdl.logic.names import identifier
from cnn_hdl.logic.word import Word
from cnn_hdl.program.instructions import Pass
from cnn_model.arithmetic.system import System


@dataclass(frozen=True, eq=False)
class Unit:
    name: str
    modes: list[System]
    datapath: Datapath
    layout: Layout
    chain: Chain


class _Choice:
    """Several datapaths on one window, and the input `mode`, which chooses among their results."""

    stored_words = ""
    shares_work = False

    def __init__(self, datapaths: Sequence[Datapath]) -> None:
        self._datapaths = datapaths
        self.system, self.encodings = datapaths[0].system, datapaths[0].encodings

    def build(self, circuit: Circuit, window: Window) -> dict[str, Word]:
        mode = circuit.setting("mode", len(self._datapaths) - 1, "which template to apply")
        results = [each.build(circuit, window) for each in self._datapaths]
        return {
            plane: _chosen(circuit, f"{plane}_by_mode", mode, [each[plane] for each in results])
            for plane in self.system.updated
        }


def _chosen(circuit: Circuit, name: str, index: Word, words: list[Word]) -> Word:
    """`words[index]`, as a tree with a level for each bit."""
    for bit in range(index.width):
        pairs = (words[first : first + 2] for first in range(0, len(words), 2))
        words = [circuit.select(name, index.bit(bit), pair[-1], pair[0]) for pair in pairs]
    return words[0]


def units_for(
    passes: Iterable[Pass], layout_for: Callable[[Datapath, int], Layout], prefix: str
) -> dict[System, Unit]:
    datapath_of = cache(summing_datapath)
    groups: dict[object, list[Pass]] = {}
    for each in passes:
        system = each.system
        words = tuple((p, e.spacing, e.top) for p, e in datapath_of(system).encodings.items())
        shape = system.boundary, system.radius, tuple(system.updated), words
        groups.setdefault(shape, []).append(each)
    units: dict[System, Unit] = {}
    for number, group in enumerate(groups.values(), 1):
        modes = list(dict.fromkeys(each.system for each in group))
        name = f"{identifier(group[0].name)}_unit{number}"
        datapaths = list(map(datapath_of, modes))
        datapath = _Choice(datapaths) if len(modes) > 1 else datapaths[0]
        compares = any(each.compares for each in group)
        layout = replace(layout_for(datapath, 1), carries_earlier=compares)
        chain = Chain(datapath, layout, f"{prefix}_{name}")
        units |= dict.fromkeys(modes, Unit(name, modes, datapath, layout, chain))
    return units
