"""Fast engines, compiled by Numba from what the analysis finds in a template's numbers.

Each kernel is a fixed frame (`*_frame.py`), which walks the board and keeps its border, around a
few lines of arithmetic that are written for the network at hand.
"""

from typing import Any

from numpy.typing import NDArray

from cnn_model.arithmetic.quantised import Quantised
from cnn_model.fixed import Codes
from cnn_model.running.kernels.integer import IntegerEngine
from cnn_model.running.kernels.packed import PackedEngine, packed_engine


class FastEngine:
    """Packed where a generation is a binary function, and on narrow integers otherwise.

    Many binary templates start from grey, so packing gets a second try after one generation.
    """

    def __init__(self, q: Quantised, y: Codes, u: Codes, threads: int | None) -> None:
        self._q, self._u, self._threads = q, u, threads
        packed = packed_engine(q, y, u, threads)
        self._engine: PackedEngine | IntegerEngine = packed or IntegerEngine(q, y, u, threads)
        self._try_again = packed is None and q.template.input == "binary"

    def advance(self, generations: int) -> list[int]:
        if not (self._try_again and generations):
            return self._engine.advance(generations)
        first, self._try_again = self._engine.advance(1), False
        self._engine = packed_engine(self._q, self.codes(), self._u, self._threads) or self._engine
        return first + self._engine.advance(generations - 1)

    def codes(self) -> Codes:
        return self._engine.codes()

    def state(self) -> NDArray[Any]:
        return self._engine.state()
