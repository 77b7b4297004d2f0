"""Stages in a row. Each gets the controls a clock after the one before, so that no net is long."""

from collections.abc import Mapping
from dataclasses import dataclass

from cnn_hdl.chain.layout import Layout
from cnn_hdl.chain.stage import Stage
from cnn_hdl.chain.step import Step
from cnn_hdl.datapath import Datapath
from cnn_hdl.interface.manifest import Tap
from cnn_hdl.logic.clocked import Clocked
from cnn_hdl.logic.word import HIGH, LOW, Word


@dataclass(frozen=True)
class Link:
    """Beats between two stages. The picture's first is the one at advance `lag` after a restart."""

    restart: Word
    advance: Word
    planes: Mapping[str, Word]
    lag: int = 0

    def tap(self, planes: list[str]) -> Tap:
        nets = {plane: str(self.planes[plane]) for plane in planes}
        return Tap(str(self.restart), str(self.advance), nets, self.lag)


class Chain:
    def __init__(self, datapath: Datapath, layout: Layout, prefix: str) -> None:
        self._layout = layout
        self._stage = Stage(Step(datapath, layout, f"{prefix}_step"), layout, f"{prefix}_stage")
        self.lag = layout.stages * (self._stage.latency - 1)

    def build(
        self, clocked: Clocked, link: Link, bypass: Word = LOW, mode: Word = LOW, label: str = ""
    ) -> list[Link]:
        """The link after each stage. Bit n of `bypass` turns stage n + 1 off.

        `mode` is for a datapath that has a choice. `label` starts each name, if there are several
        chains, and they then stay in the caller's section.
        """
        layout, circuit, stage, links = self._layout, clocked.circuit, self._stage.module, []
        if not label:
            circuit.section("The stages. Each gets its controls a clock after the one before.")
        for number in range(1, layout.stages + 1):
            centre = -link.lag - layout.radius * layout.beats
            row, beat = divmod(centre % layout.words, layout.beats)
            planes = {
                plane: circuit.vector(f"{label}{plane}_{number}", layout.lanes * bits)
                for plane, bits in layout.planes.items()
            }
            offered: dict[str, Word | int] = {
                "advance": link.advance,
                "bypass": bypass.bit(number - 1),
                "mode": mode,
                "first_row": row,
                "first_beat": beat,
            }
            pins = {port: pin for port, pin in offered.items() if stage.has_port(port)}
            for plane, word in planes.items():
                pins |= {f"{plane}_in": link.planes.get(plane, 0), f"{plane}_out": word}
            circuit.instance(stage, f"{label}stage_{number}", restart=link.restart, **pins)
            restart = clocked.register(f"{label}restart_{number}", link.restart)
            advance = (
                clocked.register(f"{label}advance_{number}", link.advance) if layout.gaps else HIGH
            )
            circuit.tapped += restart, advance
            links.append(link := Link(restart, advance, planes, link.lag + self._stage.latency - 1))
        return links
