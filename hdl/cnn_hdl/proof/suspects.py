"""Looks for a counter-example by simulation, since SAT gets lost in a long sum even with one near.

It proves nothing, and what it finds is only a suspect until Yosys has confirmed it.
"""

from collections.abc import Mapping

import numpy as np

from cnn_hdl.proof.flat import Bit
from cnn_hdl.proof.miter import Miter, setting
from cnn_hdl.proof.sums.tables import evaluate
from cnn_model.arithmetic import reference
from cnn_model.arithmetic.system import Read, Update
from cnn_model.fixed import Codes

Cases = Mapping[str, Codes]  # for each input port, a number in each case

_CASES = 1024
_MOVES_FOR_EACH_PORT = 24


def suspect(miter: Miter, doubted: Mapping[str, int]) -> dict[str, int] | None:
    """Inputs on which a step seems wrong. `doubted` has any plane's x at which a cut failed."""
    search = _Search(miter)
    for update in miter.spec.system.updates:
        corners = search.corners()
        ends = search.moved_towards(update, np.resize([-1 << 60, 1 << 60], _CASES), corners)
        x = search.x(update, search.numbers(ends))
        spread = search.random.integers(x.min(), x.max() + 1, _CASES)
        if update.plane in doubted:
            spread[::2] = doubted[update.plane]
        for picks in (corners, ends, search.moved_towards(update, spread, corners)):
            cases = search.numbers(picks)
            if len(wrong := np.flatnonzero(search.disagrees(cases))):
                return {port: int(each[wrong[0]]) for port, each in cases.items()} | search.controls
    return None


class _Search:
    """A pick is a place in a port's list of choices. There is a row of them for each port."""

    def __init__(self, miter: Miter) -> None:
        self._miter, self._spec = miter, miter.spec
        self.random = np.random.default_rng(0)
        self.controls = {name: miter.spec.stepping.get(name, 0) for name in miter.spec.controls}
        self._choices = {str(word): self._spec.words_at(word) for word in miter.words}
        for update in self._spec.system.updates:
            if (parameter := update.parameter) is not None:
                half = 1 << parameter.bits - 1
                self._choices[setting(parameter.name)] = np.arange(-half, half, dtype=np.int32)
        self._last = np.array([[len(each) - 1] for each in self._choices.values()])

    def numbers(self, picks: Codes) -> Cases:
        rows = zip(self._choices.items(), picks, strict=True)
        return {port: choices[row].astype(np.int64) for (port, choices), row in rows}

    def corners(self) -> Codes:
        """Each port at one of its ends: from all low to all high, where a narrow wire overflows."""
        is_high = self.random.random((len(self._last), _CASES)) < np.linspace(0, 1, _CASES)
        return self._last * is_high

    def moved_towards(self, update: Update, targets: Codes, picks: Codes) -> Codes:
        """Moves one port at a time, by any size of step, wherever x gets no further away."""
        misses = abs(self.x(update, self.numbers(picks)) - targets)
        for port in np.tile(np.arange(len(picks)), _MOVES_FOR_EACH_PORT):
            last = int(self._last[port, 0])
            sizes = 1 << self.random.integers(0, last.bit_length() + 2, _CASES)
            moved = picks.copy()
            moved[port] = np.clip(picks[port] + self.random.integers(-sizes, sizes + 1), 0, last)
            new_misses = abs(self.x(update, self.numbers(moved)) - targets)
            picks = np.where(new_misses <= misses, moved, picks)
            misses = np.minimum(new_misses, misses)
        return picks

    def x(self, update: Update, cases: Cases) -> Codes:
        x = np.full(_CASES, update.bias)
        for term in update.terms:
            codes = self._codes(term.read, cases)
            if term.taken_from is not None:
                codes = self._codes(Read(term.taken_from), cases) - codes
            x += term.contribution(codes)
        if (parameter := update.parameter) is not None:
            x += parameter.weight * cases[setting(parameter.name)]
        return x

    def disagrees(self, cases: Cases) -> Codes:
        spec, words = self._spec, self._simulate(cases)
        expected = {plane: self._codes(Read(of), cases) for plane, of in spec.carried.items()}
        for update in spec.system.updates:
            codes = reference.output(update, self.x(update, cases))
            if update.where is not None:
                is_free = self._codes(Read(update.where), cases) > 0
                codes = np.where(is_free, codes, self._codes(Read(update.plane), cases))
            expected[update.plane] = codes
        return np.any([spec.encodings[p].decode(words[p]) != expected[p] for p in words], axis=0)

    def _codes(self, read: Read, cases: Cases) -> Codes:
        spec, word = self._spec, self._miter.word_at(read)
        if word is None:
            return np.full(_CASES, int(spec.system.boundary))
        codes = spec.encodings[word.plane].codes[cases[str(word)]]
        flag = spec.flag_of(word)
        return np.where(cases[str(flag)], int(spec.system.boundary), codes) if flag else codes

    def _simulate(self, cases: Cases) -> dict[str, Codes]:
        """Each plane's next word. A gate that is not understood gives 0."""
        ports, gates = self._miter.cone.opened()
        zeros = np.zeros(_CASES, np.int64)
        bits: dict[Bit, Codes] = {"0": zeros, "1": zeros + 1}
        controls = {name: zeros + value for name, value in self.controls.items()}
        for name, numbers in {**controls, **cases}.items():
            bits |= {bit: numbers >> place & 1 for place, bit in enumerate(ports.get(name, []))}
        for gate in gates:
            bits |= evaluate(gate, bits, {}) or dict.fromkeys(gate["connections"]["Y"], zeros)
        return {
            plane: sum((bits[bit] << n for n, bit in enumerate(ports[f"next_{plane}"])), zeros)
            for plane in self._spec.planes
        }
