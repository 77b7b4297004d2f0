"""Any Life-like rule as a two-step template of the same form as Life's."""

from fractions import Fraction
from itertools import groupby

from cnn_model.language.functions import Piece, Pieces
from cnn_model.language.rule import Rule
from cnn_model.language.template import Template

_ONE = Fraction(1)
_PER_NEIGHBOUR = Fraction("0.1")
_BASE_DEAD, _BASE_ALIVE = Fraction("-0.5"), Fraction("-0.45")
_MARGIN = Fraction("0.025")  # half the gap between two encoded values


def template_for(rule: Rule) -> Template:
    """The first step encodes a cell and its count. Windows on those values decide the second."""
    lives = {
        base + count * _PER_NEIGHBOUR: count in counts
        for base, counts in ((_BASE_DEAD, rule.birth), (_BASE_ALIVE, rule.survival))
        for count in range(9)
    }
    runs = [list(run) for alive, run in groupby(sorted(lives), lives.get) if alive]
    windows = [Piece(run[0] - _MARGIN, run[-1] + _MARGIN, _ONE) for run in runs]
    bases = [Piece(_ONE, _ONE, _BASE_ALIVE), Piece(-_ONE, -_ONE, _BASE_DEAD)]
    ring = (("a",),) * 3
    return Template(
        name=str(rule).replace("/", "").lower(),
        description=f"The Life-like rule {rule}, in two steps.",
        rule=str(rule),
        input="binary",
        steps_per_generation=2,
        A=(ring, (("a",), ("b",), ("a",)), ring),
        functions={
            "a": Pieces((Piece(_ONE, _ONE, _PER_NEIGHBOUR),)),
            "b": Pieces((*bases, *windows), Fraction(-2)),
        },
    )
