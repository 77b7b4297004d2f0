"""Joins the model's steps to the tally of coverage."""

from cnn_model.arithmetic.quantised import Quantised
from cnn_model.fixed import Codes
from cnn_sim.checking.coverage import Tally
from cnn_sim.checking.lockstep import Lockstep


class Counted(Lockstep):
    """A model whose steps count towards coverage."""

    def __init__(self, q: Quantised, y: Codes, u: Codes, stride: int, tally: Tally) -> None:
        super().__init__(q, y, u, stride)
        self._tally = tally

    def advance(self) -> None:
        step, before = self.step, self.y
        super().advance()
        self._tally.count_step(step, before, self.u, self.y)
