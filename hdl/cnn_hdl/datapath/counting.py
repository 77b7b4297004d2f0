"""The datapath for templates such as Life's, where the eight neighbours only count.

The next y depends on nothing but the count and the *kind* of the cell's own y, so the cell stores
those in place of y. The manifest's table says which y each word stands for, and no weight,
rounding or output function is left in the hardware. The count stays in carry-save form, as it
leaves the adders: word = {kind, four, two, two, one}, and it includes the cell itself.
"""

import textwrap
from itertools import permutations

import numpy as np

from cnn_hdl.datapath.window import Column, Source, Window
from cnn_hdl.interface.encoding import Encoding
from cnn_hdl.logic import luts
from cnn_hdl.logic.circuit import Circuit
from cnn_hdl.logic.lookup import table
from cnn_hdl.logic.word import Word, width_of
from cnn_model.analysis.features import Group, Sum
from cnn_model.analysis.generation import NINE, is_single_sum
from cnn_model.analysis.reach import Reach
from cnn_model.arithmetic import reference
from cnn_model.arithmetic.system import System
from cnn_model.fixed import Codes

_RING = {at for at in NINE if at != (0, 0)}
_COUNTS = (np.arange(16)[:, None] >> np.arange(4) & 1) @ [1, 2, 2, 4]
_MOST_KINDS = 16
_MOST_KINDS_TO_ORDER = 5

_STORED_WORDS = """\
A cell does not store {plane}, but the two things that decided it in the last step:
  bits 3:0  how many cells of its 3x3 block counted, itself among them. These bits are worth
            4, 2, 2 and 1, just as they leave the adders. A cell counts if its code is {counted}.
  bits {top}:4  the kind of its own code before that step:
{kinds}
So the word's code is the template's formula for that count and that kind."""


class CountingDatapath:
    shares_work = True

    @classmethod
    def of(cls, system: System, reach: Reach, terms: Sum, prefix: str) -> "CountingDatapath | None":
        """None unless the system has this form."""
        around = [group for group in terms.groups if group.positions != ((0, 0),)]
        if not is_single_sum(system) or any(f.plane != system.result for f in terms.sources):
            return None
        if any(group.feature.difference_of for group in terms.groups):
            return None
        if len(around) != 1 or around[0].feature.top != 1 or set(around[0].positions) != _RING:
            return None
        counted, values = around[0], reach.values[system.result]
        own = np.full(values.shape, terms.offset)
        for group in terms.groups:
            if group is not counted:
                own += group.scale * group.feature(values)
        traits = np.stack([own, counted.feature(values)], axis=1)
        kinds, kind_of_value = np.unique(traits, axis=0, return_inverse=True)
        if len(kinds) > _MOST_KINDS:
            return None
        neighbours = np.clip(_COUNTS - kinds[:, 1:], 0, len(_RING))
        codes = reference.output(system.updates[0], kinds[:, :1] + counted.scale * neighbours)
        if not np.array_equal(np.unique(codes), values):  # one is loaded but never computed
            return None
        return cls(system, values, counted, codes, kind_of_value.ravel(), prefix)

    def __init__(
        self,
        system: System,
        values: Codes,
        counted: Group,
        codes: Codes,
        kind_of_value: Codes,
        prefix: str,
    ) -> None:
        self.system, self._prefix = system, prefix
        next_kind = kind_of_value[np.searchsorted(values, codes)]
        order = _simplest_order(next_kind)
        encoding = Encoding(codes[order].ravel())
        self.encodings = {system.result: encoding}
        self._counted = Source.of(system, counted.feature, encoding)
        # Counts that lead to the same next kinds form a band. Any Life-like rule has at most four.
        by_band, band = np.unique(
            np.argsort(order)[next_kind[order]].T, axis=0, return_inverse=True
        )
        self._band, self._next_kind = band.ravel(), by_band.T
        self._stored = Source.word(system.result, encoding)
        kinds = (f"{n}: {_listed(values[kind_of_value == kind])}" for n, kind in enumerate(order))
        self.stored_words = _STORED_WORDS.format(
            plane=system.result,
            counted=_listed(values[counted.feature(values) == 1]),
            top=max(encoding.bits - 1, 4),
            kinds=textwrap.indent("\n".join(kinds), " " * 14),
        )

    def build(self, circuit: Circuit, window: Window) -> dict[str, Word]:
        adder = luts.full_adder(f"{self._prefix}_add3")
        column = Column("column", self._counted, (-1, 0, 1), adder)
        columns = [window.column(column, right) for right in (-1, 0, 1)]
        low, high = (
            luts.apply(
                circuit, adder, name, [c.bit(bit) for c in columns], f"the columns' {name}, added"
            )
            for bit, name in enumerate(("ones", "twos"))
        )
        kind = self._kind(circuit, window.at(self._stored))
        return {self.system.result: Word.join(kind, high, low)}

    def _kind(self, circuit: Circuit, stored: Word) -> Word:
        about = "sorts the stored counts into the bands that the template tells apart."
        sorter = luts.lut(f"{self._prefix}_band", about, self._band.tolist())
        band = luts.apply(
            circuit, sorter, "band", [stored.resized(4)], "which band the stored count is in"
        )
        kinds, bands = np.indices(self._next_kind.shape).reshape(2, -1)
        keys, note = (
            kinds << band.width | bands,
            "of the cell's present code",
        )
        return table(
            circuit, "kind", Word.join(stored >> 4, band), keys, self._next_kind.ravel(), note
        )


def _listed(codes: Codes) -> str:
    return textwrap.shorten(", ".join(map(str, codes)), 72, placeholder=" ...")


def _simplest_order(next_kind: Codes) -> list[int]:
    """Number the kinds so that the bits of the next kind depend on the fewest stored bits."""
    count, bits = len(next_kind), width_of(len(next_kind) - 1)

    def dependence(order: tuple[int, ...]) -> int:
        kinds = np.argsort(order)[next_kind[list(order)]].ravel()
        words = np.arange(len(kinds))
        flips = (
            np.where(words ^ 1 << n < len(kinds), words ^ 1 << n, words) for n in range(bits + 4)
        )
        return sum(
            int(np.bitwise_or.reduce(kinds ^ kinds[flipped])).bit_count() for flipped in flips
        )

    if count > _MOST_KINDS_TO_ORDER:
        return list(range(count))
    return list(min(permutations(range(count)), key=dependence))
