"""A rule as pattern files write it, with Golly's suffix for a bounded grid: `B3/S23:T64,48`."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from cnn_model.board import Board
from cnn_model.errors import InputError
from cnn_model.files.pattern import Pair, Pattern
from cnn_model.files.source import LINE_START, Source, blaming
from cnn_model.language.rule import Rule

LIFE = "B3/S23"
GRID_LETTERS = {"wrap": "T", "dead": "P"}

_BOUNDARIES = {letter: boundary for boundary, letter in GRID_LETTERS.items()}
_RULE_LINE = re.compile(LINE_START + r"#[Rr](?=[ \t0-9]|[BbSs][0-9/])[ \t]*(\S.*)")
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

    @classmethod
    def from_comment(cls, source: Source) -> "RuleField":
        """The `#R` line of Life 1.05 and macrocell. Without one, the rule is Life."""
        if not (line := _RULE_LINE.search(source.text)):
            return cls(LIFE)
        with blaming(f"{source.name}:{source.line_at(line.start())}"):
            return cls.parse(line[1].strip())

    def pattern(
        self, name: str, box: Pair, load: Callable[[], Board], origin: Pair | None
    ) -> Pattern:
        return Pattern(name, box, load, origin, self.board_size, self.rule, self.boundary)
