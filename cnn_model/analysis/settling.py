"""How many steps a template needs, and what it then holds, whatever the picture.

The steps are known if no cell's y reaches a neighbour. Each cell then has a course of its own,
which is followed from every start, under every drive.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from cnn_model.analysis.generation import binary_table, is_single_sum
from cnn_model.analysis.reach import (
    drive,
    every_output,
    reach,
    terms_by_position,
    total,
    with_border,
)
from cnn_model.arithmetic import reference
from cnn_model.arithmetic.system import OutputFunction, System, Update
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


def ends_binary(system: System, steps: int | None) -> bool:
    """Is the result proved to be, after so many steps (1 or more), or else once it has settled?"""
    one, length, known = system.format.one, system.steps_per_generation, settling(system)

    def is_binary(codes: Codes) -> bool:
        return bool(np.all(np.abs(codes) == one))

    if known is not None and (steps is None or steps >= known.steps):
        return is_binary(known.codes)
    starts_binary = is_binary(system.codes_of(system.start_of(system.result)))
    whole_generations = length > 1 and (steps or 0) % length == 0
    is_known = all(update.parameter is None for update in system.updates)
    if starts_binary and whole_generations and is_known and (binary_table(system) >= 0).all():
        return True
    update, found = system.updates[system.updated.index(system.result)], reach(system)
    sums = found.sums[system.result]
    if sums is None or update.where is not None:
        return is_binary(found.values[system.result])
    return is_binary(reference.output(update, sums))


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
    if update.parameter is not None:
        if isinstance(update.output, OutputFunction):
            return None
        unit = math.gcd(unit, update.parameter.weight)
        high = _overwhelming_drive(system, update) + unit
        low = -high + (low + high) % unit
    return np.arange(low, high + 1, unit) if (high - low) // unit < _MOST_CASES else None


def _overwhelming_drive(system: System, update: Update) -> int:
    """At this size the output is at its limit, whatever the cell's own y, as at any greater."""
    one = system.format.one
    y = np.arange(-one, one + 1)
    feedback = total(terms_by_position(update, update.plane)[0, 0], y, y)
    return int(np.abs(feedback).max()) + (one << update.surplus_bits)
