"""Any function of one word, in the cheapest of three forms: wiring, segments or a table."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from cnn_hdl.logic.arithmetic import weighted_sum
from cnn_hdl.logic.circuit import Circuit
from cnn_hdl.logic.module import Table
from cnn_hdl.logic.word import ONE_BIT, ZERO_BIT, Field, Word
from cnn_model.fixed import Codes

_SMALL_TABLE = 64
_LARGEST_TABLE = 4096
_MOST_SEGMENTS = 12


@dataclass(frozen=True)
class Segment:
    """(slope * (key - start) + intercept) >> shift, from the key `start` on."""

    start: int
    slope: int
    intercept: int
    shift: int
    top: int


def lookup(
    circuit: Circuit, name: str, index: Word, keys: Codes, values: Codes, note: str = ""
) -> Word:
    """values[i] where the index is keys[i]. Keys increase, and other indices never occur."""
    keys, values = np.asarray(keys, np.int64), np.asarray(values, np.int64)
    if index.value is not None:
        return Word.constant(int(values[np.searchsorted(keys, index.value)]))
    top = int(values.max())
    if (wired := _wiring(index, keys, values)) is not None:
        return wired.at_most(top)
    if top == 1 and (match := _match(circuit, name, index, keys, values, note)) is not None:
        return match
    runs = 1 + np.count_nonzero(np.diff(values))
    segments = _segments(keys, values) if index.top >= _SMALL_TABLE or runs == 2 else []
    if not segments or (len(segments) > _MOST_SEGMENTS and index.top < _LARGEST_TABLE):
        return table(circuit, name, index, keys, values, note)
    result = _line(circuit, f"{name}_line", index, segments[0])
    for segment in segments[1:]:
        reached = circuit.at_least(f"{name}_from_{segment.start}", index, segment.start)
        line = _line(circuit, f"{name}_line", index, segment)
        if segment is segments[-1]:
            result = circuit.select(name, reached, line, result, note)
        else:
            result = circuit.select(f"{name}_so_far", reached, line, result)
    return result.at_most(top)


def table(
    circuit: Circuit, name: str, index: Word, keys: Codes, values: Codes, note: str = ""
) -> Word:
    """A `case` statement. An index between two keys takes the value of the one below."""
    index = circuit.named(f"{name}_index", index)
    below = np.searchsorted(keys, np.arange(1 << index.width), side="right") - 1
    entries = tuple(values[np.maximum(below, 0)].tolist())
    out = circuit.net(name, max(entries), note)
    circuit.add_part(Table(pins={"out": out, "index": index}, outputs=("out",), entries=entries))
    return out


def _wiring(index: Word, keys: Codes, values: Codes) -> Word | None:
    """The values as a word of the index's own bits and constants, if they are one."""

    def choices() -> Iterator[tuple[Field, Codes | int]]:
        yield from ((ZERO_BIT, 0), (ONE_BIT, 1))
        for place, bit in enumerate(index.bits):
            yield bit, keys >> place & 1

    bits = []
    for place in range(max(int(values.max()).bit_length(), 1)):
        wanted = values >> place & 1
        found = next((bit for bit, column in choices() if np.all(column == wanted)), None)
        if found is None:
            return None
        bits.append(found)
    return Word.from_fields(bits, int(values.max()))


def _match(
    circuit: Circuit, name: str, index: Word, keys: Codes, values: Codes, note: str
) -> Word | None:
    """One comparison, if the value is 1 just where some bits of the index have one pattern."""
    ones = keys[values == 1]
    fixed = ~int(np.bitwise_or.reduce(ones ^ ones[0]))
    if np.count_nonzero((keys ^ ones[0]) & fixed == 0) != len(ones):
        return None
    places = [place for place in reversed(range(index.width)) if fixed >> place & 1]
    pattern = Word.join(*(Word.constant(int(ones[0])).bit(place) for place in places))
    return circuit.equals(name, Word.join(*map(index.bit, places)), pattern.value or 0, note)


def _line(circuit: Circuit, name: str, index: Word, segment: Segment) -> Word:
    if segment.slope == 0:
        return Word.constant(segment.top)
    constant = segment.intercept - segment.slope * segment.start
    top = ((segment.top + 1) << segment.shift) - 1
    return weighted_sum(circuit, name, [(index, segment.slope)], constant, top=top) >> segment.shift


def _segments(keys: Codes, values: Codes) -> list[Segment]:
    """Cover the table from the left, each time with the longest exact line."""
    ends = np.append(np.flatnonzero(np.diff(values)) + 1, len(keys))  # of runs of one value
    corners = np.union1d(ends - 1, ends)

    def fit(start: int, stop: int) -> Segment | None:
        """A line that meets both ends of a run meets all of it, and runs can be long."""
        low, high = np.searchsorted(corners, [start + 1, stop - 1])
        at = np.concatenate([[start], corners[low:high], [stop - 1]])
        return _fit(keys[at], values[at])

    whole = fit(0, len(keys))
    if whole and whole.shift == 0:
        return [whole]
    segments, start = [], 0
    while start < len(keys):
        end = int(ends[np.searchsorted(ends, start, side="right")])
        value = int(values[start])
        best = Segment(int(keys[start]), 0, value, 0, value)
        # A long flat run is cheaper as a constant than as the start of a slope.
        reach = 0 if len(ends) <= _MOST_SEGMENTS or end - start > len(keys) // 8 else 1
        growing = True
        while reach:
            stop = end + reach
            line = fit(start, stop) if stop <= len(keys) else None
            if line:
                best, end = line, stop
            growing = growing and line is not None
            reach = reach * 2 if growing else reach // 2
        segments.append(best)
        start = end
    return segments


def _fit(keys: Codes, values: Codes) -> Segment | None:
    """The line with the fewest fraction bits that gives every value exactly."""
    x, y = keys - keys[0], values - values[0]
    span, rise = max(int(x[-1]), 1), int(y[-1])
    finest = min(2 * span.bit_length(), 60 - int(np.abs(y).max()).bit_length())

    def attempt(shift: int) -> Segment | None:
        low, high = ((rise - 1) << shift) // span, ((rise + 1) << shift) // span + 1
        while low <= high:
            slope = (low + high) // 2
            error = (y << shift) - slope * x
            if np.ptp(error) < 1 << shift:
                intercept = int(error.max()) + (int(values[0]) << shift)
                return Segment(int(keys[0]), slope, intercept, shift, int(values.max()))
            too_flat = error.argmax() > error.argmin()
            low, high = (slope + 1, high) if too_flat else (low, slope - 1)
        return None

    if attempt(finest) is None:
        return None
    return next(line for shift in range(finest + 1) if (line := attempt(shift)))
