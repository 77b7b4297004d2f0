"""One stage: line buffers, a window with the boundary filled in, and the step."""

from cnn_hdl.chain.layout import BEYOND, Layout
from cnn_hdl.chain.step import Step
from cnn_hdl.logic.circuit import Circuit
from cnn_hdl.logic.clocked import Clocked, Counter, memory
from cnn_hdl.logic.names import compass
from cnn_hdl.logic.word import HIGH, LOW, Word

_LONGEST_LINE_IN_FLIP_FLOPS = 4


class Stage:
    """Everything moves one beat at each `advance`, and the result is `latency` beats behind.

    At `restart`, `first_row` and `first_beat` say where in the picture the centre line then is.
    """

    def __init__(self, step: Step, layout: Layout, name: str) -> None:
        self._step, self._layout, self._name = step, layout, name
        self._circuit = circuit = Circuit()
        circuit.input("clk")
        restart = circuit.input("restart")
        advance = circuit.input("advance") if layout.gaps else HIGH
        self._clocked = Clocked(circuit, advance)
        self._counting = self._clocked.cleared_by(restart)
        self._lag = 1 + layout.side_beats if layout.beats > 1 else 0  # of the window's centre
        self.latency = layout.radius * layout.line_beats + self._lag + step.latency
        if layout.has_borders:
            self._count_places()
        circuit.section("The line buffers.")
        lines = self._lines()
        for setting in step.module.ports:
            if setting.name in ("bypass", "mode"):
                circuit.vector(setting.name, setting.width, port="input")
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
        about = (
            f"{name}: one step on a stream of pixels. Its output is {self.latency} beats behind."
        )
        self.module = circuit.finish(name, about)

    def _count_places(self) -> None:
        circuit, layout = self._circuit, self._layout
        circuit.section("The place in the picture of the beat that enters the centre row.")
        first_beat = circuit.input("first_beat", layout.beats - 1)
        self._beat = Counter(self._counting, "beat", layout.beats, start=first_beat)
        next_row = self._counting.when(
            circuit.and_("next_row", self._clocked.enable, self._beat.last)
        )
        first_row = circuit.input("first_row", layout.height - 1)
        self._row = Counter(next_row, "row", layout.height, start=first_row)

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
            # One beat short, as a register follows, which a block RAM's slow output needs.
            depth, restart = layout.line_beats - 1, self._counting.reset
            older = delay_line(self._clocked, restart, newer, depth, f"{self._name}_lines")
            for key in reversed(stored):
                self._clocked.drive(lines[key], older)
                older >>= lines[key].width
        return lines

    def _within_picture(self, lines: dict[tuple[str, int], Word], plane: str, down: int) -> Word:
        """A line, or the boundary in those rows where the line lies above or below the picture."""
        layout = self._layout
        empty = LOW.resized(layout.lanes)
        line = empty if plane == BEYOND else lines[plane, down]
        outer = range(-down) if down < 0 else range(layout.height - down, layout.height)
        for row in outer if layout.has_borders else ():
            if 0 <= row < layout.height:
                nearest = -row if down < 0 else layout.height - 1 - row
                flux = layout.boundary == "zero-flux"
                border = lines[plane, nearest] if flux else self._constant(plane, layout.lanes)
                name = f"{plane}_{compass(down, 0)}_bounded"
                line = self._choose(name, self._row.at(row), border, line)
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
            if layout.boundary == "zero-flux":
                return pixel((0 if col < 0 else layout.width - 1) - beat * layout.lanes)
            return self._constant(plane, 1)

        columns = range(-radius, layout.lanes + radius)
        if layout.beats == 1:
            row = [pixel(col) if 0 <= col < layout.width else beyond(col, 0) for col in columns]
        else:
            row = [pixel(col) for col in columns]
            edges = (*range(-radius, 0), *range(layout.width, layout.width + radius))
            for place, col in enumerate(columns if layout.has_borders else ()):
                for beat, rest in (divmod(edge - col, layout.lanes) for edge in edges):
                    if rest == 0 and 0 <= beat < layout.beats:
                        here = self._beat.at(beat + self._lag)
                        row[place] = self._choose(
                            f"{name}_edge", here, beyond(col, beat), row[place]
                        )
        return self._circuit.named(f"{name}_window", Word.join(*reversed(row)).whole())

    def _constant(self, plane: str, pixels: int) -> Word:
        word = Word.constant(self._step.border.get(plane, 0)).resized(self._layout.bits(plane))
        return Word.join(*[word] * pixels)

    def _choose(self, name: str, condition: Word, if_high: Word, if_low: Word) -> Word:
        return self._circuit.select(name, condition, if_high.whole(), if_low.whole()).resized(
            if_low.width
        )


def delay_line(
    clocked: Clocked, restart: Word, beat: Word, depth: int, ram: str, label: str = ""
) -> Word:
    """The beat of `depth` enables ago. A long line is the module `ram`. `label` starts names."""
    if depth < _LONGEST_LINE_IN_FLIP_FLOPS:
        return clocked.delay(f"{label}buffered", beat, depth)
    circuit, counting = clocked.circuit, clocked.cleared_by(restart)
    read_at = Counter(counting, f"{label}read_at", depth).value
    write_at = circuit.net(f"{label}write_at", depth - 1)
    counting.drive(write_at, read_at, Word.constant(depth - 1))
    out = circuit.vector(f"{label}buffered", beat.width)
    writes = {"write": clocked.enable, "write_at": write_at, "data": beat}
    reads = {"read": clocked.enable, "read_at": read_at, "out": out}
    circuit.instance(memory(ram, depth, beat.width), f"{label}lines", **writes, **reads)
    return out
