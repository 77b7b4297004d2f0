"""Is a time step too long for a template that was designed in continuous time?

Weights alone cannot tell, since saturation and the bias stabilise many templates whose linear
part is unstable. So the template is tried on a few small pictures.
"""

from dataclasses import replace
from fractions import Fraction

import numpy as np

from cnn_model.arithmetic import reference
from cnn_model.arithmetic.lowering import lower
from cnn_model.fixed import Codes, Format
from cnn_model.language.template import Template

_FORMAT = Format(10, 12)  # fine enough that rounding causes no swing of its own
_SIDE = 12
_SETTLING_TIME, _WATCHING_TIME = 64, 8  # in units of 1/h steps
_VISIBLE_SWING = _FORMAT.one // 8
_TIME_STEPS = [Fraction(1, 1 << k) for k in range(1, 9)]


def oscillates(template: Template) -> bool:
    """Whether a cell still oscillates once transients have had time to cross the picture."""
    system = lower(template, _FORMAT)
    shift = max(update.shift for update in system.updates)
    first, second = _pictures(system.is_binary)
    state = system.start({"input": first, "second": second})
    course = [[state[plane] for plane in system.updated]]
    for _ in range((_SETTLING_TIME + _WATCHING_TIME) << shift):
        state = reference.step(system, state)
        course.append([state[plane] for plane in system.updated])
        if np.array_equal(course[-1], course[-2]):
            return False
    moves = np.diff(course[_SETTLING_TIME << shift :], axis=0)
    travel, net_change = np.abs(moves).sum(axis=0), np.abs(moves.sum(axis=0))
    return bool((travel - net_change).max() > _VISIBLE_SWING)


def calm_time_step(template: Template) -> Fraction:
    """The longest time step below 1 at which the template follows its continuous course."""
    rate = _fastest_decay(template)
    without_overshoot = [h for h in _TIME_STEPS if h * rate <= 1 + 1e-9] or _TIME_STEPS[-1:]
    # Trials grow longer as h shrinks, and a true oscillator would fail them all.
    for h in without_overshoot:
        if h < Fraction(1, 8) or not oscillates(replace(template, time_step=h)):
            break
    return h


def _fastest_decay(template: Template) -> float:
    """The rate at which the linear part of A damps its most damped spatial frequency."""
    weights = np.zeros((16, 16))
    for plane, down, right, entry in template.entries():
        if plane == "y" and not isinstance(entry, str):
            weights[down, right] += float(entry)
    return 1 - float(np.fft.fft2(weights).real.min())


def _pictures(binary: bool) -> Codes:
    """Two stacks of test pictures: one for u, and one for the second picture.

    Noise alone would saturate most cells at once, and hide a swing that a smooth ramp shows.
    """
    noise = np.random.default_rng(0).uniform(-1, 1, (2, 3, _SIDE, _SIDE))
    light_to_dark = noise + np.reshape([-0.5, 0, 0.5], (3, 1, 1))
    ramp = np.broadcast_to(np.linspace(-0.2, 0.4, _SIDE), (2, 1, _SIDE, _SIDE))
    shades = np.concatenate([light_to_dark, ramp], axis=1)
    return ((np.sign(shades) if binary else shades.clip(-1, 1)) * _FORMAT.one).astype(np.int16)
