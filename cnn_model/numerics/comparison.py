"""Does a run end in the picture that the equation does, and which settings make it?"""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property

import numpy as np

from cnn_model.arithmetic import reference
from cnn_model.arithmetic.lowering import lower
from cnn_model.arithmetic.unquantised import Values
from cnn_model.fixed import SIGNAL_FRACS, WEIGHT_FRACS, Format, decimal_text
from cnn_model.language.changes import in_every_layer
from cnn_model.language.template import Template, layers_of
from cnn_model.language.values import parts_of
from cnn_model.numerics.equation import Solution, longest_time_step
from cnn_model.numerics.trials import first_state, run_to_end
from cnn_model.numerics.weight_sums import keeps_sums

TOLERANCE = 0.01
FAR = 0.5  # a cell that is further than this from the equation's is plainly another shade
TIME_STEPS = [Fraction(1, 1 << k) for k in range(9)]
_LEAST_PATIENCE = 1000  # in time constants: a run with no length waits at least this long

Bits = tuple[int, int]  # F and C


@dataclass(frozen=True, kw_only=True)
class Outcome:
    """How a run's last picture differs from the equation's.

    `time_step` is None if the layers differ in theirs. `length` is what the run must be given.
    """

    format: Format
    time_step: Fraction | None
    length: int | None
    steps: int
    y: Values
    same: bool
    mean_error: float
    max_error: float
    far_cells: int

    @property
    def flags(self) -> str:
        flags = [] if self.time_step is None else [f"--time-step {decimal_text(self.time_step)}"]
        flags.append(f"--signal-frac {self.format.signal_frac}")
        flags.append(f"--weight-frac {self.format.weight_frac}")
        return " ".join(flags if self.length is None else [*flags, f"--steps {self.length}"])


@dataclass(frozen=True, kw_only=True)
class Comparison:
    """Runs of a template beside the equation's `solution`: at rest, or else at a given time."""

    template: Template
    format: Format
    pictures: Mapping[str, Values]
    solution: Solution
    is_timed: bool = False
    tolerance: float = TOLERANCE

    @property
    def time_step(self) -> Fraction | None:
        steps = {layer.time_step for layer in layers_of(self.template).values()}
        return steps.pop() if len(steps) == 1 else None

    def judge(self, y: Values, steps: int) -> Outcome:
        """For a run at the template's own settings."""
        error = np.abs(y - self.solution.y)
        mean, far = float(error.mean()), int(np.count_nonzero(error > FAR))
        must_be_exact = self.template.input == "binary"
        return Outcome(
            format=self.format,
            time_step=self.time_step,
            length=steps if self.is_timed else None,
            steps=steps,
            y=y,
            same=self.solution.complete and mean <= self.tolerance and not (must_be_exact and far),
            mean_error=mean,
            max_error=float(error.max()),
            far_cells=far,
        )

    def run(self) -> Outcome:
        """A run that still changes long after the equation came to rest is given that length."""
        system, h = lower(self.template, self.format), longest_time_step(self.template)
        state = first_state(system, self.pictures)
        if self.is_timed:
            steps = round(self.solution.time / h)
            return self.judge(
                reference.run(system, state, steps)[system.result] / self.format.one, steps
            )
        end = run_to_end(system, state, int(2 * math.ceil(self.solution.time + 4) / h))
        outcome = self.judge(end.state[system.result] / self.format.one, end.steps)
        ends_by_itself = end.period is not None and end.steps * h <= _LEAST_PATIENCE
        return outcome if ends_by_itself else replace(outcome, length=end.steps)

    def search(
        self, bits: Iterable[Bits] | None = None, longest: Fraction = TIME_STEPS[0]
    ) -> Iterator[Outcome]:
        """Each run that is tried, for the longest time step that works and then the fewest bits.

        If any gives the same picture, the last does, and is the cheapest.
        """
        if not self.solution.complete:
            return
        formats = self._formats(bits)
        like_own = self._without_idle_bits(self.format)
        own = [each for each in formats if self._without_idle_bits(each) == like_own]
        for template in self._at_each_time_step(longest):
            # To try every format at a time step that is too long would take most of the time.
            tried: dict[Format, Outcome] = {}
            for format in dict.fromkeys([*own, *formats[-1:]]):
                tried[format] = replace(self, template=template, format=format).run()
                if tried[format].same:
                    break
                yield tried[format]
            else:
                continue
            for format in formats:
                if format not in tried:
                    tried[format] = replace(self, template=template, format=format).run()
                elif not tried[format].same:
                    continue
                yield tried[format]
                if tried[format].same:
                    return

    def _at_each_time_step(self, longest: Fraction) -> Iterator[Template]:
        if self.time_step is None:  # one step for all would change the layers' speeds
            yield self.template
            return
        for h in TIME_STEPS[TIME_STEPS.index(longest) :]:
            if not self.is_timed or (Fraction(self.solution.time) / h).denominator == 1:
                yield in_every_layer(self.template, time_step=h)

    def _formats(self, bits: Iterable[Bits] | None) -> list[Format]:
        """Cheapest first. One that changes a matrix's sum could only be right by luck."""
        if bits is None:
            bits = ((f, c) for f in SIGNAL_FRACS for c in WEIGHT_FRACS)
        ordered = sorted(bits, key=lambda each: (sum(each), each))
        formats = (replace(self.format, signal_frac=f, weight_frac=c) for f, c in ordered)
        distinct: dict[Format, Format] = {}
        for format in formats:
            distinct.setdefault(self._without_idle_bits(format), format)
        return [each for each in distinct.values() if keeps_sums(self.template, each)]

    def _without_idle_bits(self, format: Format) -> Format:
        """Once every constant is exact, more bits of C give the same run."""
        return replace(format, weight_frac=min(format.weight_frac, self._exact_weight_frac))

    @cached_property
    def _exact_weight_frac(self) -> int:
        constants: list[Fraction | str] = []
        for layer in layers_of(self.template).values():
            constants += [layer.z, layer.bias_map]
            constants += [part for each in layer.couplings for *_, part in parts_of(each.matrix)]

        def are_exact(frac: int) -> bool:
            return all(not isinstance(c, str) and (c * 2**frac).denominator == 1 for c in constants)

        return next(filter(are_exact, WEIGHT_FRACS), WEIGHT_FRACS[-1])
