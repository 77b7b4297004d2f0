"""Between the words of a stored picture and those of a system's plane."""

import numpy as np

from cnn_hdl.interface.encoding import Encoding
from cnn_hdl.logic.circuit import Circuit
from cnn_hdl.logic.lookup import lookup
from cnn_hdl.logic.module import Module
from cnn_hdl.logic.word import Word
from cnn_model.arithmetic.system import Input, System


class Recoder:
    """Converts whole beats. Nearly always that is wiring, or at most a comparison with 0."""

    def __init__(self, circuit: Circuit, prefix: str, lanes: int) -> None:
        self._circuit, self._prefix, self._lanes = circuit, prefix, lanes
        self._modules: dict[tuple[int, bytes], Module] = {}
        self._done: dict[tuple[Word, str], Word] = {}

    def constant(self, code: int, encoding: Encoding) -> Word:
        word = Word.constant(int(encoding.encode(np.array(code))), encoding.bits)
        return Word.join(*[word] * self._lanes)

    def for_plane(
        self, name: str, beat: Word, old: Encoding, system: System, plane: str, new: Encoding
    ) -> Word:
        """As the plane starts from the picture: a binary one takes each value above 0 as +1."""
        start, one = system.start_of(plane), system.format.one
        if isinstance(start, Input) and start.binary:
            old = Encoding(np.where(old.codes > 0, one, -one))
        return self.beat(name, beat, old, new)

    def beat(self, name: str, beat: Word, old: Encoding, new: Encoding) -> Word:
        """A code that the new encoding lacks is one that does not occur."""
        words = new.encode(old.codes)
        if old.bits == new.bits and np.all((words == old.words) | (words < 0)):
            return beat
        key = new.bits, words.tobytes()
        if key not in self._modules:
            self._modules[key] = self._module(old, new.bits, words)
        module = self._modules[key]
        if (beat, module.name) not in self._done:
            out = self._done[beat, module.name] = self._circuit.vector(name, self._lanes * new.bits)
            pitches, pins = {"word": old.bits, "recoded": new.bits}, {"word": beat, "recoded": out}
            self._circuit.row(module, f"to_{out}", self._lanes, pitches, pins)
        return self._done[beat, module.name]

    def _module(self, old: Encoding, bits: int, words: np.ndarray) -> Module:
        circuit, name = Circuit(), f"{self._prefix}_recode{len(self._modules) + 1}"
        word, occurs = circuit.input("word", old.top), words >= 0
        value = lookup(circuit, "value", word, old.words[occurs], words[occurs])
        circuit.assign(circuit.vector("recoded", bits, port="output"), value)
        return circuit.finish(name, f"{name}: a pixel, from {old.bits} bit(s) to {bits}.")
