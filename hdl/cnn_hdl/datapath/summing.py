"""The general datapath: add up the terms, round, and apply the output function."""

import numpy as np

from cnn_hdl.datapath.output import output_stage
from cnn_hdl.datapath.window import Source, Window, add_up, compass, describe
from cnn_hdl.interface.encoding import Encoding
from cnn_hdl.logic.arithmetic import weighted_sum
from cnn_hdl.logic.circuit import Circuit
from cnn_hdl.logic.lookup import lookup
from cnn_hdl.logic.word import Word
from cnn_model.analysis.features import Feature, Group, Terms
from cnn_model.analysis.reach import Reach
from cnn_model.arithmetic.quantised import Quantised


class SummingDatapath:
    def __init__(self, q: Quantised, reach: Reach, terms: Terms) -> None:
        self.q, self.reach, self.terms = q, reach, terms
        self.encodings = {"y": Encoding.evenly_spaced(q, reach.y)}
        if terms.reads("u"):
            self.encodings["u"] = Encoding.evenly_spaced(q, reach.u)
        features = dict.fromkeys(g.feature.difference_of or g.feature for g in terms.groups)
        self.sources = {f: Source.of(q, f, self.encodings[f.plane]) for f in features}

    def build(self, circuit: Circuit, window: Window) -> Word:
        """The stored word for the next y."""
        products = [(self._sum(circuit, window, group), group.scale) for group in self.terms.groups]
        return output_stage(circuit, self.q, self.reach, self.terms, products, self.encodings["y"])

    def _sum(self, circuit: Circuit, window: Window, group: Group) -> Word:
        name = f"{describe(group.feature)[0].removesuffix('_level')}_sum"
        if group.feature.difference_of is None:
            return add_up(circuit, window, name, self.sources[group.feature], group.positions)
        level = self.sources[group.feature.difference_of]
        each = [
            _of_difference(circuit, window, group.feature, level, *at) for at in group.positions
        ]
        return weighted_sum(circuit, name, [(word, 1) for word in each])


def _of_difference(
    circuit: Circuit, window: Window, feature: Feature, level: Source, down: int, right: int
) -> Word:
    name, note = describe(feature)
    where = compass(down, right)
    operands = [(window.at(level), 1), (window.at(level, down, right), -1)]
    meaning = f"centre - {where} + {level.top}"
    difference = weighted_sum(circuit, f"difference_{where}", operands, level.top, note=meaning)
    possible = np.abs(feature.arguments) <= level.top
    keys, values = feature.arguments[possible] + level.top, feature.values[possible]
    return lookup(circuit, f"{name}_{where}", difference, keys, values, note)
