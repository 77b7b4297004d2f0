"""Compares fixed point with unquantised arithmetic by running both on a picture."""

from functools import cached_property

import numpy as np

from cnn_model.arguments import as_real, check_instance
from cnn_model.arithmetic import reference
from cnn_model.arithmetic.system import System
from cnn_model.arithmetic.unquantised import FloatModel, Values
from cnn_model.checks.verdict import Verdict
from cnn_model.errors import InputError
from cnn_model.language.template import result_layer
from cnn_model.network import Network, fitted, length_to_compare, run_length, system_of
from cnn_model.running.start import Pictures, input_values, start_state


def check_tolerance(tolerance: float) -> None:
    if not as_real(tolerance, "the tolerance") >= 0:
        raise InputError(f"the tolerance must be 0 or more, not {tolerance}")


class PictureCheck:
    """The unquantised run is made once, and only if some format needs it."""

    def __init__(
        self,
        network: Network,
        pictures: Pictures,
        steps: int | None,
        generations: int | None,
        tolerance: float,
    ) -> None:
        check_instance(network, Network)
        check_tolerance(tolerance)
        self.network, self._tolerance = fitted(network, pictures), tolerance
        self._length = run_length(network.template, steps, generations)
        self._binary = network.template.input == "binary"
        self._which = "a test picture" if pictures.input is None else "the picture"
        self._pictures = pictures.or_trial_pictures(system_of(self.network))
        self._pictures.boards()  # refuses a bad picture, though a proof may never look at it

    def check(self, system: System) -> Verdict:
        start = start_state(self.network.template, system, self._pictures)
        y = reference.run(system, start, self._steps)[system.result]
        error = np.abs(y / system.format.one - self._unquantised)
        flipped = np.count_nonzero((y > 0) != (self._unquantised > 0))
        mean, worst = float(error.mean()), float(error.max())
        run = f"after {self._steps} steps on {self._which}"
        sides = f"{flipped:,} of {y.size:,} cells end on the other side of zero"
        if self._binary:
            ok = not flipped
            summary = f"has too many cases to try, so it was only sampled: {run}, {sides}"
        else:
            ok = mean <= self._tolerance
            summary = (
                f"has a mean error of {mean:.2g} (tolerance {self._tolerance:g}) {run}; "
                f"the worst is {worst:.2g}, and {sides}"
            )
        return Verdict(
            signal_frac=system.format.signal_frac,
            weight_frac=system.format.weight_frac,
            ok=ok,
            method="sampled" if self._binary else "measured",
            summary=summary,
            mean_error=mean,
            max_error=worst,
        )

    @cached_property
    def _steps(self) -> int:
        """With no length, as long as the network takes to settle at its own format."""
        return length_to_compare(self.network, self._pictures, self._length)

    @cached_property
    def _unquantised(self) -> Values:
        template = self.network.template
        model = FloatModel(template, input_values(system_of(self.network), self._pictures))
        return model.run(self._steps)[result_layer(template).name]
