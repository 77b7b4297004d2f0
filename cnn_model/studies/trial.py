"""One run of a study: all that a worker needs to know, and all that it does."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from cnn_model.board import Board
from cnn_model.fixed import Format
from cnn_model.language.template import Template
from cnn_model.language.values import boundary_text
from cnn_model.network import Network
from cnn_model.random_boards import random_board

Size = tuple[int, int]
Counts = NDArray[np.int32]  # populations, with the generation as the last axis

# Each trial reaches a worker with its own copy of the network, but analysis is cached by object.
_FIRST_COPIES: dict[tuple[Template, Format], Network] = {}


class Counter(Protocol):
    """A source of populations. It goes to the workers, so it must pickle."""

    @property
    def name(self) -> str:
        """Stored runs are shared between counters of one name."""

    def __call__(self, network: Network, board: Board, generations: int) -> list[int]:
        """The population at each generation from 0."""


@dataclass(frozen=True)
class ModelCounter:
    engine: str

    @property
    def name(self) -> str:
        """The reference is stored apart, so that it never reuses a result of the kernels."""
        return "reference" if self.engine == "reference" else "model"

    def __call__(self, network: Network, board: Board, generations: int) -> list[int]:
        return network.run(board, generations=generations, engine=self.engine, threads=1).population


@dataclass(frozen=True, kw_only=True)
class Trial:
    network: Network
    size: Size
    density: float
    seed: int
    rng: str
    generations: int
    counter: Counter

    @property
    def boundary(self) -> str:
        return boundary_text(self.network.template.boundary)

    def run(self) -> Counts:
        network = _FIRST_COPIES.setdefault(
            (self.network.template, self.network.format), self.network
        )
        board = random_board(self.size, self.density, seed=self.seed, rng=self.rng)
        return np.array(self.counter(network, board, self.generations), np.int32)

    def __str__(self) -> str:
        return f"{size_text(self.size)}, boundary {self.boundary}, seed {self.seed}"


def size_text(size: Size) -> str:
    return f"{size[0]}x{size[1]}"
