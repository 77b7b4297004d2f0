"""The general datapath: add up the terms, round, and apply the output function."""

from collections import defaultdict
from collections.abc import Mapping

from cnn_hdl.datapath.convolution import convolve
from cnn_hdl.datapath.linear import Linear
from cnn_hdl.datapath.output import output_stage
from cnn_hdl.datapath.window import Source, Window, describe
from cnn_hdl.interface.encoding import Encoding
from cnn_hdl.logic.arithmetic import weighted_sum
from cnn_hdl.logic.circuit import Circuit
from cnn_hdl.logic.lookup import lookup
from cnn_hdl.logic.names import compass
from cnn_hdl.logic.word import Word
from cnn_model.analysis.features import Feature, Sum
from cnn_model.analysis.reach import Reach
from cnn_model.arithmetic.system import Parameter, Position, System, Update


class SummingDatapath:
    stored_words = ""
    shares_work = False

    def __init__(self, system: System, reach: Reach, sums: Mapping[str, Sum]) -> None:
        self.system, self._reach, self._sums = system, reach, sums
        features = dict.fromkeys(source for each in sums.values() for source in each.sources)
        needed = {*system.updated, *(feature.plane for feature in features)}
        needed |= {update.where for update in system.updates if update.where}
        self.encodings = {
            plane: Encoding.evenly_spaced(system.format, codes)
            for plane, codes in reach.values.items()
            if plane in needed
        }
        self._sources = {f: Source.of(system, f, self.encodings[f.plane]) for f in features}
        self._stored = {plane: Source.word(plane, each) for plane, each in self.encodings.items()}

    def build(self, circuit: Circuit, window: Window) -> dict[str, Word]:
        return {each.plane: self._update(circuit, window, each) for each in self.system.updates}

    def _update(self, circuit: Circuit, window: Window, update: Update) -> Word:
        plane, terms = update.plane, self._sums[update.plane]
        if update.layer is not None:
            circuit.section(f"The next value of {plane}.")
        x = self._terms(circuit, window, terms)
        reached, encoding = self._reach.sums[plane], self.encodings[plane]
        word = output_stage(circuit, update, reached, terms, x, encoding)
        if update.where is None:
            return word
        mask, stored = self._stored[update.where], window.at(self._stored[plane])
        above_zero = (self.encodings[update.where].codes > 0).astype(int)
        free = lookup(circuit, "free", window.at(mask), mask.words, above_zero)
        return circuit.select(
            f"{plane}_if_free", free, word, stored, "a masked cell keeps its value"
        )

    def _terms(self, circuit: Circuit, window: Window, terms: Sum) -> Linear:
        matrices: dict[Feature, dict[Position, int]] = defaultdict(dict)
        for group in terms.groups:
            matrices[group.feature] |= dict.fromkeys(group.positions, group.scale)
        x = Linear(terms.offset)
        for feature, weights in matrices.items():
            if feature.difference_of is None:
                x += convolve(window, self._sources[feature], weights)
                continue
            for position, weight in weights.items():
                x = x.plus(self._of_difference(circuit, window, feature, position), weight)
        if (parameter := terms.parameter) is not None:
            x = x.plus(_height_of(circuit, parameter), parameter.weight)
        return x

    def _of_difference(
        self, circuit: Circuit, window: Window, feature: Feature, position: Position
    ) -> Word:
        assert feature.difference_of is not None
        (name, note), where = describe(feature), compass(*position)
        own, other = feature.difference_of
        own_source, other_source = self._sources[own.feature], self._sources[other.feature]
        operands = [
            (window.at(own_source), own.step),
            (window.at(other_source, *position), -other.step),
        ]
        lift = other_source.top * other.step  # so that the difference is never negative
        meaning = f"centre - {where} + {lift}"
        difference = weighted_sum(circuit, f"difference_{where}", operands, lift, note=meaning)
        keys = feature.arguments + lift
        possible = (keys >= 0) & (keys <= lift + own_source.top * own.step)
        values = feature.values[possible]
        return lookup(circuit, f"{name}_{where}", difference, keys[possible], values, note)


def _height_of(circuit: Circuit, parameter: Parameter) -> Word:
    """Its code less the least that it can be, which is the code with its sign inverted."""
    code, sign = circuit.setting(parameter.name, (1 << parameter.bits) - 1), parameter.bits - 1
    return Word.join(circuit.not_(f"{code}_not_negative", code.bit(sign)), code.resized(sign))
