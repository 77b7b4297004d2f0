"""Closes the gaps in a torus whose lanes do not divide its width.

A line is read as copies of the row, end to end: the row itself, and its halo on each side. Each
copy ends in spare lanes, so the halo is moved in over those, and the row stays where it is.
"""

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from cnn_hdl.chain.layout import Layout
from cnn_hdl.logic.circuit import Circuit
from cnn_hdl.logic.clocked import Clocked, Counter
from cnn_hdl.logic.word import Word


class _Move(NamedTuple):
    """In these beats of a line, these lanes take the pixels from `distance` further right."""

    lanes: range
    beats: range
    distance: int


class Seam:
    """A beat comes in each clock, a line's first just after `restart`, and is `latency` late."""

    def __init__(self, layout: Layout, name: str) -> None:
        self._layout, self._moves = layout, list(_moves(layout))
        self._ahead = max((move.lanes[-1] + move.distance) // layout.lanes for move in self._moves)
        self._behind = -min((move.lanes[0] + move.distance) // layout.lanes for move in self._moves)
        self.latency = self._ahead + 1
        self._circuit = circuit = Circuit()
        circuit.input("clk")
        circuit.section("The place in its line of the beat that is being put together.")
        counting = Clocked(circuit, reset=circuit.input("restart"))
        first = Word.constant(-self._ahead % layout.line_beats)
        beat = Counter(counting, "beat", layout.line_beats, start=first)
        spans = dict.fromkeys(move.beats for move in self._moves)
        self._is_in = {beats: self._within(beat, beats) for beats in spans}
        for plane in layout.stored_planes:
            self._close_up(plane)
        about = f"moves a torus's halo over the {layout.spare_lanes} spare lane(s) at a row's end."
        self.module = circuit.finish(name, f"{name}: {about}")

    def _within(self, beat: Counter, beats: range) -> Word:
        if len(beats) == 1:
            return beat.at(beats[0])
        circuit, name = self._circuit, f"beat_is_{beats[0]}_to_{beats[-1]}"
        begun = circuit.at_least(f"{name}_begun", beat.value, beats.start)
        over = circuit.at_least(f"{name}_over", beat.value, beats.stop)
        return circuit.and_(name, begun, circuit.not_(f"{name}_not_over", over))

    def _close_up(self, plane: str) -> None:
        circuit, lanes, bits = self._circuit, self._layout.lanes, self._layout.planes[plane]
        circuit.section(f"The latest beats of {plane}, and the pixels that are taken from them.")
        recent = [circuit.vector(f"{plane}_in", lanes * bits, port="input")]
        for age in range(1, self._ahead + self._behind + 1):
            recent.append(Clocked(circuit).register(f"{plane}_age{age}", recent[-1]))
        seen, beat = Word.join(*recent), recent[self._ahead]

        def pixels(word: Word, first: int, count: int) -> Word:
            return (word >> first * bits).resized(count * bits).whole()

        for move in self._moves:
            first, count = move.lanes.start, len(move.lanes)
            moved = pixels(seen, self._behind * lanes + first + move.distance, count)
            is_due, unmoved = self._is_in[move.beats], pixels(beat, first, count)
            chosen = circuit.select(f"{plane}_from_lane{first}", is_due, moved, unmoved)
            below, above = beat.bits[: first * bits], beat.bits[move.lanes.stop * bits :]
            beat = Word.from_fields([*below, *chosen.fields, *above], beat.top)
        Clocked(circuit).drive(circuit.vector(f"{plane}_out", lanes * bits, port="output"), beat)


def _moves(layout: Layout) -> Iterator[_Move]:
    """Only pixels that can reach the picture in one pass are moved."""
    width, lanes, reach = layout.width, layout.lanes, layout.reach
    start = layout.halo[1] * lanes  # the row's own place in the line
    copies = -(-reach // width)
    for copy in (*range(-copies, 0), *range(1, copies + 1)):
        left = start + max(copy * width, -reach)
        right = start + min((copy + 1) * width, width + reach)
        spans = (range(-((n - left) // lanes), -((n - right) // lanes)) for n in range(lanes))
        first = 0
        for beats, alike in groupby(spans):
            count = len(list(alike))
            if beats:
                yield _Move(range(first, first + count), beats, copy * layout.spare_lanes)
            first += count
