"""An engine holds a board and steps it. The reference engine is the plain one."""

from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from cnn_model import reference
from cnn_model.fixed import Codes
from cnn_model.quantised import Quantised


class Engine(Protocol):
    def advance(self, generations: int) -> list[int]:
        """Run whole generations, and give the population after each."""

    def codes(self) -> Codes:
        """y, in an array that later steps leave alone."""

    def state(self) -> NDArray[Any]:
        """A contiguous array that is the same whenever y is, and cheap to get."""


class ReferenceEngine:
    def __init__(self, q: Quantised, y: Codes, u: Codes) -> None:
        self._q, self._y, self._u = q, y, u

    def advance(self, generations: int) -> list[int]:
        population = []
        for _ in range(generations):
            for _ in range(self._q.template.steps_per_generation):
                self._y = reference.step(self._q, self._y, self._u)
            population.append(int(np.count_nonzero(self._y > 0)))
        return population

    def codes(self) -> Codes:
        return self._y

    def state(self) -> NDArray[Any]:
        return np.ascontiguousarray(self._y)
