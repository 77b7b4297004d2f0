"""One stage: line buffers, a window with the boundary filled in, and the step."""

from itertools import product

from cnn_hdl.chain.delay import delay_line, settable_delay_line
from cnn_hdl.chain.layout import BEYOND, Layout
from cnn_hdl.chain.places import FixedPlaces, SettablePlaces
from cnn_hdl.chain.step import Step
from cnn_hdl.logic.circuit import Circuit
from cnn_hdl.logic.clocked import Clocked
from cnn_hdl.logic.names import compass
from cnn_hdl.logic.word import HIGH, LOW, Word


class Stage:
    """Everything moves one beat at each `advance`, and the result is `latency` behind."""

    def __init__(self, step: Step, layout: Layout, name: str) -> None:
        self._step, self._layout, self._name = step, layout, name
        self._circuit = circuit = Circuit()
        circuit.input("clk")
        restart = circuit.input("restart")
        advance = circuit.input("advance") if layout.gaps else HIGH
        self._clocked = Clocked(circuit, advance)
        self._counting = self._clocked.cleared_by(restart)
        centre_lag = 1 + layout.side_beats if layout.beats > 1 else 0
        self.latency = layout.lag_of(layout.radius, centre_lag + step.latency)
        self._places: FixedPlaces | SettablePlaces | None = None
        if layout.resizable:
            self._places = SettablePlaces(self._counting, layout, centre_lag)
            circuit.output("restart_out", self._places.output_restart(step.latency))
        elif layout.has_borders:
            self._places = FixedPlaces(self._counting, layout, centre_lag)
        circuit.section("The line buffers.")
        lines = self._lines()
        circuit.pass_settings_to(step.module)
        circuit.section(
            "Each row of the window, with the boundary put in beyond the picture's edges."
        )
        pins, pitches = {}, {}
        for (plane, down), port in step.rows.items():
            pins[str(port)] = self._across(plane, down, self._within_picture(lines, plane, down))
            pitches[str(port)] = step.lanes * layout.bits(plane)
        circuit.section("The arithmetic.")
        for plane, bits in layout.planes.items():
            circuit.vector(f"{plane}_out", layout.lanes * bits, port="output")
            pitches[f"{plane}_out"] = step.lanes * bits
        circuit.row(step.module, "steps", layout.lanes // step.lanes, pitches, pins)
        lines_behind = f"{self.latency.lines} line(s) and " if self.latency.lines else ""
        behind = f"Its output is {lines_behind}{self.latency.beats} beats behind."
        self.module = circuit.finish(name, f"{name}: one step on a stream of pixels. {behind}")

    def _lines(self) -> dict[tuple[str, int], Word]:
        """Each plane's beat from each row that the step reads, by its offset down."""
        layout, circuit, radius = self._layout, self._circuit, self._layout.radius
        lines: dict[tuple[str, int], Word] = {}
        stored = []
        for plane, bits in layout.planes.items():
            lines[plane, radius] = circuit.vector(f"{plane}_in", layout.lanes * bits, port="input")
            downs = [down for read, down in self._step.rows if read == plane]
            for down in reversed(range(min([*downs, 0]) if downs else radius, radius)):
                lines[plane, down] = circuit.vector(
                    f"{plane}_line_{compass(down, 0)}", layout.lanes * bits
                )
                stored.append((plane, down))
        if stored:
            newer = Word.join(*(lines[plane, down + 1] for plane, down in stored))
            older = self._almost_a_line_ago(newer)
            for key in reversed(stored):
                self._clocked.drive(lines[key], older)
                older >>= lines[key].width
        return lines

    def _almost_a_line_ago(self, beat: Word) -> Word:
        """One beat short, as a register follows, which a block RAM's slow output needs."""
        ram = f"{self._name}_lines"
        if isinstance(self._places, SettablePlaces):
            return settable_delay_line(self._counting, beat, self._places.beat, ram)
        return delay_line(self._counting, beat, self._layout.line_beats - 1, ram)

    def _within_picture(self, lines: dict[tuple[str, int], Word], plane: str, down: int) -> Word:
        """A line, or the boundary in those rows where the line lies above or below the picture."""
        layout, name = self._layout, f"{plane}_{compass(down, 0)}_bounded"
        line = LOW.resized(layout.lanes) if plane == BEYOND else lines[plane, down]
        if self._places is None or not layout.has_borders:
            return line
        for row in range(-down) if down < 0 else range(-down, 0):
            if -layout.height <= row < layout.height:
                nearest = lines.get((plane, -row if down < 0 else -1 - row), line)
                border = self._beyond(name, plane, nearest)
                line = self._choose(name, self._places.row_is(row), border, line)
        return line

    def _across(self, plane: str, down: int, line: Word) -> Word:
        """The centre beat's pixels and `radius` more on each side, with the boundary filled in."""
        layout, bits, radius = self._layout, self._layout.bits(plane), self._layout.radius
        name, beats = f"{plane}_{compass(down, 0)}", [line]
        if layout.beats > 1:
            for age in range(2 * layout.side_beats + 1):
                beats.append(self._clocked.register(f"{name}_age{age}", beats[-1].whole()))
            del beats[0]
        seen, centre = Word.join(*beats), layout.side_beats * layout.lanes

        def pixel(col: int) -> Word:
            return seen.part(centre + col, bits)

        def beyond(col: int, beat: int) -> Word:
            if layout.boundary == "wrap":
                return pixel(col % layout.width)
            nearest = pixel((0 if col < 0 else layout.width - 1) - beat * layout.lanes)
            return self._beyond(f"{name}_edge", plane, nearest)

        columns = range(-radius, layout.lanes + radius)
        row, meets_edges = (
            [pixel(col) for col in columns],
            (plane, down) in self._step.read_sideways,
        )
        if meets_edges and layout.beats == 1:
            row = [pixel(col) if 0 <= col < layout.width else beyond(col, 0) for col in columns]
        elif meets_edges and self._places and layout.has_borders:
            edges = (*range(-radius, 0), *range(layout.width, layout.width + radius))
            for (place, col), edge in product(enumerate(columns), edges):
                beat, rest = divmod(edge - col, layout.lanes)
                if rest == 0 and 0 <= beat < layout.beats:
                    here = self._places.centre_beat_is(beat - (layout.beats if edge > 0 else 0))
                    row[place] = self._choose(f"{name}_edge", here, beyond(col, beat), row[place])
        return self._circuit.named(f"{name}_window", Word.join(*reversed(row)).whole())

    def _beyond(self, name: str, plane: str, nearest: Word) -> Word:
        """What stands beyond the edge, next to these pixels."""
        layout, circuit, bits = self._layout, self._circuit, self._layout.bits(plane)
        if layout.boundary == "zero-flux":
            return nearest
        pixels = nearest.width // bits
        if not layout.boundary_is_settable:
            return Word.join(*[Word.constant(self._step.border.get(plane, 0), bits)] * pixels)
        border = circuit.setting("border", (1 << bits) - 1, "the word beyond the edges")
        zero_flux = circuit.setting("zero_flux", 1, "the nearest pixel stands there instead")
        return self._choose(f"{name}_beyond", zero_flux, nearest, Word.join(*[border] * pixels))

    def _choose(self, name: str, condition: Word, if_high: Word, if_low: Word) -> Word:
        return self._circuit.select(name, condition, if_high.whole(), if_low.whole()).resized(
            if_low.width
        )
