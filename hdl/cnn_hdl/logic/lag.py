"""Delays that may depend on the length of a line."""

from typing import NamedTuple

from cnn_hdl.logic.arithmetic import weighted_sum
from cnn_hdl.logic.circuit import Circuit
from cnn_hdl.logic.countdown import Length


class Lag(NamedTuple):
    """In beats. Lines are counted apart only where their length is set at run time."""

    beats: int = 0
    lines: int = 0

    def plus(self, other: "Lag", times: int = 1) -> "Lag":
        return Lag(self.beats + times * other.beats, self.lines + times * other.lines)

    def at(self, line_beats: int) -> int:
        return self.beats + self.lines * line_beats

    def length(self, circuit: Circuit, name: str, line_beats: Length) -> Length:
        if isinstance(line_beats, int):
            return self.at(line_beats)
        if not self.lines:
            return self.beats
        return weighted_sum(circuit, name, [(line_beats, self.lines)], self.beats)
