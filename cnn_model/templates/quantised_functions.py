"""A template's functions at one word length, over the arguments that they can meet."""

import math
from dataclasses import dataclass
from fractions import Fraction
from itertools import groupby

import numpy as np

from cnn_model.fixed import Codes, Format, quantise
from cnn_model.language.functions import Function, Pieces, argument_text, function_codes
from cnn_model.language.template import Template, layers_of
from cnn_model.language.values import parts_of


@dataclass(frozen=True)
class QuantisedFunction:
    """One use of a function: in A or B, or as the output, which has other bits and is clipped."""

    name: str
    function: Function
    format: Format
    is_output: bool

    @property
    def argument(self) -> str:
        return "x" if self.is_output else argument_text(self.function)

    @property
    def is_flat(self) -> bool:
        """Between its breakpoints."""
        return isinstance(self.function, Pieces) and not self.function.times_argument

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
        codes = function_codes(self.function, arguments, self.format.signal_frac, self.result_frac)
        return codes.clip(-self.format.one, self.format.one) if self.is_output else codes

    def table(self) -> list[tuple[int, int, int]]:
        """(first argument, last argument, result) as codes: each flat run, or each point."""
        if not self.is_flat:
            at = np.unique([quantise(x, self.format.signal_frac) for x in self.corners])
            return list(zip(at.tolist(), at.tolist(), self.codes(at).tolist(), strict=True))
        arguments = self.arguments_near_corners()
        pairs = zip(arguments.tolist(), self.codes(arguments).tolist(), strict=True)
        runs = (list(run) for _, run in groupby(pairs, key=lambda pair: pair[1]))
        return [(run[0][0], *run[-1]) for run in runs]


def quantised_functions(template: Template, format: Format) -> list[QuantisedFunction]:
    """A function that serves both in a matrix and as the output comes twice."""
    layers = layers_of(template).values()
    matrices = (coupling.matrix for layer in layers for coupling in layer.couplings)
    in_matrices = {part for matrix in matrices for *_, part in parts_of(matrix)}
    outputs = {layer.output for layer in layers}
    uses = [
        (name, False) for name in template.functions if name in in_matrices or name not in outputs
    ]
    uses += [(n, True) for n in template.functions if n in outputs]
    return [QuantisedFunction(n, template.functions[n], format, output) for n, output in uses]
