"""A rule as pattern files write it, with Golly's suffix for a bounded grid: `B3/S23:T64,48`."""

import re
from dataclasses import dataclass

from cnn_model.errors import InputError
from cnn_model.files.pattern import Pair
from cnn_model.rule import Rule

LIFE = "B3/S23"
GRID_LETTERS = {"wrap": "T", "dead": "P"}

_BOUNDARIES = {letter: boundary for boundary, letter in GRID_LETTERS.items()}
_GRID = re.compile(r"([TP])([0-9]{0,18})(?:,([0-9]{1,18}))?")
_OTHER_GRIDS = {
    r"T.*[-+]": "a shifted torus",
    r"K": "a Klein bottle",
    r"C": "a cross-surface",
    r"S": "a sphere",
}


@dataclass(frozen=True)
class RuleField:
    rule: str
    is_history: bool = False  # LifeHistory, which has more states than two
    boundary: str | None = None
    board_size: Pair | None = None

    @classmethod
    def parse(cls, text: str) -> "RuleField":
        name, _, suffix = text.partition(":")
        rule = str(Rule.parse(name))
        is_history = name.strip().lower() == "lifehistory"
        suffix = "".join(suffix.upper().split())
        if not suffix:
            return cls(rule, is_history)
        grid = _GRID.fullmatch(suffix)
        if not grid:
            kinds = (kind for start, kind in _OTHER_GRIDS.items() if re.match(start, suffix))
            raise InputError(
                f"the grid {suffix[:40]!r} is {next(kinds, 'of no known kind')}; "
                "use :TW,H for a plain torus or :PW,H for a dead border"
            )
        width = int(grid[2] or 0)
        return cls(rule, is_history, _BOUNDARIES[grid[1]], (width, int(grid[3] or width)))
