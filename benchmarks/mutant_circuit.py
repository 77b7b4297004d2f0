"""For the proofs of mutants: a circuit of and-gates and one-bit registers."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import reduce

# As in AIGER, a signal is an even number, and `signal ^ 1` is its inverse.
LOW, HIGH = 0, 1


@dataclass
class Circuit:
    """And-gates, each built only once, and one-bit registers that start at 0."""

    inputs: dict[int, str]  # the name of each one's port
    registers: dict[int, int] = field(default_factory=dict)  # each one's next value
    gates: dict[tuple[int, int], int] = field(default_factory=dict)  # in order of evaluation
    last: int = 0  # the highest signal

    def new_signal(self) -> int:
        self.last += 2
        return self.last

    def both(self, a: int, b: int) -> int:
        a, b = sorted((a, b))
        if a in (LOW, b ^ 1):
            return LOW
        if a in (HIGH, b):
            return b
        if (a, b) not in self.gates:
            self.gates[a, b] = self.new_signal()
        return self.gates[a, b]

    def any_of(self, signals: Iterable[int]) -> int:
        return reduce(self.both, (signal ^ 1 for signal in signals), HIGH) ^ 1

    def differ(self, a: int, b: int) -> int:
        return self.any_of((self.both(a, b ^ 1), self.both(a ^ 1, b)))

    def copy(self, other: "Circuit", sources: dict[int, int]) -> dict[int, int]:
        """Build the gates of `other` on these sources. Give its signals' counterparts here."""
        signals = {}
        for signal, source in ({LOW: LOW} | sources).items():
            signals[signal], signals[signal ^ 1] = source, source ^ 1
        for (a, b), signal in other.gates.items():
            signals[signal] = self.both(signals[a], signals[b])
            signals[signal ^ 1] = signals[signal] ^ 1
        return signals

    def behind(self, signals: Iterable[int]) -> "Circuit":
        """Only as much of the circuit as can ever affect these signals."""
        feeds = {signal: pair for pair, signal in self.gates.items()}
        feeds |= {now: (then, then) for now, then in self.registers.items()}
        kept, waiting = set(), list(signals)
        while waiting:
            if (signal := waiting.pop() & ~1) not in kept:
                kept.add(signal)
                waiting += feeds.get(signal, ())
        registers = {now: then for now, then in self.registers.items() if now in kept}
        gates = {pair: signal for pair, signal in self.gates.items() if signal in kept}
        return Circuit(self.inputs, registers, gates, self.last)
