"""What passes between `verify` and the bench, which runs inside the simulator's process.

They share a private folder, and that is the simulator's working directory.
"""

import pickle
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Generic, TypeVar

import numpy as np

from cnn_hdl.interface.manifest import Manifest
from cnn_model import Program
from cnn_model.arithmetic.system import State, System
from cnn_model.fixed import Codes
from cnn_sim.checking.coverage import Coverage, Tally
from cnn_sim.checking.lockstep import Lockstep
from cnn_sim.checking.program_lockstep import ProgramLockstep
from cnn_sim.checking.report import Mismatch

JOB, OUTCOME, PROGRESS, FRAMES = "job.pickle", "outcome.pickle", "progress", "frames.npy"


_Manifest = TypeVar("_Manifest", bound=Manifest, covariant=True)


@dataclass(frozen=True)
class Job(Generic[_Manifest]):
    manifest: _Manifest
    system: System
    start: State
    steps: int
    keep_frames: bool
    further: Sequence[State] = ()  # more starts, each run briefly
    program: Program | None = None  # if so, `system` has only its inputs and its result
    words: Sequence[tuple[int, int]] = ()  # to write after a reset, for it to be as `manifest` says
    generated: Manifest | None = None  # as it is before those

    @property
    def steps_at_a_time(self) -> int:
        return self.manifest.steps_per_clock

    @property
    def turned_round(self) -> State:
        """Another start that is as good as the first."""
        return {plane: codes[::-1, ::-1] for plane, codes in self.start.items()}

    def model(
        self, start: State, steps_at_a_time: int | None = None, tally: Tally | None = None
    ) -> Lockstep:
        if self.program is not None:
            return ProgramLockstep(self.program, self.system, start, tally)
        return Lockstep(self.system, start, steps_at_a_time or self.steps_at_a_time, tally)


@dataclass
class Outcome:
    """Saved only when a bench has run to its end or to a mismatch."""

    steps: int = 0
    cells_compared: int = 0
    population: list[int | None] = field(default_factory=list)
    mismatch: Mismatch | None = None
    compared_at: str = "ports"
    skipped: list[str] = field(default_factory=list)
    clocks: int | None = None
    final: Codes | None = None
    coverage: Coverage = field(default_factory=Coverage)


class Heartbeat:
    """Tells the waiting process how far the bench is, and that it has not hung."""

    def __init__(self) -> None:
        self._step = 0
        self._last = 0.0

    def reach(self, step: int) -> None:
        self._step = max(self._step, step)
        self.beat()

    def beat(self) -> None:
        if (now := time.monotonic()) - self._last > 0.1:
            self._last = now
            Path(PROGRESS).write_text(f"{self._step} {now}")


def save(value: object, path: Path) -> None:
    path.write_bytes(pickle.dumps(value))


def load(path: Path) -> Any:
    return pickle.loads(path.read_bytes())


def append_frame(codes: Codes) -> None:
    with Path(FRAMES).open("ab") as file:
        np.save(file, codes.astype(np.int16))


def read_frames(folder: Path) -> Iterator[Codes]:
    with (folder / FRAMES).open("rb") as file:
        while file.peek(1):
            yield np.load(file)
