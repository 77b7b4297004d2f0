"""A template at one word length: every number is an integer code."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np

from cnn_model.fixed import Codes, Format, quantise
from cnn_model.language.functions import Pieces
from cnn_model.language.template import Template


@dataclass(frozen=True)
class Tap:
    """One weight (a code with C fraction bits) or one function, at one neighbour of y or u."""

    plane: str
    down: int
    right: int
    weight: int = 0
    function: str | None = None
    of_difference: bool = False

    @property
    def at_centre(self) -> bool:
        return self.down == self.right == 0


class Quantised:
    """Sums have F + C fraction bits, so that products need no rounding."""

    def __init__(self, template: Template, format: Format) -> None:
        self.template = template
        self.format = format
        self.time_shift = template.time_step.denominator.bit_length() - 1  # h = 2^-time_shift
        self.bias = quantise(template.z, format.weight_frac) << format.signal_frac
        self.boundary = self._signal(template.boundary)
        self.initial = self._signal(template.initial)
        taps = (self._tap(*entry) for entry in template.entries())
        self.taps = tuple(tap for tap in taps if tap.weight or tap.function is not None)
        self.radius = max((max(abs(t.down), abs(t.right)) for t in self.taps), default=0)

    @property
    def surplus_bits(self) -> int:
        """How many more fraction bits x has than a signal."""
        return self.format.weight_frac + self.time_shift

    def contribution(self, tap: Tap, argument: Codes) -> Codes:
        """What a tap adds to s. The argument is the neighbour, or centre minus neighbour."""
        if tap.function is None:
            return np.multiply(argument, tap.weight, dtype=np.int64)
        table = self._tables[tap.function]
        return table[np.add(argument, len(table) // 2, dtype=np.intp)]

    def missed_pieces(self) -> list[str]:
        """Describe each piece in use that no code falls in."""
        frac, missed = self.format.signal_frac, []
        used = {*self._tables, self.template.output}
        for name, function in self.template.functions.items():
            if name not in used or not isinstance(function, Pieces):
                continue
            reach = len(self._tables[name]) // 2 if name != self.template.output else None
            for piece in function.pieces:
                ends = [end for end in (piece.low, piece.high) if end is not None]
                near = [int(end * (1 << frac)) + step for end in ends for step in (-1, 0, 1)]
                codes = [code for code in (0, *near) if reach is None or abs(code) <= reach]
                if not piece.covers(np.array(codes, object), frac).any():
                    missed.append(f"the piece {piece} of the function {name!r}")
        return missed

    @cached_property
    def _tables(self) -> dict[str, Codes]:
        """Each function of A and B at every code that its argument can take."""
        frac, tables = self.format.signal_frac, {}
        for name in {tap.function for tap in self.taps if tap.function is not None}:
            function = self.template.functions[name]
            reach = self.format.one * (2 if function.of_difference else 1)
            arguments = np.arange(-reach, reach + 1)
            tables[name] = function.codes(arguments, frac, self.format.weight_frac) << frac
        return tables

    def _tap(self, plane: str, down: int, right: int, entry: Fraction | str) -> Tap:
        if isinstance(entry, str):
            return Tap(plane, down, right, 0, entry, self.template.functions[entry].of_difference)
        return Tap(plane, down, right, quantise(entry, self.format.weight_frac))

    def _signal(self, value: Fraction | str) -> int | str:
        return value if isinstance(value, str) else quantise(value, self.format.signal_frac)
