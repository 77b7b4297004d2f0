"""A binary target in one step: exact if that can be, and otherwise the reason and the best."""

from fractions import Fraction

import numpy as np

from cnn_model.language.values import MAX_SIDE
from cnn_model.learning.clock import Clock
from cnn_model.learning.conflicts import contradictions, crossings
from cnn_model.learning.fewest import MOST_ROWS, Descent, fewest_errors
from cnn_model.learning.fit import Fit, Proof, Task
from cnn_model.learning.neighbourhoods import Neighbourhoods, neighbourhoods_of
from cnn_model.learning.smallest import Solution, smallest_weights
from cnn_model.learning.weights import BITS, FORMAT, Integers, Weights, in_range

_MOST_ROWS_TO_SHRINK = 512


def fit_binary(task: Task, clock: Clock) -> Fit:
    seen = neighbourhoods_of(task.examples, task.cells)
    solution = smallest_weights(seen, task.bits, clock.share(0.5))
    weights = solution.weights
    if weights is None:
        weights = _shrunk(seen, fewest_errors(seen, task.bits, task.rng, clock), task.bits, clock)
    if len(seen) <= MOST_ROWS:
        weights = Descent(seen, task.bits, clock).descend(weights)
    z = Fraction(seen.best_bias(weights)[0], FORMAT.one)
    proof = _proof(task, seen, solution, clock)
    return Fit(Weights(B=weights, z=z), solution.outcome == "smallest", proof)


def _shrunk(seen: Neighbourhoods, weights: Integers, bits: int, clock: Clock) -> Integers:
    """The smallest weights that are right wherever these are."""
    if len(seen) > _MOST_ROWS_TO_SHRINK:
        return weights
    is_black = seen.sums(weights) + seen.best_bias(weights)[0] >= 0
    smaller = smallest_weights(seen[is_black == (seen.votes > 0)], bits, clock).weights
    return weights if smaller is None else smaller


def _proof(task: Task, seen: Neighbourhoods, solution: Solution, clock: Clock) -> Proof | None:
    side, radius = task.examples.side, task.examples.radius
    wider = f"--radius {radius + 1}, or " if side < MAX_SIDE else ""
    if_noisy = "If the pictures are just noisy, keep this template."
    if conflicts := contradictions(seen):
        count = np.count_nonzero(np.minimum(seen.black, seen.white))
        return Proof(
            f"the same {side}x{side} neighbourhood must give both black and white "
            f"({count:,} in all)",
            f"{if_noisy} Otherwise try {wider}--feedback for a result that spreads.",
            conflicts,
        )
    if solution.outcome == "not linear":
        return Proof(
            f"no weighted sum of a {side}x{side} neighbourhood parts black from white, "
            "at any word length",
            f"{if_noisy} Otherwise try {wider}--feedback. A rule such as Life or XOR takes "
            "several thresholds: learn each by itself, and join them in a program.",
            crossings(solution.rows),
        )
    if solution.outcome == "too few bits":
        reason = f"exact weights need more than {task.bits} bits"
        weights = smallest_weights(seen, BITS[-1], clock).weights
        if weights is None:
            return Proof(reason, "Try more --bits." if task.bits < BITS[-1] else "Try --feedback.")
        enough = next(bits for bits in BITS if in_range(weights, bits))
        return Proof(reason, f"Give --bits {enough}, which is enough.")
    return None
