"""Means with their confidence, and the time that a run takes to settle."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cnn_model.studies.results import Results
from cnn_model.studies.trial import Counts, Size

Floats = NDArray[np.float64]

CONFIDENCE = 0.95
PERIOD = 60  # a multiple of the periods of Life's common oscillators


@dataclass(frozen=True)
class Estimate:
    """A mean at each generation, and half its confidence interval if there are several runs."""

    mean: Floats
    margin: Floats | None


def density(study: Results, size: Size, boundary: str) -> Estimate:
    return _estimate(study.populations[size, boundary], size)


def paired_difference(study: Results, size: Size, boundary: str) -> Estimate:
    """The density less that of the same board under the study's first boundary."""
    baseline = study.populations[size, study.boundaries[0]]
    return _estimate(study.populations[size, boundary] - baseline, size)


def settling_times(runs: Counts) -> Floats:
    """For each run, the generation from which the population repeats every PERIOD to the end.

    A run must show one whole repeat. Otherwise it is censored: its time is only known to be
    later than `last_settling_time`, and is given as infinity so that it still ranks last.
    """
    differs = runs[:, PERIOD:] != runs[:, :-PERIOD]
    next_generation = np.arange(1, differs.shape[1] + 1, dtype=np.int32)
    times = np.where(differs, next_generation, 0).max(axis=1, initial=0)
    return np.where(times <= last_settling_time(runs), times, np.inf)


def last_settling_time(runs: Counts) -> int:
    """The latest settling time that runs of this length can show; negative if too short."""
    return int(runs.shape[1]) - 2 * PERIOD


def median_time(times: Floats) -> float:
    """The Kaplan-Meier median, which is the plain one since all runs are censored at one time."""
    return float(np.sort(times)[(len(times) - 1) // 2])


def student_t(freedom: int) -> float:
    """The two-sided critical value of Student's t, for these degrees of freedom."""
    from scipy.special import stdtrit  # slow to import, though far quicker than scipy.stats

    return float(stdtrit(freedom, (1 + CONFIDENCE) / 2))


def _estimate(runs: Counts, size: Size) -> Estimate:
    count, cells = len(runs), size[0] * size[1]
    mean = runs.mean(axis=0) / cells
    if count == 1:
        return Estimate(mean, None)
    standard_error = runs.std(axis=0, ddof=1) / np.sqrt(count) / cells
    return Estimate(mean, student_t(count - 1) * standard_error)
