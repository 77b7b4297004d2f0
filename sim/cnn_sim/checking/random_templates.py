"""Seeded templates that a programmable design can take, with pictures that suit them.

Large weights alone would show little, since every x would clip. So each kind sets a scale for the
weights and one for the pictures, at which other bits of the sums decide the result.
"""

from fractions import Fraction
from typing import NamedTuple

import numpy as np

from cnn_hdl.interface.manifest import Manifest
from cnn_hdl.interface.programmable import Programmable
from cnn_model import Network, Template
from cnn_model.fixed import MAX_CONSTANT, WEIGHT_FRACS

_KINDS = ("linear", "both ends", "least bits", "large", "one end", "ties")
_LONGEST_SHIFT = 4


class Drawn(NamedTuple):
    network: Network
    reach: int  # the largest code for its pictures
    z: int  # its code in the register, which holds more than a template may have


def random_template(number: int, shape: Programmable, manifest: Manifest, wraps: bool) -> Drawn:
    random, kind = np.random.default_rng(number), _KINDS[number % len(_KINDS)]
    frac, one = min(shape.weight_frac, WEIGHT_FRACS[-1]), 1 << shape.signal_frac
    unit, spare = 1 << frac, shape.weight_frac - frac
    end = max(min(1 << shape.weight_bits - 1 >> spare, MAX_CONSTANT * unit), 1)
    z_end = max(1 << shape.bias_bits - 1 >> spare, 1)
    side, turn = 2 * shape.radius + 1, number // len(_KINDS)
    count = 2 * side * side + 2  # A, B, w and z

    def up_to(most: int) -> np.ndarray:
        return random.integers(-most, most + 1, count)

    codes, reach = {
        "linear": (up_to(max(unit // side, 1)), one),
        "both ends": (random.choice([-z_end, z_end], count), one),
        "least bits": (up_to(1 + turn // 2) | 1, 1 + turn % 2),
        "large": (up_to(end >> turn % 3), max(one * unit // (end * side), 1) << turn % 3),
        "one end": (np.full(count, z_end if turn % 2 else -z_end), one),
        "ties": (up_to(1) * max(unit >> 1 + turn % 3, 1) + up_to(1) * (up_to(4) == 0), one // 4),
    }[kind]
    reach = min(max(reach, 1), one)
    *weights, w = np.clip(codes[:-1], -end, end - 1).tolist()
    z = int(np.clip(int(codes[-1] * reach / one), -z_end, z_end - 1))
    a, b = np.array([Fraction(code, unit) for code in weights]).reshape(2, side, side).tolist()
    time_step = Fraction(1, 1 << number % (_LONGEST_SHIFT + 1) if shape.shift_bits else 1)
    centre = a[shape.radius][shape.radius] - (1 / time_step - 1)  # the time step adds that again
    a[shape.radius][shape.radius] = max(centre, -MAX_CONSTANT)

    def level() -> Fraction:
        code = random.choice([-reach, reach, int(random.integers(-reach, reach + 1))])
        return Fraction(int(code), one)

    boundaries: list[Fraction | str]
    starts: list[Fraction | str]
    boundaries = [level(), "zero-flux", level(), "wrap" if wraps else level(), level()]
    starts = ["input", level(), "second" if "second" in shape.pictures else "input", level()]
    template = Template(
        name=f"random{number}",
        A=a,
        B=b,
        z=min(max(Fraction(z, unit), Fraction(-MAX_CONSTANT)), Fraction(MAX_CONSTANT)),
        input="binary" if number % 7 == 6 else "grey",
        initial=starts[(number + turn) % len(starts)],
        boundary=boundaries[number % len(boundaries)],
        output="sign" if kind == "least bits" or number % 11 == 7 else "saturate",
        time_step=time_step,
        bias_map=Fraction(w if "bias_map" in shape.pictures and number % 4 != 3 else 0, unit),
        mask="mask" in shape.pictures and number % 5 in (0, 3),
    )
    bits = {"signal_frac": shape.signal_frac, "weight_frac": frac}
    return Drawn(Network(template, **bits, rounding=manifest.rounding), reach, z << spare)  # type: ignore[arg-type]
