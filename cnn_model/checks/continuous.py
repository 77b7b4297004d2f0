"""Compares a run with the Chua-Yang equation, by solving both on a picture."""

from collections.abc import Iterator

from cnn_model.arguments import check_instance
from cnn_model.checks.pictures import check_tolerance
from cnn_model.checks.verdict import Verdict
from cnn_model.network import Network, fitted, run_length, system_of
from cnn_model.numerics.comparison import FAR, Comparison, Outcome
from cnn_model.numerics.equation import Equation, longest_time_step
from cnn_model.numerics.trials import small_pictures
from cnn_model.running.start import Pictures, input_values

_LEAST_PATIENCE, _STEPS_TO_CROSS_A_CELL = 20_000, 100  # in steps of the integrator


class ContinuousCheck:
    """With no picture, it takes the small one on which a `.tem` file is tried."""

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
        self._network, self._length = network, run_length(network.template, steps, generations)
        network = fitted(network, pictures)
        template, system = network.template, system_of(network)
        if pictures.boards():
            self._which, self._pictures = "the picture", pictures
            values = input_values(system, pictures)
        else:
            values = small_pictures(system)
            self._which, self._pictures = "a test picture", Pictures(**values)
        equation = Equation(template, values)
        if self._length is None:
            crossing = _STEPS_TO_CROSS_A_CELL * sum(values["input"].shape)
            solution = equation.until_rest(max(_LEAST_PATIENCE, crossing))
        else:
            solution = equation.until(float(self._length * longest_time_step(template)))
        self._comparison = Comparison(
            template=template,
            format=network.format,
            pictures=values,
            solution=solution,
            is_timed=self._length is not None,
            tolerance=tolerance,
        )

    def check(self) -> Verdict:
        """Of the very run that the network makes."""
        board = self._pictures.input
        assert board is not None
        run = self._network.run(board, steps=self._length, **self._pictures.keywords)
        return self._verdict(self._comparison.judge(run.values, run.steps))

    def search(self) -> Iterator[Verdict]:
        return map(self._verdict, self._comparison.search())

    def _verdict(self, outcome: Outcome) -> Verdict:
        return Verdict(
            signal_frac=outcome.format.signal_frac,
            weight_frac=outcome.format.weight_frac,
            ok=outcome.same,
            method="continuous",
            summary=self._summary(outcome),
            mean_error=outcome.mean_error,
            max_error=outcome.max_error,
            time_step=None if outcome.time_step is None else float(outcome.time_step),
            flags=outcome.flags,
        )

    def _summary(self, outcome: Outcome) -> str:
        solution, tolerance = self._comparison.solution, self._comparison.tolerance
        if not solution.complete:
            return (
                f"has an equation that is still changing after {solution.time:,.0f} time constants "
                f"on {self._which}, so there is no end to compare; give a length"
            )
        where = "in the same picture as" if outcome.same else "in another picture than"
        return (
            f"ends {where} its equation, after {outcome.steps:,} steps on {self._which}: the mean "
            f"error is {outcome.mean_error:.2g} (tolerance {tolerance:g}), and "
            f"{outcome.far_cells:,} of {outcome.y.size:,} cells are off by more than {FAR}"
        )
