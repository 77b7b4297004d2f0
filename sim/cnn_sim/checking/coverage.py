"""What a run exercised: neighbourhoods, values, edges and corners."""

from dataclasses import dataclass, field
from itertools import product
from typing import Any

import numpy as np

from cnn_hdl.chain.converters import format_in
from cnn_hdl.interface.manifest import encodings_of
from cnn_model.analysis.reach import reach, taps_by_position
from cnn_model.arithmetic.quantised import Quantised
from cnn_model.fixed import Codes

_MOST_LISTED = 8
_FIRST, _LAST, _ALL = slice(2), slice(-2, None), slice(None)
# Two cells deep, which is what a 3x3 template sees from the border.
_BORDERS = {
    "edges": {
        "top": (_FIRST, _ALL),
        "bottom": (_LAST, _ALL),
        "left": (_ALL, _FIRST),
        "right": (_ALL, _LAST),
    },
    "corners": {
        "top left": (_FIRST, _FIRST),
        "top right": (_FIRST, _LAST),
        "bottom left": (_LAST, _FIRST),
        "bottom right": (_LAST, _LAST),
    },
}


@dataclass(frozen=True)
class Goal:
    """`missing` holds codes, names of places, or neighbourhoods as numbers, first cell lowest."""

    total: int
    missing: list[Any] = field(repr=False)

    @property
    def seen(self) -> int:
        return self.total - len(self.missing)


@dataclass(frozen=True)
class Coverage:
    """Those of neighbourhoods, y_values, u_values, edges and corners that apply to a design."""

    goals: dict[str, Goal] = field(default_factory=dict)
    pictures: int = 0

    @property
    def closed(self) -> bool:
        return bool(self.goals) and not any(goal.missing for goal in self.goals.values())

    def to_json(self) -> dict[str, Any]:
        goals = {
            name: {"seen": goal.seen, "total": goal.total, "missing": goal.missing}
            for name, goal in self.goals.items()
        }
        return {"closed": self.closed, "pictures": self.pictures, **goals}

    def gaps(self) -> str:
        """The start of each list of what is missing."""
        return "; ".join(
            f"{name.replace('_', ' ')} {', '.join(map(str, goal.missing[:_MOST_LISTED]))}"
            + f" and {len(goal.missing) - _MOST_LISTED:,} more" * (len(goal.missing) > _MOST_LISTED)
            for name, goal in self.goals.items()
            if goal.missing
        )

    def __str__(self) -> str:
        return ", ".join(
            f"{goal.seen:,}/{goal.total:,} {name.replace('_', ' ')}"
            for name, goal in self.goals.items()
        )


class Tally:
    """Counts the steps that are shown to it. A goal that is closed costs nothing more."""

    def __init__(self, q: Quantised, manifest: dict[str, Any]) -> None:
        self._q, self.pictures = q, 0
        reachable = reach(q)
        self.picture_values = _loadable(reachable.u, q, manifest)
        self.values = {
            plane: np.intersect1d(reachable.y if plane == "y" else self.picture_values, each.codes)
            for plane, each in encodings_of(manifest).items()
        }
        self._unseen = dict(self.values)
        settable = ("y", "u") if isinstance(q.initial, str) else ("u",)
        self.plane = max(settable, key=lambda plane: len(taps_by_position(q, plane)))
        self.window = min(manifest["height"], 3), min(manifest["width"], 3)
        looks_around = any(tap.plane == self.plane and not tap.at_centre for tap in q.taps)
        wanted = looks_around and q.template.input == "binary"
        self._neighbourhoods = np.zeros(wanted << self.window[0] * self.window[1], bool)
        self._spans: dict[str, set[int]] = {at: set() for kind in _BORDERS.values() for at in kind}

    def count_step(self, step: int, y: Codes, u: Codes, result: Codes) -> None:
        """The hardware went from y, at this step, to `result`."""
        if step == 0:
            self.pictures += 1
            self._count_values("y", y)
            self._count_values("u", u)
        self._count_values("y", result)
        if self.plane == "u" and step == 0:
            self._count_picture(u)
        elif self.plane == "y" and step % self._q.template.steps_per_generation == 0:
            self._count_picture(y)

    def coverage(self) -> Coverage:
        goals = {}
        if total := len(self._neighbourhoods):
            goals["neighbourhoods"] = Goal(total, np.flatnonzero(~self._neighbourhoods).tolist())
        for plane, values in self.values.items():
            goals[f"{plane}_values"] = Goal(len(values), self._unseen[plane].tolist())
        for kind, places in _BORDERS.items():
            goals[kind] = Goal(len(places), [at for at in places if len(self._spans[at]) < 2])
        return Coverage(goals, self.pictures)

    def _count_values(self, plane: str, codes: Codes) -> None:
        if len(unseen := self._unseen.get(plane, np.empty(0, int))):
            present = np.zeros(2 * self._q.format.one + 1, bool)
            present[codes] = True  # negative codes count from the end
            self._unseen[plane] = unseen[~present[unseen]]

    def _count_picture(self, codes: Codes) -> None:
        for places in _BORDERS.values():
            for name, cells in places.items():
                self._spans[name] |= {int(codes[cells].min()), int(codes[cells].max())}
        if self._neighbourhoods.all() or (np.abs(codes) != self._q.format.one).any():
            return
        alive = (codes > 0).astype(np.uint16)
        rows, cols = np.subtract(codes.shape, self.window) + 1
        numbers = np.zeros((rows, cols), np.uint16)
        for bit, (row, col) in enumerate(product(*map(range, self.window))):
            numbers |= alive[row : row + rows, col : col + cols] << bit
        self._neighbourhoods[numbers] = True


def _loadable(codes: Codes, q: Quantised, manifest: dict[str, Any]) -> Codes:
    """Those of a picture's codes that the ports can carry and the design can hold."""
    if "video" in manifest:
        port = format_in(manifest)
        codes = codes[port.from_port(port.to_port(codes)) == codes]
    for plane, each in encodings_of(manifest).items():
        if plane == "u" or isinstance(q.initial, str):
            codes = np.intersect1d(codes, each.codes)
    return codes
