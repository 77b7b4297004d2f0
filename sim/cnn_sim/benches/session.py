"""What every bench does: take the job, follow the model, and leave the outcome."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, Self

import numpy as np

from cnn_model.fixed import Codes
from cnn_sim.checking.counted import Counted
from cnn_sim.checking.coverage import Tally
from cnn_sim.checking.lockstep import Differs, Lockstep
from cnn_sim.checking.stimulus import steps_of_a_picture
from cnn_sim.runner.job import JOB, OUTCOME, Heartbeat, Job, Outcome, append_frame, load, save
from cnn_sim.runner.monitor import promises_revision

# The largest pictures, in cells, for checks that take some tens of frames, and some hundreds.
SMALL, TINY = 20_000, 1024


class Session:
    def __init__(self, dut: Any, rounds: int = 1) -> None:
        """The job's picture is the first of `rounds` that each take as long."""
        self._rounds = rounds
        self.job: Job = load(Path(JOB))
        self._tally = Tally(self.job.q, self.job.manifest)
        self.model: Lockstep = Counted(
            self.job.q, self.job.y, self.job.u, self.job.stride, self._tally
        )
        self.further_steps = steps_of_a_picture(self.job.q, self.job.manifest)
        self.has_taps = hasattr(dut, "sample")
        self.outcome = Outcome(compared_at="taps" if self.has_taps else "ports")
        self.heartbeat = Heartbeat()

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

    def can_try(self, check: str, *, largest: int | None = None, revision: int = 1) -> bool:
        """Whether the picture is small enough for a check, and the design promises to pass it."""
        if not promises_revision(self.job.manifest, revision):
            self.skip(check, f"the design is older than revision {revision} of the ports")
        elif largest is not None and self.job.y.size > largest:
            self.skip(check, f"the picture has over {largest:,} cells")
        else:
            return True
        return False

    def compare(self, got: Codes) -> None:
        """The RTL's y, at the step that the model has reached."""
        self.outcome.steps = self.model.step
        self.outcome.cells_compared += got.size
        self.heartbeat.reach(self.model.step // self._rounds)
        self.model.check(got, "the run" if self.model.step else "loading")
        self.note(got)

    def further_models(self) -> Iterator[Lockstep]:
        """One for each further picture. The bench runs it for `further_steps`."""
        for y, u in self.job.further:
            yield Counted(self.job.q, y, u, self.job.stride, self._tally)

    def compare_further(self, model: Lockstep, got: Codes) -> None:
        self.outcome.cells_compared += got.size
        model.check(got, "a further picture of the built-in stimulus")

    def note(self, y: Codes | None) -> None:
        """Keep what the report needs of this step. None is for a step that nothing shows."""
        whole_generation = self.model.step % self.job.q.template.steps_per_generation == 0
        if whole_generation:
            self.outcome.population.append(None if y is None else int(np.count_nonzero(y > 0)))
        if (
            y is not None
            and self.job.keep_frames
            and (whole_generation or self.model.step == self.job.steps)
        ):
            append_frame(y)

    def finish(self, final: Codes) -> None:
        """The result, as the ports gave it."""
        self.model.check(final, "reading back")
        self.outcome.final = final
