"""A template's functions at one word length, over the arguments that they can meet."""

import math
from dataclasses import dataclass
from fractions import Fraction
from itertools import groupby

import numpy as np

from cnn_model.fixed import Codes, Format, quantise
from cnn_model.language.functions import Function, Points
from cnn_model.language.template import Template


@dataclass(frozen=True)
class QuantisedFunction:
    """One use of a function: in A or B, or as the output, which has other bits and is clipped."""

    name: str
    function: Function
    format: Format
    is_output: bool

    @property
    def argument(self) -> str:
        if self.is_output:
            return "x"
        return "centre - neighbour" if self.function.of_difference else "neighbour"

    @property
    def reach(self) -> int:
        """The largest argument, either way. x has no limit, so it goes past every breakpoint."""
        if self.is_output:
            return max([1, *(math.floor(abs(x)) for x in self.function.breakpoints)]) + 1
        return 2 if self.function.of_difference else 1

    @property
    def result_frac(self) -> int:
        return self.format.signal_frac if self.is_output else self.format.weight_frac

    @property
    def corners(self) -> list[Fraction]:
        """The ends of the arguments' range, and the breakpoints between them."""
        inner = [x for x in self.function.breakpoints if abs(x) < self.reach]
        return [Fraction(-self.reach), *inner, Fraction(self.reach)]

    def arguments_near_corners(self) -> Codes:
        """The codes at each corner and on both sides of it. No jump lies between the others."""
        one = self.format.one
        near = [math.floor(x * one) + step for x in self.corners for step in (-1, 0, 1)]
        return np.unique(np.clip(near, -self.reach * one, self.reach * one))

    def codes(self, arguments: Codes) -> Codes:
        codes = self.function.codes(arguments, self.format.signal_frac, self.result_frac)
        return codes.clip(-self.format.one, self.format.one) if self.is_output else codes

    def table(self) -> list[tuple[int, int, int]]:
        """(first argument, last argument, result) as codes: each flat run, or each point."""
        if isinstance(self.function, Points):
            at = np.unique([quantise(x, self.format.signal_frac) for x in self.corners])
            return list(zip(at.tolist(), at.tolist(), self.codes(at).tolist(), strict=True))
        arguments = self.arguments_near_corners()
        pairs = zip(arguments.tolist(), self.codes(arguments).tolist(), strict=True)
        runs = (list(run) for _, run in groupby(pairs, key=lambda pair: pair[1]))
        return [(run[0][0], *run[-1]) for run in runs]


def quantised_functions(template: Template, format: Format) -> list[QuantisedFunction]:
    """A function that serves both in a matrix and as the output comes twice."""
    in_matrices = {entry for *_, entry in template.entries()}
    uses = [(n, False) for n in template.functions if n in in_matrices or n != template.output]
    if template.output in template.functions:
        uses.append((template.output, True))
    return [QuantisedFunction(n, template.functions[n], format, output) for n, output in uses]
