"""Stages in a row. Each gets the controls a clock after the one before, so that no net is long."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from cnn_hdl.chain.kind import StageKind
from cnn_hdl.chain.layout import Layout
from cnn_hdl.chain.seam import Seam
from cnn_hdl.chain.stage import Stage
from cnn_hdl.chain.step import Step
from cnn_hdl.datapath import Datapath
from cnn_hdl.interface.arithmetic import Arithmetic, Pipelined
from cnn_hdl.interface.manifest import Tap
from cnn_hdl.logic.circuit import Circuit
from cnn_hdl.logic.clocked import Clocked
from cnn_hdl.logic.countdown import Length, counter
from cnn_hdl.logic.lag import Lag
from cnn_hdl.logic.word import HIGH, LOW, Word
from cnn_model.arithmetic.system import System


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


class Shortcut(NamedTuple):
    """How a short pass leaves stages out. See `Layout.group`."""

    bypass: Word = LOW  # bit n: stage n + 1 of the last group passes its input on
    enters: Word = LOW  # bit n: the picture enters at `Layout.entries[n]`, and so comes late
    restart: Word | None = None  # as late as the picture. The link's own is never late


NO_SHORTCUT = Shortcut()


class Chain:
    def __init__(self, datapath: Datapath, layout: Layout, prefix: str) -> None:
        self._layout, self._encodings = layout, datapath.encodings
        self._step = Step(datapath, layout, prefix)
        self._stage = Stage(self._step, layout, f"{prefix}_stage")
        self._stage_lag = self._stage.latency.plus(Lag(-1))  # the controls are a clock late too
        self._seam = Seam(layout, f"{prefix}_seam") if layout.has_a_seam else None
        self.lag = Lag(self._seam.latency if self._seam else 0).plus(self._stage_lag, layout.stages)

    @property
    def clocks(self) -> Lag:
        """From a beat to its result, if there are no gaps."""
        entries = len(self._layout.entries)
        return self.lag.plus(Lag(self._layout.stages + (entries + 1 if entries else 0)))

    @property
    def entry_waits(self) -> list[Lag]:
        """How late a picture must come to enter at each entry, for its results to be on time."""
        entries = enumerate(self._layout.entries)
        return [Lag(registers).plus(self._stage.latency, stages) for registers, stages in entries]

    def kind(self, systems: list[System]) -> StageKind:
        """`systems` are those that its datapath was made for, by mode."""
        step, columns = self._step, self._step.columns
        arithmetic = Arithmetic(
            columns=Pipelined(columns.module.name, columns.latency),
            step=Pipelined(step.module.name, step.latency),
            lanes=step.lanes,
            radius=self._layout.radius,
            modes=len(systems),
            encodings=self._encodings,
            carried=self._layout.carried,
        )
        return StageKind(arithmetic, systems)

    def build(
        self,
        clocked: Clocked,
        link: Link,
        shortcut: Shortcut = NO_SHORTCUT,
        label: str = "",
        first: int = 1,
    ) -> list[Link]:
        """The link after each stage.

        The stages are numbered from `first`. `label` starts each name, if there are several chains,
        and they then stay in the caller's section.
        """
        layout, circuit = self._layout, clocked.circuit
        if not label:
            circuit.section("The stages. Each gets its controls a clock after the one before.")
        if self._seam:
            link = self._close(circuit, self._seam, link, shortcut.restart or link.restart, label)
        if layout.entries:  # this register also lets the store's own stay near its RAM
            link = self._enter(clocked, link, link, LOW, "{}_entering")
        links, entering, last_group = [], link, layout.stages - layout.group
        for before in range(layout.stages):
            pattern = f"{label}{{}}_{first + before}"
            if before in layout.entries:
                here = shortcut.enters.bit(layout.entries.index(before))
                link = self._enter(clocked, link, entering, here, f"{pattern}_entry")
            bypass = shortcut.bypass.bit(before - last_group) if before >= last_group else LOW
            link = self._place(clocked, link, bypass, pattern)
            links.append(link)
        return links

    def _close(self, circuit: Circuit, seam: Seam, link: Link, restart: Word, label: str) -> Link:
        layout, planes = self._layout, {}
        pins: dict[str, Word | int] = {"restart": restart}
        for plane in layout.stored_planes:
            width = layout.lanes * layout.planes[plane]
            planes[plane] = circuit.vector(f"{label}{plane}_closed_up", width)
            pins |= {f"{plane}_in": link.planes.get(plane, 0), f"{plane}_out": planes[plane]}
        circuit.instance(seam.module, f"{label}seam", **pins)
        return replace(link, planes=planes, lag=link.lag + seam.latency)

    def _enter(self, clocked: Clocked, link: Link, other: Link, takes: Word, pattern: str) -> Link:
        """The register that starts a group. It `takes` the other link's beats, or else its own."""
        circuit, named, planes = clocked.circuit, pattern.format, {}
        for plane, word in other.planes.items():
            chosen = circuit.select(f"{named(plane)}_next", takes, word, link.planes[plane])
            planes[plane] = Clocked(circuit).register(named(plane), chosen)
        restart = clocked.register(named("restart"), link.restart)
        return replace(link, planes=planes, restart=restart)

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
