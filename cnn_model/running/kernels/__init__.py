"""Fast engines, compiled by LLVM from what the analysis finds in a system's numbers.

A kernel (`integer.py`, `packed.py`) writes the arithmetic for one vector of cells. `sweeps.py` puts
the loops round it, and `stepper.py` calls them.
"""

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
        first = self._engine.advance(1)
        self._try_packing()
        return first + self._engine.advance(generations - 1)

    def watch(self, most: int) -> list[tuple[int, bytes]]:
        if not self._try_again:
            return self._engine.watch(most)
        ((population, _),) = self._engine.watch(1)
        self._try_packing()  # if that works, the start cannot come back, so its fingerprint is void
        return [(population, self.fingerprint())]

    def fingerprint(self) -> bytes:
        return self._engine.fingerprint()

    def state(self) -> State:
        return self._engine.state()

    def _try_packing(self) -> None:
        self._try_again = False
        self._engine = packed_engine(self._system, self.state(), self._threads) or self._engine
