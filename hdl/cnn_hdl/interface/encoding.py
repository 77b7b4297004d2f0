"""How the hardware stores a signal: which code each word of bits stands for."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from cnn_hdl.logic.word import width_of
from cnn_model.analysis.features import spacing
from cnn_model.fixed import Codes, Format

NO_CODE = -(1 << 15)  # what a word that is never stored decodes to, as does X or Z


@dataclass(frozen=True, eq=False)
class Encoding:
    """`codes[word]` is the word's code. They lie `spacing` apart, or in any order if that is 0."""

    codes: Codes
    spacing: int = 0

    @classmethod
    def evenly_spaced(cls, format: Format, codes: Codes) -> "Encoding":
        """Count up from -1 in the largest steps that meet each of these codes."""
        step = spacing(format, codes)
        return cls(np.arange(-format.one, int(codes[-1]) + 1, step), step)

    @classmethod
    def from_json(cls, entry: Mapping[str, Any]) -> "Encoding":
        if entry["kind"] == "table":
            return cls(
                np.array([NO_CODE if code is None else int(code) for code in entry["codes"]])
            )
        step = int(entry["stride"])
        return cls(
            int(entry["offset"]) + step * np.arange(min(int(entry["top"]), 1 << 15) + 1), step
        )

    def to_json(self) -> dict[str, Any]:
        if not self.spacing:
            codes = [None if code == NO_CODE else code for code in self.codes.tolist()]
            return {"kind": "table", "bits": self.bits, "codes": codes}
        line = {"offset": int(self.codes[0]), "stride": self.spacing, "top": self.top}
        return {"kind": "affine", "bits": self.bits, **line}

    @property
    def top(self) -> int:
        return len(self.codes) - 1

    @property
    def words(self) -> Codes:
        return np.arange(len(self.codes))

    @property
    def bits(self) -> int:
        return width_of(self.top)

    def decode(self, words: Codes) -> Codes:
        """A negative word stands for X or Z."""
        known = (words >= 0) & (words <= self.top)
        return np.where(known, self.codes[np.where(known, words, 0)], NO_CODE)

    def encode(self, codes: Codes) -> Codes:
        """The lowest word for each code, or -1 if it has none."""
        known, first = np.unique(self.codes, return_index=True)
        place = np.minimum(np.searchsorted(known, codes), len(known) - 1)
        return np.where(known[place] == codes, first[place], -1)

    def words_for(self, codes: Codes) -> Codes:
        """Every word that stands for one of these codes."""
        return np.flatnonzero(np.isin(self.codes, codes))
