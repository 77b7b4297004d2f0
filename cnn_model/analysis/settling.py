"""How many steps a template needs, where that does not depend on the picture's size.

That is so if no cell's y reaches a neighbour: each cell then has a course of its own, which is
followed from every start, under every drive.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from cnn_model.analysis.generation import is_single_sum
from cnn_model.analysis.reach import drive, every_output, terms_by_position, total, with_border
from cnn_model.arithmetic import reference
from cnn_model.arithmetic.system import System, Update
from cnn_model.fixed import Codes

_MOST_STEPS = 256
_MOST_CASES = 1 << 22


class Settling(NamedTuple):
    steps: int  # after which no picture changes any more: 1 or more, and whole generations
    codes: Codes  # all that a cell can then hold


@lru_cache(maxsize=256)
def settling(system: System) -> Settling | None:
    """None unless it is proved. Neighbours are taken as independent, so it errs only upwards."""
    update = system.updates[0]
    feedback = terms_by_position(update, update.plane)
    if not is_single_sum(system) or feedback.keys() - {(0, 0)}:
        return None
    starts = {name: system.codes_of(start) for name, start in system.planes}
    drives = drive(system, update, starts)
    if not feedback:
        outputs = None if drives is None else np.unique(reference.output(update, drives))
        codes = every_output(update) if outputs is None else outputs
        return Settling(system.steps_per_generation, codes)
    if drives is None:
        drives = _span_of_drives(system, update, starts)
    if drives is None or len(drives) * len(starts[update.plane]) > _MOST_CASES:
        return None
    drives, y = (each.ravel() for each in np.meshgrid(drives, starts[update.plane]))
    ends: Codes = np.empty(0, int)
    for steps in range(_MOST_STEPS + 1):
        after = reference.output(update, drives + total(feedback[0, 0], y, y))
        moving = after != y
        ends = np.union1d(ends, y[~moving])
        if not moving.any():
            length = system.steps_per_generation
            return Settling(-(-max(steps, 1) // length) * length, ends)
        drives, y = drives[moving], after[moving]
    return None


def _span_of_drives(system: System, update: Update, values: dict[str, Codes]) -> Codes | None:
    """Every value from the least to the greatest, in the steps that all the terms share."""
    low = high = update.bias
    unit = 0
    for term in update.terms:
        if term.read.plane != update.plane:
            codes = with_border(system, values[term.read.plane])
            if term.taken_from is not None:
                codes = np.arange(codes[0] - codes[-1], codes[-1] - codes[0] + 1)
            added = term.contribution(codes)
            low, high = low + int(added.min()), high + int(added.max())
            unit = math.gcd(unit, int(np.gcd.reduce(added - added.min())))
    return np.arange(low, high + 1, unit) if (high - low) // unit < _MOST_CASES else None
