"""How a pixel travels in `tdata`."""

from dataclasses import dataclass

import numpy as np

from cnn_model import Board, InputError
from cnn_model.fixed import Codes

KINDS = ("code", "grey8", "bit")


@dataclass(frozen=True)
class PixelFormat:
    """A "code" is signed and padded to bytes, "grey8" is 0 for black, and a "bit" 1 for black."""

    kind: str
    signal_frac: int

    def __post_init__(self) -> None:
        if self.kind not in KINDS:
            raise InputError(f"pixels must be one of {', '.join(KINDS)}, not {self.kind!r}")

    @property
    def bits(self) -> int:
        if self.kind == "bit":
            return 1
        return 16 if self.kind == "code" and self.signal_frac > 6 else 8

    @property
    def bits_read(self) -> int:
        """The low bits of an input pixel that the hardware looks at."""
        return self.signal_frac + 2 if self.kind == "code" else self.bits

    def as_read(self, values: Codes, binary: bool) -> Codes:
        """The codes that the hardware makes of those bits."""
        one = 1 << self.signal_frac
        if self.kind == "code":
            codes = values - (values >> self.bits_read - 1 << self.bits_read)
            alive = codes > 0
        else:
            codes = self.from_port(values)
            alive = values < 128 if self.kind == "grey8" else codes > 0
        return np.where(alive, one, -one) if binary else np.clip(codes, -one, one)

    def to_port(self, codes: Codes) -> Codes:
        one, codes = 1 << self.signal_frac, codes.astype(np.int64)
        if self.kind == "code":
            return codes % (1 << self.bits)
        if self.kind == "bit":
            return (codes > 0).astype(np.int64)
        return (255 * (one - codes) + one) // (2 * one)

    def from_port(self, values: Codes) -> Codes:
        if self.kind == "code":
            return values - (values >> self.bits - 1 << self.bits)
        if self.kind == "bit":
            return (2 * values - 1) << self.signal_frac
        return Board(255 - 2 * values, 255).codes(self.signal_frac)

    def describe(self) -> str:
        if self.kind == "code":
            return f"the signed code in {self.bits} bits"
        if self.kind == "bit":
            return "one bit, 1 for black (+1) and 0 for white (-1)"
        return "8-bit grey, from 0 for black (+1) to 255 for white (-1)"

    def conversion(self, binary: bool) -> str:
        """The formulas between pixels and codes."""
        one = 1 << self.signal_frac
        if self.kind == "code":
            read = f"Only the low {self.bits_read} bits of an input pixel are read"
            if binary:
                return f"{read}.\nThe code is {one} if they are above 0, or else {-one}."
            return f"{read}, and they are clipped to {-one}..{one}."
        if self.kind == "bit":
            return ""
        inward = f"round({one} * (255 - 2 * pixel) / 255)"
        if binary:
            inward = f"{one} if the pixel is below 128, or else {-one}"
        return (
            f"Coming in, code = {inward}.\n"
            f"Going out, pixel = floor((255 * ({one} - code) + {one}) / {2 * one})."
        )
