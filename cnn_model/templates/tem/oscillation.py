"""Is a time step too long for a template that was designed in continuous time?

Weights alone cannot tell, since saturation and the bias stabilise many templates whose linear
part is unstable. So the template is tried on a few small pictures.
"""

from fractions import Fraction

import numpy as np

from cnn_model.arithmetic import reference
from cnn_model.arithmetic.lowering import lower
from cnn_model.arithmetic.system import System
from cnn_model.fixed import Codes, Format
from cnn_model.language.changes import in_every_layer
from cnn_model.language.layers import Layer
from cnn_model.language.template import Template, layers_of
from cnn_model.language.values import parts_of

_FORMAT = Format(10, 12)  # fine enough that rounding causes no swing of its own
_SIDE = 12
_SETTLING_TIME, _WATCHING_TIME = 64, 8  # in units of 1/h steps
_VISIBLE_SWING = _FORMAT.one // 8
_TIME_STEPS = [Fraction(1, 1 << k) for k in range(1, 9)]


def oscillates(template: Template) -> bool:
    """Whether a cell still oscillates once transients have had time to cross the picture."""
    system = lower(template, _FORMAT)
    shift = max(update.shift for update in system.updates)
    state = system.start(_pictures(system))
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
    rate = max(map(_fastest_decay, layers_of(template).values()))
    without_overshoot = [h for h in _TIME_STEPS if h * rate <= 1 + 1e-9] or _TIME_STEPS[-1:]
    # Trials grow longer as h shrinks, and a true oscillator would fail them all.
    for h in without_overshoot:
        if h < Fraction(1, 8) or not oscillates(in_every_layer(template, time_step=h)):
            break
    return h


def _fastest_decay(layer: Layer) -> float:
    """The rate at which a layer's linear feedback damps its most damped spatial frequency."""
    weights = np.zeros((16, 16))
    for _, source, matrix in layer.couplings:
        for down, right, part in parts_of(matrix):
            if source == layer.name and not isinstance(part, str):
                weights[down, right] += float(part)
    return 1 - float(np.fft.fft2(weights).real.min())


def _pictures(system: System) -> dict[str, Codes]:
    """A stack of test pictures for each input.

    Noise alone would saturate most cells at once, and hide a swing that a smooth ramp shows.
    """
    random, pictures = np.random.default_rng(0), {}
    ramp = np.broadcast_to(np.linspace(-0.2, 0.4, _SIDE), (1, _SIDE, _SIDE))
    for name, binary in system.inputs:
        noise = random.uniform(-1, 1, (3, _SIDE, _SIDE))
        shades = np.concatenate([noise + np.reshape([-0.5, 0, 0.5], (3, 1, 1)), ramp])
        values = np.sign(shades) if binary else shades.clip(-1, 1)
        pictures[name] = (values * _FORMAT.one).astype(np.int16)
    return pictures
