"""Puts the boundary into a stage's window, wherever that reaches past the picture."""

from collections.abc import Iterable, Mapping
from functools import partial, reduce

from cnn_hdl.chain.layout import BEYOND, Layout
from cnn_hdl.chain.places import FixedPlaces, SettablePlaces
from cnn_hdl.logic.clocked import Clocked
from cnn_hdl.logic.names import compass
from cnn_hdl.logic.word import LOW, Word


class Edges:
    """Each `outside` is the word that stands beyond a constant boundary."""

    def __init__(
        self, clocked: Clocked, layout: Layout, places: FixedPlaces | SettablePlaces | None
    ) -> None:
        self._clocked, self._circuit, self._layout = clocked, clocked.circuit, layout
        self._places = places if layout.has_borders else None
        self._bounded: dict[tuple[str, int], Word] = {}
        self._flags: dict[tuple[Word, ...], Word] = {}
        self._later: dict[Word, Word] = {}

    def line(
        self, lines: Mapping[tuple[str, int], Word], plane: str, down: int, outside: Word
    ) -> Word:
        """A line, or the boundary in those rows where the line lies above or below the picture."""
        layout, name = self._layout, f"{plane}_{compass(down, 0)}_bounded"
        line = LOW.resized(layout.lanes) if plane == BEYOND else lines[plane, down]
        if self._places is None or not down:
            return line
        if (plane, down) not in self._bounded:
            rows = range(min(abs(down), layout.height))
            flags = [self._places.row_is(row if down < 0 else -1 - row) for row in rows]
            is_beyond = self._any(f"{compass(down, 0)}_is_beyond", flags)
            nearer = self.line(lines, plane, down + (1 if down < 0 else -1), outside)
            border = self._beyond(name, nearer, outside)
            self._bounded[plane, down] = self._choose(name, is_beyond, border, line)
        return self._bounded[plane, down]

    def across(self, name: str, incoming: Word, rights: Iterable[int], outside: Word) -> Word:
        """The centre beat's words and `radius` more on each side. Those that none reads are 0."""
        layout = self._layout
        bits, beats = incoming.width // layout.lanes, [incoming]
        for age in range(2 * layout.side_beats + 1 if layout.beats > 1 else 0):
            beats.append(self._clocked.register(f"{name}_age{age}", beats[-1].whole()))
        words = _Words(Word.join(*beats), bits, layout.side_beats * layout.lanes)
        read = {lane + right for lane in range(layout.lanes) for right in rights}
        at = self._in_a_row if layout.beats == 1 else self._in_a_beat
        row = [
            at(name, words, col, outside) if col in read else Word.constant(0, bits)
            for col in range(-layout.radius, layout.lanes + layout.radius)
        ]
        return self._circuit.named(f"{name}_window", Word.join(*reversed(row)).whole())

    def _in_a_row(self, name: str, words: "_Words", col: int, outside: Word) -> Word:
        """A beat is a whole row, so the edges are always in the same place."""
        width = self._layout.width
        if 0 <= col < width or self._layout.boundary == "wrap":
            return words[col % width]
        return self._beyond(f"{name}_edge", words[0 if col < 0 else width - 1], outside)

    def _in_a_beat(self, name: str, words: "_Words", col: int, outside: Word) -> Word:
        """A word that can lie past an edge is chosen a beat ahead, into a register of its own.

        Synthesis then makes a constant that register's reset, and keeping a word its enable.
        """
        layout, places = self._layout, self._places
        lanes, last = layout.lanes, layout.width - 1
        edges = (*range(-layout.radius, 0), *range(last + 1, last + 1 + layout.radius))
        beats = [(edge - col) // lanes for edge in edges if (edge - col) % lanes == 0]
        beats = [beat for beat in beats if 0 <= beat < layout.beats]
        if places is None or not beats:
            return words[col]
        name = f"{name}_{compass(0, col)}_bounded"
        register = self._circuit.vector(name, words.bits)
        fewest_beats = layout.smallest[0] // lanes if layout.resizable else layout.beats
        flags_by_nearest: dict[Word, list[Word]] = {}
        for beat in beats:
            is_left = beat * lanes + col < 0
            counted = beat if is_left else beat - layout.beats
            follows_another = counted not in (0, -fewest_beats)
            holds_nearest = follows_another and (is_left or (beat - 1) * lanes + col >= last)
            edge = (0 if is_left else last) - beat * lanes
            nearest = register if holds_nearest else words[edge + lanes]
            if isinstance(layout.boundary, int):  # a constant ignores it, so one choice serves
                nearest = register
            flags_by_nearest.setdefault(nearest, []).append(places.centre_beat_will_be(counted))
        word = words[col + lanes]
        for nearest, flags in flags_by_nearest.items():
            border = self._beyond(name, nearest, outside)
            is_beyond = self._a_beat_later(f"{compass(0, col)}_goes_beyond", flags)
            word = self._choose(f"{name}_next", is_beyond, border, word)
        return self._clocked.drive(register, word)

    def _beyond(self, name: str, nearest: Word, outside: Word) -> Word:
        """What stands beyond the edge, next to these words."""
        if self._layout.boundary == "zero-flux":
            return nearest
        border = Word.join(*[outside] * (nearest.width // outside.width))
        if not self._layout.boundary_is_settable:
            return border
        zero_flux = self._circuit.setting("zero_flux", 1, "the nearest pixel stands there instead")
        return self._choose(f"{name}_beyond", zero_flux, nearest, border)

    def _any(self, name: str, flags: Iterable[Word]) -> Word:
        if (key := tuple(flags)) not in self._flags:
            self._flags[key] = reduce(partial(self._circuit.or_, name), key)
        return self._flags[key]

    def _a_beat_later(self, name: str, flags: Iterable[Word]) -> Word:
        """Whether any was high. An enable is a long net, so it starts from a register."""
        if (flag := self._any(f"{name}_next", flags)) not in self._later:
            self._later[flag] = self._clocked.register(name, flag)
        return self._later[flag]

    def _choose(self, name: str, condition: Word, if_high: Word, if_low: Word) -> Word:
        chosen = self._circuit.select(name, condition, if_high.whole(), if_low.whole())
        return chosen.resized(if_low.width)


class _Words:
    """Neighbouring words of a row, by their place from the centre beat's first."""

    def __init__(self, beats: Word, bits: int, centre: int) -> None:
        self._beats, self.bits, self._centre = beats, bits, centre

    def __getitem__(self, col: int) -> Word:
        return self._beats.part(self._centre + col, self.bits)
