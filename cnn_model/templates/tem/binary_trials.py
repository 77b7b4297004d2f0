"""What a template makes of black-and-white pictures, which shows up a wrong boundary or output."""

from dataclasses import replace
from fractions import Fraction

import numpy as np

from cnn_model.arithmetic import reference
from cnn_model.arithmetic.lowering import lower
from cnn_model.arithmetic.unquantised import Values
from cnn_model.language.changes import in_every_layer
from cnn_model.language.template import Template, default_format
from cnn_model.numerics.equation import longest_time_step
from cnn_model.numerics.trials import first_state, run_to_end

_SIDE = 12
_DENSITIES = (0.1, 0.3, 0.5, 0.7, 0.9)
_MOST_TIME, _MOST_STEPS = 64, 512
_FIRST_GENERATIONS = 3


def grey_boundary_spoils(template: Template, is_timed: bool) -> bool:
    """Whether a white boundary gives other results than the template's, and no worse ones.

    Some templates need the grey as a wall, and with white their pictures drain away.
    """
    results = _first_results if is_timed else _last_results
    own, white = results(template), results(replace(template, boundary=Fraction(-1)))
    if _greys(own) != _greys(white):
        return _greys(own) > _greys(white)
    return not np.array_equal(own, white) and (_are_alike(own) or not _are_alike(white))


def needs_sign(template: Template) -> bool:
    """Whether saturation leaves greys, and they do not merely pass on the way to the same end."""
    signed = in_every_layer(template, output="sign")
    if not _greys(_first_results(template)):
        return False
    return floods(signed) or not np.array_equal(_last_results(template), _last_results(signed))


def floods(template: Template) -> bool:
    """Whether the pictures leave a mark at first, and none in the end."""
    return _are_alike(_last_results(template)) and not _are_alike(_first_results(template))


def _first_results(template: Template) -> Values:
    """By picture, and then by generation."""
    system = lower(template, default_format(template))
    state, results = first_state(system, _pictures(template)), []
    for _ in range(_FIRST_GENERATIONS):
        state = reference.run(system, state, system.steps_per_generation)
        results.append(state[system.result])
    return np.stack(results, axis=1) / system.format.one


def _last_results(template: Template) -> Values:
    system = lower(template, default_format(template))
    steps = min(int(_MOST_TIME / longest_time_step(template)), _MOST_STEPS)
    end = run_to_end(system, first_state(system, _pictures(template)), steps)
    return end.state[system.result] / system.format.one


def _pictures(template: Template) -> dict[str, Values]:
    """Noise from light to dark. Each has a white square and a black one, for waves to start in."""
    random, pictures = np.random.default_rng(0), {}
    for name, _ in lower(template, default_format(template)).inputs:
        noise = random.random((len(_DENSITIES), _SIDE, _SIDE))
        black = noise < np.reshape(_DENSITIES, (-1, 1, 1))
        black[:, 2:5, 2:5], black[:, 7:10, 7:10] = False, True
        pictures[name] = np.where(black, 1.0, -1.0)
    return pictures


def _greys(results: Values) -> int:
    return int(np.count_nonzero(np.abs(results) != 1))


def _are_alike(results: Values) -> bool:
    return bool((results == results[0]).all())
