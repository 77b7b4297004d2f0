"""The time limit. Searches end by counted work, so only this can make two of them differ."""

import math
import time

from cnn_model.running.history import Progress


class Clock:
    """`cut_short` says whether it, or any share of it, has stopped a search."""

    def __init__(
        self, seconds: float, progress: Progress | None = None, whole: "Clock | None" = None
    ) -> None:
        self._start, self._seconds = time.monotonic(), seconds
        self._progress, self._whole = progress, whole
        self.cut_short = False

    @property
    def left(self) -> float:
        return max(self._start + self._seconds - time.monotonic(), 0)

    def share(self, part: float) -> "Clock":
        """A clock for that part of the time that is left."""
        return Clock(self.left * part, whole=self)

    def is_up(self) -> bool:
        """Ask only with work still to do, as a yes counts as cutting it short."""
        self._report()
        if not self.left:
            self.note_cut()
        return not self.left

    def note_cut(self) -> None:
        self.cut_short = True
        if self._whole:
            self._whole.note_cut()

    def _report(self) -> None:
        if self._whole:
            self._whole._report()
        elif self._progress:
            self._progress(int(self._seconds - self.left), math.ceil(self._seconds))
