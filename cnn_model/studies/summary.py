"""A study in a few numbers for each size and boundary, as plain data and as text."""

import math
from dataclasses import dataclass

import numpy as np

from cnn_model.studies import statistics
from cnn_model.studies.results import Results
from cnn_model.studies.statistics import CONFIDENCE, PERIOD, Estimate, settling_times
from cnn_model.studies.trial import Size, size_text
from cnn_model.support.columns import aligned


@dataclass(frozen=True)
class Mean:
    mean: float
    margin: float | None

    @classmethod
    def at(cls, generation: int, curve: Estimate) -> "Mean":
        margin = None if curve.margin is None else float(curve.margin[generation])
        return cls(float(curve.mean[generation]), margin)

    def text(self, sign: str = "") -> str:
        return f"{self.mean:{sign}.5f}" + ("" if self.margin is None else f" +- {self.margin:.5f}")


@dataclass(frozen=True)
class Paired:
    """Board by board, against the first boundary. Ties and two censored runs count for neither."""

    against: str
    difference: Mean
    settled_sooner: int
    settled_later: int


@dataclass(frozen=True)
class Summary:
    size: str
    boundary: str
    density: Mean  # at the last generation
    settled_runs: int
    median_settling_time: int | None  # None if fewer than half have settled
    paired: Paired | None


def summarise(study: Results) -> list[Summary]:
    return [_summary(study, size, boundary) for size, boundary in study.populations]


def whole_time(time: float) -> int | None:
    """The time as an int, or None if it is censored (infinite)."""
    return None if math.isinf(time) else int(time)


def summary_text(study: Results) -> str:
    runs, summaries = len(study.seeds), summarise(study)
    any_runs = next(iter(study.populations.values()))
    horizon = statistics.last_settling_time(any_runs)
    censored = f"over {horizon}" if horizon >= 0 else "unknown"
    rows = [["size", "boundary", f"density at {any_runs.shape[1] - 1}", "settled", "median time"]]
    notes = []
    for each in summaries:
        median = censored if each.median_settling_time is None else str(each.median_settling_time)
        settled = f"{each.settled_runs} of {runs}"
        rows.append([each.size, each.boundary, each.density.text(), settled, median])
        if (paired := each.paired) and runs > 1:
            notes.append(
                f"{each.size}, {each.boundary} against {paired.against}: density "
                f"{paired.difference.text('+')}; settles sooner on {paired.settled_sooner} and "
                f"later on {paired.settled_later} of {runs} boards."
            )
    if runs > 1:
        notes.append(f"Margins are {CONFIDENCE:.0%} confidence intervals.")
    notes.append(f"A run has settled once its population repeats every {PERIOD} generations.")
    return "\n".join([*aligned(rows, "   ", flush_right=True), "", *notes])


def _summary(study: Results, size: Size, boundary: str) -> Summary:
    times = settling_times(study.populations[size, boundary])
    first, paired = study.boundaries[0], None
    if boundary != first:
        baseline = settling_times(study.populations[size, first])
        paired = Paired(
            against=first,
            difference=Mean.at(-1, statistics.paired_difference(study, size, boundary)),
            settled_sooner=int(np.sum(times < baseline)),
            settled_later=int(np.sum(times > baseline)),
        )
    return Summary(
        size=size_text(size),
        boundary=boundary,
        density=Mean.at(-1, statistics.density(study, size, boundary)),
        settled_runs=int(np.isfinite(times).sum()),
        median_settling_time=whole_time(statistics.median_time(times)),
        paired=paired,
    )
