"""What a programmable datapath can be told, and how a system is put in those terms."""

import math
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from fractions import Fraction
from itertools import product
from typing import NamedTuple

from cnn_hdl.interface.registers import Register
from cnn_hdl.logic.names import compass
from cnn_model.arithmetic.system import Input, Position, Read, System, Table, Update
from cnn_model.errors import InputError
from cnn_model.fixed import decimal_text
from cnn_model.language.template import Template, layers_of

# A layout's boundary, if a setting chooses between a constant and zero-flux, and perhaps a torus.
SETTABLE, SETTABLE_OR_WRAP = "settable", "settable or wrap"

DEFAULT_WEIGHT_BITS = 16
WEIGHT_BITS = range(2, 25)
_SPARE_BIAS_BITS = 4  # z has to outweigh many weights at once

_MODE = {
    "sign": "f is sign, and not saturate",
    "zero_flux": "the boundary is zero-flux, and not BOUNDARY",
    "binary": "u and the initial picture are taken as binary",
    "y_from_input": "y starts as u, and not as INITIAL",
    "y_from_second": "y starts as the initial picture",
    "masked": "a cell whose mask is not above 0 keeps its y",
}
_NEEDS = {"y_from_second": "second", "masked": "mask"}  # the picture without which a flag is idle
_FLAGS_FOR = {"second": "--initial", "bias_map": "--bias-map", "mask": "--mask"}


class Linear(NamedTuple):
    """The codes for x = (A * y + B * u + w * bias_map + z) / 2^shift. Matrices go row by row."""

    a: list[int]
    b: list[int]
    w: int
    z: int
    shift: int


@dataclass(frozen=True, kw_only=True)
class Programmable:
    radius: int
    weight_bits: int
    weight_frac: int
    signal_frac: int
    pictures: tuple[str, ...]  # those that a run can be given
    shift_bits: int = 0

    @property
    def positions(self) -> list[Position]:
        offsets = range(-self.radius, self.radius + 1)
        return list(product(offsets, offsets))

    @property
    def bias_bits(self) -> int:
        return self.weight_bits + _SPARE_BIAS_BITS

    @property
    def mode_flags(self) -> list[str]:
        return [flag for flag in _MODE if _NEEDS.get(flag, "input") in self.pictures]

    def weight_names(self, matrix: str) -> list[str]:
        return [f"{matrix}_{compass(*at)}".upper() for at in self.positions]

    def registers(self, system: System) -> list[Register]:
        """A stream's, which reset to this system."""

        def number(name: str, meaning: str, bits: int, frac: int) -> Register:
            return Register(name, "both", meaning, bits=bits, signed=True, fraction_bits=frac)

        flags = tuple((flag, _MODE[flag]) for flag in self.mode_flags)
        signal = self.signal_frac + 2, self.signal_frac
        weight = self.weight_bits, self.weight_frac
        every = [
            Register("MODE", "both", flags=flags, bits=len(flags)),
            number("BOUNDARY", "the value beyond the edges", *signal),
            number("INITIAL", "the first y", *signal),
            number("Z", "the bias", self.bias_bits, self.weight_frac),
            *(number(name, "a weight on y", *weight) for name in self.weight_names("A")),
            *(number(name, "a weight on u", *weight) for name in self.weight_names("B")),
        ]
        if "bias_map" in self.pictures:
            every.append(number("W", "the bias map's weight", *weight))
        values = self.register_values(system)
        return [each._replace(reset=values[each.name]) for each in every]

    def register_values(self, system: System) -> dict[str, int]:
        """Raises InputError if a stream of this shape cannot compute the system."""
        linear, boundary, start = self.linear(system), system.boundary, system.start_of("y")
        if boundary == "wrap":
            raise InputError("a stream cannot wrap; use --arch frame")
        for name in (each.name for each in system.inputs if each.name not in self.pictures):
            raise InputError(
                f"its pixels have no room for {_FLAGS_FOR[name]}; generate it with that"
            )
        chosen = {
            "sign": system.updates[0].output == "sign",
            "zero_flux": boundary == "zero-flux",
            "binary": system.is_binary,
            "masked": system.updates[0].where is not None,
            f"y_from_{start.name if isinstance(start, Input) else ''}": True,
        }
        return {
            "MODE": sum(chosen.get(flag, 0) << bit for bit, flag in enumerate(self.mode_flags)),
            "BOUNDARY": 0 if isinstance(boundary, str) else boundary,
            "INITIAL": 0 if isinstance(start, Input) else start,
            "Z": linear.z,
            **dict(zip(self.weight_names("A"), linear.a, strict=True)),
            **dict(zip(self.weight_names("B"), linear.b, strict=True)),
            **({"W": linear.w} if "bias_map" in self.pictures else {}),
        }

    def linear(self, system: System) -> Linear:
        """Exact, or else it raises InputError."""
        check_linear(system)
        if system.radius > self.radius:
            sides = (2 * radius + 1 for radius in (system.radius, self.radius))
            raise InputError("a matrix is {0}x{0}, and it holds {1}x{1}".format(*sides))
        update = system.updates[0]
        reads = [Read(plane, *at) for plane in "yu" for at in self.positions] + [Read("bias_map")]
        weights = dict.fromkeys(reads, 0)
        for term in update.terms:
            assert isinstance(term.gain, int)
            weights[term.read] += term.gain
        try:
            (*codes, w, z), shift = self._rescaled(update, list(weights.values()))
        except InputError:
            smallest = self._same_sign(update, list(weights.values()))
            if update.output != "sign" or not self._fits(smallest):
                raise
            (*codes, w, z), shift = smallest, 0
        return Linear(codes[: len(self.positions)], codes[len(self.positions) :], w, z, shift)

    def _rescaled(self, update: Update, weights: list[int]) -> tuple[list[int], int]:
        """The weights and then z in the registers' scale, and the shift that goes with them."""
        numbers = [*map(Fraction, weights), Fraction(update.bias, update.format.one)]
        values = [number / (1 << update.surplus_bits) for number in numbers]
        frac = max(value.denominator.bit_length() - 1 for value in values)
        if (shift := max(frac - self.weight_frac, 0)) >= 1 << self.shift_bits:
            raise InputError(
                f"the weights, with the time step, need {frac} fraction bits, and it has "
                f"{self.weight_frac}; generate it with --weight-frac {frac}"
            )
        codes = [int(value * (1 << self.weight_frac + shift)) for value in values]
        if not self._fits(codes):
            bits = max(*map(_bits_for, codes[:-1]), _bits_for(codes[-1]) - _SPARE_BIAS_BITS)
            raise InputError(
                f"a weight or z, up to {decimal_text(max(map(abs, values)))}, does not fit its "
                f"register; generate it with --weight-bits {bits}"
            )
        return codes, shift

    def _same_sign(self, update: Update, weights: list[int]) -> list[int]:
        """The least weights and z for which x is negative just as often."""
        unit, one = math.gcd(*weights) or 1, update.format.one
        bias = update.bias // unit
        scale = one // math.gcd(bias, one)
        return [*(weight // unit * scale for weight in weights), bias * scale // one]

    def _fits(self, codes: list[int]) -> bool:
        *weights, z = codes
        return max(map(_bits_for, weights)) <= self.weight_bits and _bits_for(z) <= self.bias_bits


def radius_for(templates: Iterable[Template]) -> int:
    """Of the largest matrix as it is written, zeros and all, and at least that of 3x3."""
    layers = (layer for each in templates for layer in layers_of(each).values())
    return max([1, *(len(matrix) // 2 for each in layers for _, _, matrix in each.couplings)])


def check_options(fuse: bool, pixels: str) -> None:
    for flag, is_given in (("--fuse", fuse), ("--pixels bit", pixels == "bit")):
        if is_given:
            raise InputError(f"{flag} is for binary templates, and --programmable takes grey ones")


@contextmanager
def cannot_be_programmable(name: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{name!r} does not suit --programmable: {error}") from None


def check_linear(system: System) -> None:
    holds = "and a programmable design holds only A, B, z and a plain output"
    if any(plane.name not in ("y", "u", "bias_map", "mask", "result") for plane in system.planes):
        raise InputError(f"it has layers, {holds}")
    for term in system.terms:
        if isinstance(term.gain, Table):
            raise InputError(f"it uses the function {term.gain.name!r}, {holds}")
    if not isinstance(output := system.updates[0].output, str):
        raise InputError(f"its output is the function {output.name!r}, {holds}")


def _bits_for(code: int) -> int:
    return max(code, ~code).bit_length() + 1
