"""Where a stage's window is in the picture, as flags for the rows and beats near its edges.

Both classes count from an edge: 0 is the first row or beat, and -1 the last.
"""

from cnn_hdl.chain.layout import Layout
from cnn_hdl.logic.clocked import Clocked, Counter
from cnn_hdl.logic.countdown import Countdown
from cnn_hdl.logic.word import HIGH, LOW, Word


class FixedPlaces:
    """At `restart`, `first_row` and `first_beat` say where in the picture the centre line is."""

    def __init__(self, counting: Clocked, layout: Layout, centre_lag: int) -> None:
        circuit, self._centre_lag = counting.circuit, centre_lag
        circuit.section("The place in the picture of the beat that enters the centre row.")
        first_beat = circuit.input("first_beat", layout.beats - 1)
        self._beat = Counter(counting, "beat", layout.beats, start=first_beat)
        next_row = counting.when(circuit.and_("next_row", counting.enable, self._beat.last))
        first_row = circuit.input("first_row", layout.height - 1)
        self._row = Counter(next_row, "row", layout.height, start=first_row)

    def row_is(self, row: int) -> Word:
        """For the beat that enters the centre row."""
        return self._row.at(row)

    def centre_beat_will_be(self, beat: int) -> Word:
        """Two beats from now."""
        return self._beat.at(beat + self._centre_lag - 2)


class SettablePlaces:
    """`restart` is high until the picture's first beat comes in, so the counts start from 0.

    Every place near an edge comes a fixed time after the end of a line or of a picture. So each
    flag is one of those two, delayed.
    """

    def __init__(self, counting: Clocked, layout: Layout, centre_lag: int) -> None:
        circuit = self._circuit = counting.circuit
        self._counting, self._radius, self._centre_lag = counting, layout.radius, centre_lag
        circuit.section("The place in the picture of the beat that comes in.")
        self._bounded = circuit.not_("bounded", layout.wraps_in(circuit))
        self.beat = Countdown(counting, "beat", layout.line_beats_in(circuit))
        self._each_line = counting.when(circuit.and_("next_row", counting.enable, self.beat.last))
        rows = layout.rows_in(circuit) if layout.has_borders else None
        last_row = LOW if rows is None else Countdown(self._each_line, "row", rows).last
        first_row = self._each_line.drive(circuit.net("last_row_ago1", 1), last_row, HIGH)
        self._rows_ago = self._delays(self._each_line, "last_row", first_row, 2 * layout.radius, 1)
        most = centre_lag + layout.side_beats - 2
        self._beats_ago = self._delays(counting, "last_beat", self.beat.last, most, 0)
        self._flags: dict[Word, Word] = {}

    def row_is(self, row: int) -> Word:
        """For the beat that enters the centre row."""
        return self._unless_wrapped(self._rows_ago[row + self._radius + 1])

    def centre_beat_will_be(self, beat: int) -> Word:
        """Two beats from now."""
        return self._unless_wrapped(self._beats_ago[beat + self._centre_lag - 1])

    def output_restart(self, step_latency: int) -> Word:
        """High until the picture's first beat is at the stage's output."""
        circuit, counting = self._circuit, self._counting
        circuit.section("The next stage restarts until the picture has come through this one.")
        first_line = self._rows_ago[self._radius + 1]
        arrives = counting.delay("arriving", first_line, self._centre_lag + step_latency - 1)
        filled = counting.sticky("filled", circuit.and_("fills", counting.enable, arrives))
        return circuit.not_("not_filled", filled)

    def _delays(
        self, clocked: Clocked, name: str, flag: Word, most: int, age: int
    ) -> dict[int, Word]:
        """By their age. The flag itself has `age`."""
        flags = {age: flag}
        for older in range(age + 1, most + 1):
            flags[older] = clocked.register(f"{name}_ago{older}", flags[older - 1])
        return flags

    def _unless_wrapped(self, flag: Word) -> Word:
        if flag not in self._flags:
            self._flags[flag] = self._circuit.and_(f"{flag}_bounded", flag, self._bounded)
        return self._flags[flag]
