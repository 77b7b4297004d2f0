"""Choosing the method, holding cells out, and judging the outcome in the golden model."""

from __future__ import annotations  # naming np.random would load it for every command

import math
import warnings
from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from cnn_model.arguments import as_real, check_callback, wrong
from cnn_model.board import Board
from cnn_model.errors import DtcnnWarning, InputError, warn
from cnn_model.fixed import Number, whole
from cnn_model.language.template import Template
from cnn_model.language.values import MAX_SIDE
from cnn_model.learning.clock import Clock
from cnn_model.learning.examples import Cells, Examples, examples_from, is_wrong
from cnn_model.learning.fit import Fit, Proof, Task
from cnn_model.learning.neighbourhoods import count_seen
from cnn_model.learning.result import Learned, score
from cnn_model.learning.weights import BITS, Floats
from cnn_model.running.history import Progress
from cnn_model.running.start import Picture

_HELD_OUT = 5  # one cell in so many
_PAIRS_TO_SPARE_ONE = 3
# One step can fit a few small pictures by luck, so the simplest feedback still gets a try.
_RESTARTS_AFTER_EXACT = 15

_Method = Callable[[Task, Clock], Fit]


class _Attempt(NamedTuple):
    """A fit, with what the model makes of it. `doubts` are the model's warnings."""

    fit: Fit
    template: Template
    results: list[Board]
    errors: Floats
    doubts: list[str]


def learn(
    pairs: Iterable[tuple[Picture, Picture]],
    *,
    radius: int = 1,
    bits: int = 6,
    feedback: bool = False,
    initial: Iterable[Picture] | None = None,
    boundary: Number | None = None,
    seed: int = 0,
    timeout: float = 60,
    progress: Progress | None = None,
) -> Learned:
    """Find a template that turns each pair's input into its target: `learn([(noisy, clean)])`.

    Each weight of a matrix is a signed number of `bits` bits, at a common power-of-two scale.
    The template is one step of B and z. With `feedback` it may have an A too, and then runs until
    it settles, from a start that is learned or from `initial`, a picture for each pair.

    `boundary` is by default the inputs' own, else dead. `timeout` is the search's, in seconds, and
    `progress` is called with the seconds that are gone and those in all.
    """
    radius = whole(radius, "the radius", 1, MAX_SIDE // 2)
    bits = whole(bits, "bits", BITS[0], BITS[-1])
    rng = np.random.default_rng(whole(seed, "the seed", 0))
    if not 0 < (timeout := as_real(timeout, "the timeout")) < math.inf:
        raise InputError(f"the timeout must be a number of seconds above 0, not {timeout:g}")
    if not isinstance(feedback, bool):
        raise wrong(feedback, "feedback", "True or False")
    if initial is not None and not feedback:
        raise InputError("only a template with feedback reads an initial picture; add --feedback")
    check_callback(progress, "progress")
    examples = examples_from(pairs, initial, radius, boundary)
    held_out = _held_out(examples, feedback, rng)
    methods = _methods(examples, feedback)
    clock = Clock(timeout, progress)

    task = Task(examples, ~held_out, bits, rng)
    may_refit = examples.binary_target
    trial = kept = _attempt(methods, task, clock.share(0.5 if may_refit and not feedback else 1))
    proof, optimal = trial.fit.proof, trial.fit.optimal
    if may_refit and is_wrong(trial.errors[held_out]).any():
        optimal = False
        if not clock.is_up():  # the cells that were held out have more to teach
            second = _attempt(methods, task._replace(cells=np.ones_like(held_out)), clock)
            proof, optimal = second.fit.proof or proof, second.fit.optimal
            kept = _better(trial, second)
    for doubt in kept.doubts:
        warn(doubt)

    overall = score(kept.errors)
    exact, proof = not overall.wrong_cells, None if feedback else proof
    return Learned(
        template=kept.template,
        method="feedback" if feedback else "binary" if examples.binary_target else "grey",
        exact=exact,
        possible=True if exact else False if proof else None,
        optimal=optimal and (exact or proof is not None),
        **overall._asdict(),
        held_out=score(trial.errors[held_out]),
        training=score(trial.errors[~held_out]),
        refitted=kept is not trial,
        neighbourhoods_seen=count_seen(examples),
        neighbourhoods_possible=1 << examples.side**2 if examples.binary_input else None,
        timed_out=clock.cut_short,
        reason=proof.reason if proof else None,
        advice=None if exact else _advice(examples, kept.errors, proof, clock),
        conflicts=proof.conflicts if proof else [],
        inputs=examples.inputs,
        targets=examples.targets,
        results=kept.results,
    )


def _held_out(examples: Examples, feedback: bool, rng: np.random.Generator) -> Cells:
    """Where results spread, a picture's cells go together, so a whole pair is the fairer test."""
    count = len(examples.wanted)
    if feedback and len(examples.inputs) >= _PAIRS_TO_SPARE_ONE:
        return np.arange(count) >= count - examples.inputs[-1].levels.size
    return rng.permutation(count) < count // _HELD_OUT


def _methods(examples: Examples, feedback: bool) -> list[_Method]:
    """One step comes first even with feedback, which then has that to beat.

    They are imported only now, because their solvers are slow to load.
    """
    methods: list[_Method] = []
    if examples.binary_target:
        from cnn_model.learning.binary import fit_binary

        methods.append(fit_binary)
    else:
        from cnn_model.learning.grey import fit_grey

        methods.append(fit_grey)
    if feedback:
        from cnn_model.learning.feedback import fit_feedback

        methods.append(fit_feedback)
    return methods


def _attempt(methods: list[_Method], task: Task, clock: Clock) -> _Attempt:
    """The best of the methods on the task's cells, then the cheapest, and then the last."""
    attempts = []
    for method in methods:
        fit = method(task, clock if method is methods[-1] else clock.share(0.25))
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", DtcnnWarning)
            template, runs = task.examples.run(fit.weights)
        doubts = list(dict.fromkeys(str(each.message) for each in caught))
        attempts.append(_Attempt(fit, template, list(runs), task.examples.errors(runs), doubts))
        if not is_wrong(attempts[-1].errors[task.cells]).any():
            task = task._replace(restarts=_RESTARTS_AFTER_EXACT)

    def rank(attempt: _Attempt) -> tuple[float, int]:
        return score(attempt.errors[task.cells]).rms_error, attempt.fit.weights.cost

    return min(reversed(attempts), key=rank)


def _better(trial: _Attempt, second: _Attempt) -> _Attempt:
    """In a tie the trial stands, as it has been tested, unless the other is proved smallest."""
    gain = score(trial.errors).wrong_cells - score(second.errors).wrong_cells
    is_smaller = second.fit.optimal and second.template != trial.template
    return second if gain > 0 or (gain == 0 and is_smaller) else trial


def _advice(examples: Examples, errors: Floats, proof: Proof | None, clock: Clock) -> str | None:
    inside = np.s_[examples.radius : -examples.radius]
    notes = [proof.advice] if proof else []
    if not any(each[inside, inside].any() for each in examples.by_picture(is_wrong(errors))):
        notes.insert(0, "Every wrong cell is at a picture's edge, so try another --boundary.")
    if examples.binary_target and not proof:
        longer = "a longer --timeout, " * clock.cut_short
        notes.append(f"Try {longer}another --seed, or another --radius or --bits.")
    return " ".join(notes) or None
