"""The loops round a kernel's arithmetic. A sweep takes some lines a step on, into a second buffer.

A plain sweep computes every cell. A watchful one divides a line into at most 64 segments, and keeps
a bit for each that says whether it changed. It computes only those that changed in the last sweep
and their neighbours: the rest are the same in both buffers, and must stay so.
"""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from functools import lru_cache, reduce
from operator import or_
from typing import Protocol

from cnn_model.running.kernels.code import Code
from cnn_model.running.kernels.compiler import Compiled
from cnn_model.running.kernels.layout import SIZES, Place
from cnn_model.running.kernels.values import Value

TALLIES = 3  # for each sweep: the population, and two halves of a fingerprint

BUFFERS = ("old", "new", "old_changes", "new_changes")
_RANGE = ("first", "stop", "shrink", "sweeps", "tallies", "fingerprints")
_SEGMENTS = ("segment_shift", "every_segment", "end_segments")
# Odd, and with no pattern: the fractions of the square roots of 3, 5 and 7.
_SCRAMBLERS = (0xBB67AE8584CAA73B, 0x3C6EF372FE94F82B, 0xA54FF53A5F1D36F1)


class Kernel(Hashable, Protocol):
    """The arithmetic of one sweep, on a stack of `planes` whose elements are `bits` wide."""

    bits: int
    planes: int
    result: int  # the plane that is counted
    margin: int  # how far it reads, across lines and along them
    boundary: int | str  # an element, "wrap" or "zero-flux"
    parameters: tuple[str, ...]  # of its own

    def along(self, old: Value, first: Place) -> Callable[[Place], list[Value]]:
        """Start on a line. The result gives each plane's new vector, for each place in turn."""

    def population(self, vector: Value) -> Value:
        """A number of 64 bits, or a vector of them to add up. Zeros count for nothing."""


@lru_cache(maxsize=128)
def compiled_sweeps(kernel: Kernel, lanes: int, watchful: bool) -> Compiled:
    """It takes `sweeps` over the lines from `first` to `stop`, less `shrink` more at each end.

    Those past the last line start again from line 0.

    A plain sweep adds the population of those lines to its row of `tallies`. A watchful one adds
    the change in that, and with `fingerprints` the change in the fingerprint.
    """
    return Compiled((_WatchfulSweeps if watchful else _PlainSweeps)(kernel, lanes).write())


class _PlainSweeps:
    def __init__(self, kernel: Kernel, lanes: int) -> None:
        self._kernel, self._lanes = kernel, lanes
        self._code = Code((*BUFFERS, *_RANGE, *_SEGMENTS, *SIZES, *kernel.parameters))

    def write(self) -> Code:
        code, kernel = self._code, self._kernel
        with code.loop(0, code["sweeps"]) as sweep:
            self._start_sweep(sweep)
            left_out = code["shrink"] * sweep
            first, stop = code["first"] + left_out, code["stop"] - left_out
            with code.loop(first, stop) as line:
                self._step_line((line < code["lines"]).choose(line, line - code["lines"]))
            if isinstance(kernel.boundary, str):
                self._repeat_lines(first, stop)
            for number, tally in enumerate(self._tallies):
                at = sweep * TALLIES + number
                so_far = code.load(code["tallies"], at)
                code.store(code["tallies"], at, so_far + tally.value.total())
        return code

    def _start_sweep(self, sweep: Value) -> None:
        code, kernel = self._code, self._kernel
        self._old, self._new = self._in_turn(sweep, "old", "new")
        nobody = kernel.population(code.constant(0, kernel.bits, self._lanes))
        self._tallies = [code.variable(nobody)]

    def _in_turn(self, sweep: Value, one: str, other: str) -> tuple[Value, Value]:
        code, odd = self._code, sweep.to(1)
        return odd.choose(code[other], code[one]), odd.choose(code[one], code[other])

    def _step_line(self, line: Value) -> None:
        code, kernel = self._code, self._kernel
        with self._stepping(line, code.constant(0), code["length"]) as (_, new):
            self._tallies[0].value += kernel.population(new[kernel.result])
        self._mend_ends(line)

    @contextmanager
    def _stepping(
        self, line: Value, first: Value, stop: Value
    ) -> Iterator[tuple[Place, list[Value]]]:
        """A loop that steps part of a line, and gives each place with its new vectors."""
        step = self._kernel.along(self._old, Place(self._code, self._lanes, line, first))
        with self._code.loop(first, stop, self._lanes) as start:
            place = Place(self._code, self._lanes, line, start)
            new = self._trimmed(step(place), place)
            for plane, vector in enumerate(new):
                place.store(self._new, plane, vector)
            yield place, new

    def _trimmed(self, vectors: list[Value], place: Place) -> list[Value]:
        """With zeros beyond the line's end."""
        length = self._code["length"]

        def trim() -> list[Value]:
            inside = vectors[0].like(list(range(self._lanes))) < length - place.start
            return [inside.choose(vector, 0) for vector in vectors]

        return self._code.amended(vectors, place.start > length - self._lanes, trim)

    def _mend_ends(self, line: Value) -> None:
        code, kernel = self._code, self._kernel
        for plane in range(kernel.planes):
            start = Place(code, self._lanes, line, code.constant(0)).line_index(plane)
            for beyond in self._margins(code["length"]):
                if isinstance(kernel.boundary, str):
                    source = start + self._source(beyond, code["length"])
                    element = code.load(self._new, source, kernel.bits)
                else:
                    element = code.constant(kernel.boundary, kernel.bits)
                code.store(self._new, start + beyond, element)

    def _repeat_lines(self, first: Value, stop: Value) -> None:
        """Renew the lines in the margin that repeat any of these."""
        code, kernel, pitch = self._code, self._kernel, self._code["pitch"]
        for beyond in self._margins(code["lines"]):
            source = self._source(beyond, code["lines"])
            stepped = (source >= first) & (source < stop) | (source + code["lines"] < stop)
            with code.when(stepped), code.loop(0, kernel.planes) as plane:
                top = plane * code["plane_size"] + pitch * kernel.margin
                with code.loop(top, top + pitch, self._lanes) as at:
                    vector = code.load(self._new, at + source * pitch, kernel.bits, self._lanes)
                    code.store(self._new, at + beyond * pitch, vector)

    def _margins(self, size: Value) -> list[Value]:
        depths = range(self._kernel.margin)
        return [each for n in depths for each in (size.like(-1 - n), size + n)]

    def _source(self, place: Value, size: Value) -> Value:
        """The line or element that a place repeats, if it is beyond the edge."""
        if self._kernel.boundary != "wrap":
            return place.at_least(0).at_most(size - 1)
        outside, margin = (place < 0) | (place >= size), self._kernel.margin
        return self._code.amended(
            [place], outside, lambda: [(place + size * margin).remainder(size)]
        )[0]


class _WatchfulSweeps(_PlainSweeps):
    def _start_sweep(self, sweep: Value) -> None:
        super()._start_sweep(sweep)
        self._old_changes, self._new_changes = self._in_turn(sweep, "old_changes", "new_changes")
        nothing = self._code.constant(0, self._kernel.bits, self._lanes).words()
        self._tallies += [self._code.variable(nothing) for _ in range(TALLIES - 1)]

    def _step_line(self, line: Value) -> None:
        code, shift = self._code, self._code["segment_shift"]
        due, changed = code.variable(self._due(line)), code.variable(code.constant(0))
        with code.when(due.value.differs_from(0)):
            with code.as_long_as(lambda: due.value.differs_from(0)):
                below = ~due.value & due.value - 1  # the bits under the lowest that is set
                run = due.value & ~(due.value + below + 1)  # and that one's unbroken run
                due.value ^= run
                first, stop = below.ones() << shift, (below | run).ones() << shift
                with self._stepping(line, first, stop.at_most(code["length"])) as (place, new):
                    segment = shift.like(1) << (place.start >> shift)
                    changed.value |= self._tally_change(place, new).choose(segment, 0)
            self._mend_ends(line)
        code.store(self._new_changes, line, changed.value)

    def _due(self, line: Value) -> Value:
        """A bit for each of the line's segments that can change."""
        code, margin = self._code, self._kernel.margin
        lines = (self._source(line + n, code["lines"]) for n in range(-margin, margin + 1))
        due = reduce(or_, (code.load(self._old_changes, each) for each in lines))
        if margin and self._kernel.boundary == "wrap":
            due |= (due & code["end_segments"]).differs_from(0).choose(code["end_segments"], 0)
        if margin:
            due |= due << 1 | due.shifted_down(1)
        return due & code["every_segment"]

    def _tally_change(self, place: Place, new: list[Value]) -> Value:
        """Tell whether there is any."""
        kernel, (population, *fingerprint) = self._kernel, self._tallies
        planes = range(kernel.planes)
        old = self._trimmed([place.load(self._old, kernel.bits, n) for n in planes], place)
        differs = reduce(or_, (new[n].differs_from(old[n]) for n in planes)).flags().differs_from(0)
        with self._code.when(differs):
            population.value += kernel.population(new[kernel.result])
            population.value -= kernel.population(old[kernel.result])
        with self._code.when(differs & self._code["fingerprints"]):
            for plane in planes:
                index = place.line_index(plane) + place.start
                after, before = _scrambled(new[plane], index), _scrambled(old[plane], index)
                fingerprint[0].value += after - before
                fingerprint[1].value += (after - before) * (after + before)
        return differs


def _scrambled(vector: Value, index: Value) -> Value:
    """Each word, mixed with its place. A fingerprint is the sum of these, and of their squares."""
    words, (for_place, *for_word) = vector.words(), _SCRAMBLERS
    words ^= words.like(list(range(words.lanes or 1))) * for_place + index * for_place
    for scrambler in for_word:
        words = (words ^ words.shifted_down(32)) * scrambler
    return words ^ words.shifted_down(29)
