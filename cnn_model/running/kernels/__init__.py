"""Fast engines, compiled by Numba from what the analysis finds in a system's numbers.

Each kernel is a fixed loop (`*_loop.py`), which walks the board and keeps its border, around a few
lines of arithmetic that are written for the system at hand.
"""

from typing import Any

from numpy.typing import NDArray

from cnn_model.arithmetic.system import State, System
from cnn_model.running.kernels.integer import IntegerEngine
from cnn_model.running.kernels.packed import PackedEngine, packed_engine


class FastEngine:
    """Packed where a generation is a binary function, and on narrow integers otherwise.

    Many binary templates start from grey, so packing gets a second try after one generation.
    """

    def __init__(self, system: System, state: State, threads: int | None) -> None:
        self._system, self._threads = system, threads
        packed = packed_engine(system, state, threads)
        self._engine: PackedEngine | IntegerEngine = packed or IntegerEngine(system, state, threads)
        self._try_again = packed is None and system.is_binary

    def advance(self, generations: int) -> list[int]:
        if not (self._try_again and generations):
            return self._engine.advance(generations)
        first, self._try_again = self._engine.advance(1), False
        self._engine = packed_engine(self._system, self.state(), self._threads) or self._engine
        return first + self._engine.advance(generations - 1)

    def state(self) -> State:
        return self._engine.state()

    def memory(self) -> NDArray[Any]:
        return self._engine.memory()
