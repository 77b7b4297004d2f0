"""An engine for calls on packed pictures, with nothing to compile and next to nothing to set up.

A step is a truth table of the cells that it reads, which the plain formula fills in. Nothing is
proved about which entries occur: if a cell does turn grey, the engine gives up.
"""

from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import xxhash

from cnn_model.arithmetic import reference
from cnn_model.arithmetic.system import Input, Read, System
from cnn_model.programs.cells import Cells, FlatCells, Grid, PackedCells, Words
from cnn_model.programs.decisions import Diagram

# Past these, the kernel on integers is as fast.
_MOST_READS = 14
_MOST_NODES = 128


class NotBinary(Exception):
    """The call is one for another engine."""


class _Plane(NamedTuple):
    words: Words
    levels: tuple[int, int]  # the codes for which 0 and 1 stand
    beyond: int | str  # a bit, "wrap" or "zero-flux"


class _Step(NamedTuple):
    reads: list[Read]
    alive: Diagram
    grey: Diagram


class BitEngine:
    def __init__(self, system: System, given: Mapping[str, Cells]) -> None:
        """`given` has the system's inputs, which need not have been made binary."""
        if len(system.updates) > 1 or system.radius > 1:
            raise NotBinary
        self._system, self._grid = system, given["input"].grid
        self._planes = {name: self._start(name, start, given) for name, start in system.planes}
        self._inside = self._grid.filled(True).ravel()
        self._views: dict[str, dict[int, Words]] = {}  # by plane, then by columns to the right

    def step(self) -> None:
        system, size = self._system, len(self._inside)
        step = _step_of(system, tuple(plane.levels for plane in self._planes.values()))
        if step is None:
            raise NotBinary
        inputs = [self._read(read) for read in step.reads]
        if not step.grey.is_false and (step.grey.apply(inputs, size) & self._inside).any():
            raise NotBinary
        words = step.alive.apply(inputs, size)
        words &= self._inside
        words = words.reshape(self._grid.height, -1)
        self._planes[system.result] = self._binary(system.result, words)
        self._views.pop(system.result, None)

    def fingerprints(self, generations: int) -> Iterator[bytes]:
        """Of the start, and after each generation that it then runs."""
        yield self._fingerprint()
        for _ in range(generations):
            for _ in range(self._system.steps_per_generation):
                self.step()
            yield self._fingerprint()

    def result(self) -> Cells:
        """After a step or more."""
        return PackedCells(self._grid, self._planes[self._system.result].words)

    def _fingerprint(self) -> bytes:
        """Only the start can be grey, and then it has no words."""
        plane, one = self._planes[self._system.result], self._grid.one
        return xxhash.xxh3_128_digest(plane.words.data) if plane.levels == (-one, one) else b""

    def _start(self, name: str, start: Input | int, given: Mapping[str, Cells]) -> _Plane:
        cells = FlatCells(self._grid, start) if isinstance(start, int) else given[start.name]
        if (isinstance(start, Input) and start.binary) or cells.is_binary:
            return self._binary(name, cells.words)
        if cells.code is None:
            raise NotBinary
        # One grey everywhere, and the boundary, are two levels too.
        boundary = self._system.boundary
        levels = cells.code, cells.code if isinstance(boundary, str) else boundary
        return _Plane(self._grid.filled(False), levels, 1)

    def _binary(self, name: str, words: Words) -> _Plane:
        boundary, one = self._system.boundary, self._grid.one
        if isinstance(boundary, str):
            return _Plane(words, (-one, one), boundary)
        reads = (term.read for term in self._system.terms)
        if abs(boundary) != one and any(r.plane == name and not r.at_centre for r in reads):
            raise NotBinary
        return _Plane(words, (-one, one), int(boundary == one))

    def _read(self, read: Read) -> Words:
        plane = self._planes[read.plane]
        if read.at_centre:
            return plane.words.ravel()
        if read.plane not in self._views:
            self._views[read.plane] = {0: _bordered(plane, self._grid).ravel()}
        views, pitch = self._views[read.plane], plane.words.shape[1]
        if read.right not in views:
            views[read.right] = _shifted(views[0], read.right)
        return views[read.right][(1 + read.down) * pitch :][: plane.words.size]


@lru_cache(maxsize=256)
def _step_of(system: System, levels: tuple[tuple[int, int], ...]) -> _Step | None:
    """`levels` are those of each plane in turn."""
    (update,) = system.updates
    reads = sorted(update.reads)
    if len(reads) > _MOST_READS:
        return None
    of_plane = dict(zip((plane.name for plane in system.planes), levels, strict=True))
    axes = np.ix_(*(of_plane[read.plane] for read in reads))
    codes = dict(zip(reads, axes, strict=True))
    x = np.full((2,) * len(reads), update.bias, np.int64)
    for term in update.terms:
        argument = codes[term.read]
        x += term.contribution(
            codes[Read(term.taken_from)] - argument if term.taken_from else argument
        )
    y = reference.output(update, x)
    if update.where is not None:
        y = np.where(codes[Read(update.where)] > 0, y, codes[Read(update.plane)])
    alive, grey = Diagram(np.asarray(y > 0)), Diagram(np.asarray(abs(y) != system.format.one))
    return _Step(reads, alive, grey) if len(alive) + len(grey) <= _MOST_NODES else None


def _bordered(plane: _Plane, grid: Grid) -> Words:
    """With a row above and below, and a bit at either end of each row, for the boundary."""
    words = np.empty((grid.height + 2, plane.words.shape[1]), np.uint64)
    inner, width = words[1:-1], grid.width
    inner[:] = plane.words
    if isinstance(plane.beyond, str):
        wraps = plane.beyond == "wrap"
        for edge, source in ((0, width if wraps else 1), (width + 1, 1 if wraps else width)):
            inner[:, edge // 64] |= (inner[:, source // 64] >> source % 64 & 1) << edge % 64
        words[0], words[-1] = (inner[-1], inner[0]) if wraps else (inner[0], inner[-1])
    else:
        words[[0, -1]] = plane.beyond * np.iinfo(np.uint64).max
        for edge in (0, width + 1) if plane.beyond else ():
            inner[:, edge // 64] |= 1 << edge % 64
    return words


def _shifted(words: Words, right: int) -> Words:
    """Each cell's neighbour. What passes from one row to the next lands outside the picture."""
    shifted: Words
    if right > 0:
        shifted = words >> np.uint64(1)
        shifted[:-1] |= words[1:] << 63
    else:
        shifted = words << np.uint64(1)
        shifted[1:] |= words[:-1] >> 63
    return shifted
