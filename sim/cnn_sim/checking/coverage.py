"""What a run exercised: neighbourhoods, values, edges and corners."""

from dataclasses import dataclass, field
from itertools import product
from typing import Any

import numpy as np

from cnn_hdl.interface.manifest import Manifest
from cnn_hdl.interface.program_manifest import ProgramManifest
from cnn_model.analysis.reach import reach
from cnn_model.arithmetic.system import Input, Position, State, System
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
    """Those that apply to a design: neighbourhoods, PLANE_values, edges, corners and calls."""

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
            f"{name.replace('_', ' ')} {_first_few(goal.missing)}"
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

    def __init__(self, system: System, manifest: Manifest) -> None:
        self._system, self.pictures = system, 0
        self.picture_values = {each: _loadable(each, system, manifest) for each in system.inputs}
        from_pictures = {
            plane: self.picture_values[start]
            for plane, start in system.planes
            if isinstance(start, Input)
        }
        reachable = reach(system).values
        possible = from_pictures | {plane: reachable[plane] for plane in system.updated}
        self.values = {
            plane: np.intersect1d(possible[plane], each.codes)
            for plane, each in manifest.encodings.items()
            if plane in possible
        }
        self._unseen = dict(self.values)
        # Neighbourhoods, edges and corners are those of the picture that is read most widely.
        self.plane = max(from_pictures, key=lambda plane: len(_positions_read(system, plane)))
        self.window = min(manifest.height, 3), min(manifest.width, 3)
        looks_around = _positions_read(system, self.plane) - {(0, 0)} or not system.updates
        count = 1 << self.window[0] * self.window[1] if looks_around and system.is_binary else 0
        self._neighbourhoods = np.zeros(count, bool)
        self._spans: dict[str, set[int]] = {at: set() for kind in _BORDERS.values() for at in kind}
        self._calls = manifest.calls if isinstance(manifest, ProgramManifest) else 0
        self._lively_calls: set[int] = set()
        self._has_run = False  # the stimulus is chosen for the inputs alone, with no call made

    def count_call(self, number: int, result: Codes, is_constant: bool) -> None:
        """One of a program's calls counts once it has made a picture that is not flat."""
        self._has_run = True
        if result.min() < result.max() or is_constant:
            self._lively_calls.add(number)

    def count_step(self, step: int, before: State, after: State) -> None:
        """The hardware went from `before`, at this step, to `after`."""
        system = self._system
        if step == 0:
            self.pictures += 1
            for plane, codes in before.items():
                self._count_values(plane, codes)
        for plane in system.updated:
            self._count_values(plane, after[plane])
        is_new_generation = self.plane in system.updated and step % system.steps_per_generation == 0
        if step == 0 or is_new_generation:
            self._count_picture(before[self.plane])

    def coverage(self) -> Coverage:
        goals = {}
        if total := len(self._neighbourhoods):
            goals["neighbourhoods"] = Goal(total, np.flatnonzero(~self._neighbourhoods).tolist())
        for plane, values in self.values.items():
            goals[f"{plane}_values"] = Goal(len(values), self._unseen[plane].tolist())
        for kind, places in _BORDERS.items():
            goals[kind] = Goal(len(places), [at for at in places if len(self._spans[at]) < 2])
        if self._calls and self._has_run:
            goals["calls"] = Goal(self._calls, sorted(set(range(self._calls)) - self._lively_calls))
        return Coverage(goals, self.pictures)

    def _count_values(self, plane: str, codes: Codes) -> None:
        if len(unseen := self._unseen.get(plane, np.empty(0, int))):
            present = np.zeros(2 * self._system.format.one + 1, bool)
            present[codes] = True  # negative codes count from the end
            self._unseen[plane] = unseen[~present[unseen]]

    def _count_picture(self, codes: Codes) -> None:
        for places in _BORDERS.values():
            for name, cells in places.items():
                self._spans[name] |= {int(codes[cells].min()), int(codes[cells].max())}
        if self._neighbourhoods.all() or (np.abs(codes) != self._system.format.one).any():
            return
        alive = (codes > 0).astype(np.uint16)
        rows, cols = np.subtract(codes.shape, self.window) + 1
        numbers = np.zeros((rows, cols), np.uint16)
        for bit, (row, col) in enumerate(product(*map(range, self.window))):
            numbers |= alive[row : row + rows, col : col + cols] << bit
        self._neighbourhoods[numbers] = True


def _loadable(picture: Input, system: System, manifest: Manifest) -> Codes:
    """Those of a picture's codes that the ports can carry and the design can hold."""
    codes = system.codes_of(picture)
    codes = codes[manifest.as_carried(codes) == codes]
    for plane, each in manifest.encodings.items():
        if system.start_of(plane) == picture:
            codes = np.intersect1d(codes, each.codes)
    return codes


def _positions_read(system: System, plane: str) -> set[Position]:
    return {term.read.position for term in system.terms if term.read.plane == plane}


def _first_few(items: list[Any]) -> str:
    listed = ", ".join(map(str, items[:_MOST_LISTED]))
    return (
        listed if len(items) <= _MOST_LISTED else f"{listed} and {len(items) - _MOST_LISTED:,} more"
    )
