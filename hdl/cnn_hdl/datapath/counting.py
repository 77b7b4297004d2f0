"""The datapath for templates such as Life's, where the neighbours only count.

The next y depends on nothing but the kind of the cell's own y and the count, so the cell stores
that pair in place of y. The manifest's table says which y each pair stands for, and no adder,
rounding or output function is left in the hardware.
"""

import numpy as np

from cnn_hdl.datapath.window import Source, Window, add_up
from cnn_hdl.encoding import NO_CODE, Encoding
from cnn_hdl.logic.circuit import Circuit
from cnn_hdl.logic.word import Word, width_of
from cnn_model import reference
from cnn_model.analysis.reach import Reach
from cnn_model.analysis.terms import Group, Terms
from cnn_model.quantised import Quantised

_MOST_KINDS = 16


class CountingDatapath:
    @classmethod
    def of(cls, q: Quantised, reach: Reach, terms: Terms) -> "CountingDatapath | None":
        around = [group for group in terms.groups if group.positions != ((0, 0),)]
        if (
            terms.reads("u")
            or len(around) != 1
            or any(g.feature.difference_of for g in terms.groups)
        ):
            return None
        counted = around[0]
        own = np.full(reach.y.shape, terms.offset)
        for group in terms.groups:
            if group is not counted:
                own += group.scale * group.feature(reach.y)
        bases, kinds = np.unique(own, return_inverse=True)
        if counted.feature.top != 1 or len(bases) > _MOST_KINDS:
            return None
        counts = np.arange(1 << width_of(counted.top))
        codes = reference.output(q, bases[:, None] + counted.scale * counts)
        codes[:, counted.top + 1 :] = NO_CODE
        codes[~np.isin(codes, reach.y)] = NO_CODE
        if not np.isin(reach.y, codes).all():  # a value that can be loaded but never computed
            return None
        return cls(q, reach, counted, Encoding.table(codes.ravel()), kinds)

    def __init__(
        self, q: Quantised, reach: Reach, counted: Group, encoding: Encoding, kinds: np.ndarray
    ) -> None:
        self.q, self.reach = q, reach
        self.encodings = {"y": encoding}
        self._positions = counted.positions
        self._counted = Source.of(q, counted.feature, encoding)
        words = encoding.words_for(reach.y)
        kind_of_word = kinds[np.searchsorted(reach.y, encoding.decode(words))]
        self._kind = Source(
            "kind", "which base value y gives the cell's own sum", "y", words, kind_of_word
        )

    def build(self, circuit: Circuit, window: Window) -> Word:
        """The stored word for the next y."""
        count = add_up(circuit, window, "count", self._counted, self._positions)
        return Word.join(window.at(self._kind), count.at_most(len(self._positions)))
