"""Stages in a row. Each gets the controls a clock after the one before, so that no net is long."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from cnn_hdl.chain.layout import Layout
from cnn_hdl.chain.stage import Stage
from cnn_hdl.chain.step import Step
from cnn_hdl.datapath import Datapath
from cnn_hdl.interface.manifest import Tap
from cnn_hdl.logic.clocked import Clocked
from cnn_hdl.logic.countdown import Length, counter
from cnn_hdl.logic.lag import Lag
from cnn_hdl.logic.word import HIGH, LOW, Word


@dataclass(frozen=True)
class Link:
    """Beats between two stages. The picture's first is the one at advance `lag` after a restart.

    In a resizable design the restart lasts until that beat, so the lag is always 0.
    """

    restart: Word
    advance: Word
    planes: Mapping[str, Word]
    lag: int = 0
    settings: Mapping[str, Word] = field(default_factory=dict)

    def tap(self, planes: list[str]) -> Tap:
        nets = {plane: str(self.planes[plane]) for plane in planes}
        return Tap(str(self.restart), str(self.advance), nets, self.lag)


class Chain:
    def __init__(self, datapath: Datapath, layout: Layout, prefix: str) -> None:
        self._layout = layout
        self._stage = Stage(Step(datapath, layout, prefix), layout, f"{prefix}_stage")
        self._stage_lag = self._stage.latency.plus(Lag(-1))  # the controls are a clock late too
        self.lag = Lag().plus(self._stage_lag, layout.stages)

    def build(
        self, clocked: Clocked, link: Link, bypass: Word = LOW, label: str = "", first: int = 1
    ) -> list[Link]:
        """The link after each stage. Bit n of `bypass` turns stage n + 1 off.

        The stages are numbered from `first`. `label` starts each name, if there are several chains,
        and they then stay in the caller's section.
        """
        if not label:
            clocked.circuit.section(
                "The stages. Each gets its controls a clock after the one before."
            )
        links = []
        for number in range(first, first + self._layout.stages):
            link = self._place(clocked, link, bypass.bit(number - 1), f"{label}{{}}_{number}")
            links.append(link)
        return links

    def _place(self, clocked: Clocked, link: Link, bypass: Word, pattern: str) -> Link:
        layout, circuit, stage = self._layout, clocked.circuit, self._stage.module
        named = pattern.format
        centre = -link.lag - layout.radius * layout.beats
        row, beat = divmod(centre % layout.words, layout.beats)
        planes = {
            plane: circuit.vector(named(plane), layout.lanes * bits)
            for plane, bits in layout.planes.items()
        }
        offered: dict[str, Word | int] = {
            "restart": link.restart,
            "advance": link.advance,
            "bypass": bypass,
            "first_row": row,
            "first_beat": beat,
            **link.settings,
        }
        pins = {port: pin for port, pin in offered.items() if stage.has_port(port)}
        for plane, word in planes.items():
            pins |= {f"{plane}_in": link.planes.get(plane, 0), f"{plane}_out": word}
        if layout.resizable:
            restart = pins["restart_out"] = circuit.net(named("restart"), 1)
        circuit.instance(stage, named("stage"), **pins)
        if not layout.resizable:
            restart = clocked.register(named("restart"), link.restart)
        advance, settings = HIGH, link.settings
        if layout.gaps:  # a frame follows another closely, so its settings must keep pace with it
            advance = clocked.register(named("advance"), link.advance)
            settings = {n: Clocked(circuit).register(named(n), w) for n, w in settings.items()}
        circuit.tapped += restart, advance
        lag = 0 if layout.resizable else link.lag + self._stage_lag.beats
        return Link(restart, advance, planes, lag, settings)


def later(clocked: Clocked, name: str, link: Link, lag: Length) -> Word:
    """Whether the link has advanced so many times since its restart."""
    if lag == 0:
        return HIGH
    circuit, counting = clocked.circuit, clocked.cleared_by(link.restart).when(link.advance)
    fills = circuit.and_(f"{name}_fills", link.advance, counter(counting, f"{name}_beat", lag).last)
    return counting.sticky(f"{name}_filled", fills)
