"""What every bench does: take the job, follow the model, and leave the outcome."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, Generic, Self, TypeVar

import numpy as np

from cnn_hdl.interface.manifest import Manifest, VideoManifest
from cnn_model.arithmetic.system import State
from cnn_model.fixed import Codes
from cnn_sim.checking.coverage import Tally
from cnn_sim.checking.lockstep import Differs, Lockstep
from cnn_sim.checking.stimulus import steps_of_a_picture
from cnn_sim.runner.job import JOB, OUTCOME, Heartbeat, Job, Outcome, append_frame, load, save

# The largest pictures, in cells, for checks that take some tens of frames, and some hundreds.
SMALL, TINY = 20_000, 1024

FURTHER = "a further picture of the built-in stimulus"

_Manifest = TypeVar("_Manifest", bound=Manifest, covariant=True)


class Session(Generic[_Manifest]):
    def __init__(self, dut: Any, rounds: int = 1) -> None:
        """The job's picture is the first of `rounds` that each take as long."""
        self._rounds = rounds
        self.job: Job[_Manifest] = load(Path(JOB))
        self._tally = Tally(self.job.system, self.job.manifest)
        self.model = self._counted_model(self.job.start)
        self.further_steps = steps_of_a_picture(self.job.system, self.job.manifest)
        self.has_taps = hasattr(dut, "sample")
        self.outcome = Outcome(compared_at="taps" if self.has_taps else "ports")
        self.heartbeat = Heartbeat()
        if self.job.manifest.hides_layers and not self.has_taps:
            self.skip("the layers that are not the result", "the design has no taps")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> bool:
        """Any other error leaves no outcome, so that it cannot pass."""
        if isinstance(error, Differs):
            self.outcome.mismatch = error.mismatch
        elif error is not None:
            return False
        self.outcome.coverage = self._tally.coverage()
        save(self.outcome, Path(OUTCOME))
        return True

    def skip(self, check: str, reason: str) -> None:
        self.outcome.skipped.append(f"{check} ({reason})")

    def can_try(
        self: "Session[VideoManifest]", check: str, *, largest: int | None = None, revision: int = 1
    ) -> bool:
        """Whether the picture is small enough for a check, and the design promises to pass it."""
        if self.job.manifest.port_revision < revision:
            self.skip(check, f"the design is older than revision {revision} of the ports")
        elif largest is not None and self.job.manifest.cells > largest:
            self.skip(check, f"the picture has over {largest:,} cells")
        else:
            return True
        return False

    def compare(self, got: State) -> None:
        """The planes that the RTL shows, at the step that the model has reached."""
        self.outcome.steps = self.model.step
        self.outcome.cells_compared += sum(codes.size for codes in got.values())
        self.heartbeat.reach(self.model.step // self._rounds)
        self.model.check(got, "the run" if self.model.step else "loading")
        self.note(got[self.job.system.result])

    def further_models(self) -> Iterator[Lockstep]:
        """One for each further picture. The bench runs it for `further_steps`."""
        return map(self._counted_model, self.job.further)

    def compare_further(self, model: Lockstep, got: State) -> None:
        self.outcome.cells_compared += sum(codes.size for codes in got.values())
        model.check(got, FURTHER)

    def finish_further(self, model: Lockstep, final: State) -> None:
        """The result at the ports, which counts unless the taps have shown it already."""
        if self.has_taps:
            model.check(final, FURTHER)
        else:
            self.compare_further(model, final)

    def note(self, result: Codes | None) -> None:
        """Keep what the report needs of this step. None is for a step that nothing shows."""
        whole_generation = self.model.step % self.job.system.steps_per_generation == 0
        if whole_generation:
            alive = None if result is None else int(np.count_nonzero(result > 0))
            self.outcome.population.append(alive)
        is_frame = whole_generation or self.model.step == self.job.steps
        if result is not None and self.job.keep_frames and is_frame:
            append_frame(result)

    def finish(self, final: State) -> None:
        """The end of the run, as the ports gave it."""
        self.model.check(final, "reading back")
        self.outcome.final = final[self.job.system.result]

    def _counted_model(self, start: State) -> Lockstep:
        return self.job.model(start, tally=self._tally)
