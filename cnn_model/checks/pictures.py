"""Compares fixed point with unquantised arithmetic by running both on a picture."""

from functools import cached_property

import numpy as np

from cnn_model.arguments import as_real, check_instance
from cnn_model.arithmetic import reference
from cnn_model.arithmetic.system import System
from cnn_model.arithmetic.unquantised import Values, float_run
from cnn_model.board import Board, as_board
from cnn_model.checks.verdict import Verdict
from cnn_model.errors import InputError
from cnn_model.network import Network, run_length
from cnn_model.running.start import Picture, start_state


class PictureCheck:
    """The unquantised run is made once, and only if some format needs it."""

    def __init__(
        self,
        network: Network,
        board: Picture | None,
        initial: Picture | None,
        steps: int | None,
        generations: int | None,
        tolerance: float,
    ) -> None:
        check_instance(network, Network)
        if not as_real(tolerance, "the tolerance") >= 0:
            raise InputError(f"the tolerance must be 0 or more, not {tolerance}")
        self._network, self._tolerance = network, tolerance
        self._length = run_length(network.template, steps, generations)
        self._binary = network.template.input == "binary"
        self._which = "a test picture" if board is None else "the picture"
        self._board = self._test_picture(1) if board is None else as_board(board)
        if initial is None and board is None and network.template.initial == "second":
            initial = self._test_picture(2)
        self._initial = None if initial is None else as_board(initial)

    def check(self, system: System) -> Verdict:
        start = start_state(self._network.template, system, self._board, self._initial)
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
        return (
            self._length
            if self._length is not None
            else self._network.run(self._board, initial=self._initial).steps
        )

    @cached_property
    def _unquantised(self) -> Values:
        template, u = self._network.template, self._values(self._board)
        if self._initial is not None:
            y = self._values(self._initial)
        else:
            y = u if isinstance(template.initial, str) else np.full_like(u, float(template.initial))
        return float_run(template, y, u, self._steps)

    def _values(self, board: Board) -> Values:
        return (as_board(board.alive) if self._binary else board).values

    def _test_picture(self, seed: int) -> Board:
        """Waves of every brightness, with noise that grows from left to right."""
        rows, cols = np.mgrid[:48, :64]
        noise = np.random.default_rng(seed).uniform(-1, 1, rows.shape) * cols / 64
        grey = np.clip(0.8 * np.sin(rows / 5 + seed) * np.cos(cols / 7) + noise, -1, 1)
        return as_board(grey > 0 if self._binary else grey)
