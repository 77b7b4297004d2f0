"""The formula's sums and a cell's gates, read over the same variables."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from cnn_hdl.proof.formula import Stored
from cnn_hdl.proof.miter import Miter, setting
from cnn_hdl.proof.sums.digits import Sum, Total, totals_of
from cnn_hdl.proof.sums.forms import Forms
from cnn_hdl.proof.sums.tables import BOTH, Tables, Variable
from cnn_model.arithmetic.system import Parameter, Read, Term, Update
from cnn_model.fixed import Codes


class Difference(NamedTuple):
    """A variable for the first word's code less the second's, so that a look-up is one table."""

    first: Stored
    second: Stored


class Reading:
    """A variable is a word with its flag, a difference of two words, or a bit of a parameter."""

    def __init__(self, miter: Miter) -> None:
        self._miter, self._spec = miter, miter.spec
        self.ports, self.gates = miter.cone.opened()
        self._tables = Tables(self.gates)
        self._codes: dict[Variable, Codes] = {}
        updates = self._spec.system.updates
        for word in miter.words:
            if word.plane in self._spec.loadable:
                self._add_word(word)
        for parameter in {update.parameter for update in updates if update.parameter}:
            for place, bit in enumerate(self.ports.get(setting(parameter.name), [])):
                self._tables.learn((parameter, place), bit, BOTH)
        self._tables.spread()
        self._forms = Forms(self.gates, self._tables)
        terms = self._spec.system.terms
        if differences := dict.fromkeys(filter(None, map(self._difference_in, terms))):
            for difference in differences:
                self._add_difference(difference)
            self._tables.spread()
            self._forms = Forms(self.gates, self._tables)

    def sum_of(self, update: Update) -> Sum:
        """The formula's x."""
        constant, tables = update.bias, defaultdict[Variable, Codes](lambda: np.zeros(1, np.int64))
        for term in update.terms:
            variable, arguments = self._argument_of(term)
            if len(arguments) == 1:
                constant += int(term.contribution(arguments)[0])
            else:
                tables[variable] = tables[variable] + term.contribution(arguments)
        if update.parameter is not None:
            tables |= _worth_of_each_bit(update.parameter)
        return Sum(constant, tables)

    def totals_of(self, wanted: Sum) -> list[Total]:
        return totals_of(wanted, self._forms, self._tables)

    def _add_word(self, word: Stored) -> None:
        spec, flag = self._spec, self._spec.flag_of(word)
        values = {word: spec.words_at(word)}
        codes = spec.encodings[word.plane].decode(values[word])
        if flag is not None:
            values = {word: np.tile(values[word], 2), flag: np.repeat([0, 1], len(codes))}
            codes = np.where(values[flag], int(spec.system.boundary), np.tile(codes, 2))
        self._codes[word] = codes
        for port, numbers in values.items():
            for place, bit in enumerate(self.ports.get(str(port), [])):
                self._tables.learn(word, bit, numbers >> place & 1)

    def _add_difference(self, difference: Difference) -> None:
        first, second = difference
        wanted = Sum(0, {first: self._codes[first], second: -self._codes[second]})
        totals = self.totals_of(wanted)
        counts = np.arange(wanted.top + 1)
        for total in totals:
            counts = counts[total.at(counts) & total.zeros == 0]
        self._codes[difference] = wanted.least + wanted.step * counts
        for total in totals:
            for bit, place, inverted in total.digits:
                self._tables.learn(difference, bit, (total.at(counts) >> place & 1) ^ inverted)

    def _difference_in(self, term: Term) -> Difference | None:
        """None unless it is of two words that each vary."""
        words = set(filter(None, map(self._varying, _reads_of(term))))
        return Difference(*sorted(words)) if len(words) == 2 else None

    def _argument_of(self, term: Term) -> tuple[Variable, Codes]:
        reads = _reads_of(term)
        if difference := self._difference_in(term):
            sign = 1 if self._varying(reads[0]) == difference.first else -1
            return difference, sign * self._codes[difference]
        codes = [self._codes_at(read) for read in reads]
        variable = next(filter(None, map(self._varying, reads)), None)
        return variable, codes[0] - codes[1] if term.taken_from else codes[0]

    def _codes_at(self, read: Read) -> Codes:
        word = self._miter.word_at(read)
        return np.array([int(self._spec.system.boundary)]) if word is None else self._codes[word]

    def _varying(self, read: Read) -> Stored | None:
        return self._miter.word_at(read) if len(self._codes_at(read)) > 1 else None


def _reads_of(term: Term) -> list[Read]:
    """Its argument is the first, less the second if there is one."""
    return [term.read] if term.taken_from is None else [Read(term.taken_from), term.read]


def _worth_of_each_bit(parameter: Parameter) -> dict[Variable, Codes]:
    worths = [1 << place for place in range(parameter.bits - 1)] + [-(1 << parameter.bits - 1)]
    return {(parameter, n): np.array([0, parameter.weight * each]) for n, each in enumerate(worths)}
