"""Counters whose length is set at run time."""

from functools import cached_property

from myhdl import always, block

from cnn_hdl.logic.clocked import Clocked, Counter
from cnn_hdl.logic.gates import Pins, Process
from cnn_hdl.logic.word import HIGH, LOW, Word

Length = int | Word  # a word's `top` is the most that it can be


@block
def _count_down(m: Pins) -> Process:
    @always(m.clk.posedge)
    def logic() -> None:
        if m.reset:
            m.left.next = m.at_first
            m.last.next = m.at_first == 1
        elif m.enable:
            if m.last:
                m.left.next = m.length
                m.last.next = m.length == 1
            else:
                m.left.next = m.left - 1
                m.last.next = m.left == 2

    return logic


class Countdown:
    """As `Counter`. It counts what is left, so it compares with constants alone.

    It reads the length at a reset and as it goes round. After a reset its value is `start`, and it
    has `at_first` counts to go.
    """

    def __init__(
        self,
        clocked: Clocked,
        name: str,
        length: Word,
        start: Word = LOW,
        increment: int = 1,
        at_first: Word | None = None,
    ) -> None:
        self._clocked, self._name, self._start = clocked, name, start
        self._most, self._increment = length.top, increment
        circuit = clocked.circuit
        self.left = circuit.net(f"{name}s_left", max(length.top, 2), "with this one")
        self.last = circuit.net(f"{name}_is_last", 1)
        circuit.place(
            _count_down,
            left=self.left,
            last=self.last,
            length=length.resized(self.left.width),
            at_first=(length if at_first is None else at_first).resized(self.left.width),
            reset=clocked.reset,
            enable=clocked.enable,
        )

    @cached_property
    def value(self) -> Word:
        circuit, name = self._clocked.circuit, self._name
        count = circuit.net(name, (self._most - 1) * self._increment)
        step = Word.constant(self._increment)
        following = circuit.add(f"{name}_following", count.top, count, step)
        wrapped = circuit.select(f"{name}_next", self.last, LOW, following)
        return self._clocked.drive(count, wrapped, self._start)

    def at(self, count: int) -> Word:
        """High at count 0, or at one that is taken from the end, such as -1 for the last."""
        circuit, name = self._clocked.circuit, self._name
        if count == 0:
            return self._clocked.drive(circuit.net(f"{name}_is_first", 1), self.last, HIGH)
        if count == -1:
            return self.last
        return circuit.equals(f"{name}_is_{-count}_from_end", self.left, -count)


def counter(clocked: Clocked, name: str, length: Length, note: str = "") -> Counter | Countdown:
    if isinstance(length, int):
        return Counter(clocked, name, length, note)
    return Countdown(clocked, name, length)
