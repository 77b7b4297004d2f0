"""One stage: line buffers, the work on each column, a window of its results, and the step."""

from cnn_hdl.chain.delay import delay_line, settable_delay_line
from cnn_hdl.chain.edges import Edges
from cnn_hdl.chain.layout import Layout
from cnn_hdl.chain.places import FixedPlaces, SettablePlaces
from cnn_hdl.chain.step import Step
from cnn_hdl.logic.circuit import Circuit
from cnn_hdl.logic.clocked import Clocked
from cnn_hdl.logic.names import compass
from cnn_hdl.logic.word import HIGH, Word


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
        columns = step.columns
        centre_lag = columns.latency + (1 + layout.side_beats if layout.beats > 1 else 0)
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
        edges = Edges(self._clocked, layout, self._places)
        beats = self._columns(edges, lines)
        circuit.section("Each of those words for the columns around, with the side edges put in.")
        pins, pitches = {}, {}
        for row, port in step.rows.items():
            pins[str(port)] = edges.across(row, beats[row], step.rights[row], self._outside(row))
            pitches[str(port)] = step.lanes * columns.outputs[row].width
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
            downs = [down for read, down in self._step.columns.inputs if read == plane]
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

    def _columns(self, edges: Edges, lines: dict[tuple[str, int], Word]) -> dict[str, Word]:
        """A beat of each word that the step needs of a column."""
        circuit, columns, lanes = self._circuit, self._step.columns, self._layout.lanes
        circuit.section("Each incoming column, with the top and bottom edges put in.")
        pins = {
            str(port): edges.line(lines, plane, down, self._border(plane))
            for (plane, down), port in columns.inputs.items()
        }
        beats = {
            name: circuit.vector(name, lanes * word.width) for name, word in columns.outputs.items()
        }
        pitches = {port: word.width // lanes for port, word in (pins | beats).items()}
        circuit.row(columns.module, "columns", lanes, pitches, pins | beats)
        return beats

    def _border(self, plane: str) -> Word:
        """A plane's word beyond a constant boundary. A settable one is the same for every grey."""
        layout = self._layout
        if not layout.boundary_is_settable:
            return Word.constant(self._step.columns.border.get(plane, 0), layout.bits(plane))
        top = (1 << layout.bits(layout.result)) - 1
        return self._circuit.setting("border", top, "the word beyond the edges")

    def _outside(self, output: str) -> Word:
        """What the columns would give there."""
        columns, made = self._step.columns, self._circuit.shared_words
        if not self._layout.boundary_is_settable or self._step.rights[output] == {0}:
            return Word.constant(columns.outside.get(output, 0), columns.outputs[output].width)
        if (source := columns.sources[output]) not in made:
            border = self._border(source.plane)
            made[source] = source.build(self._circuit, border, f"{source.name}_of_border")
        return made[source]
