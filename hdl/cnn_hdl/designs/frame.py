"""The frame engine: a chain of stages around an on-chip frame store."""

import textwrap
from functools import cached_property
from typing import Any

from cnn_hdl.buses.settings import place_registers
from cnn_hdl.chain.chain import Chain, Link, Shortcut
from cnn_hdl.chain.kind import StageKind
from cnn_hdl.chain.layout import Layout
from cnn_hdl.designs.frame_shell import FrameShell
from cnn_hdl.designs.lanes import store_port_lanes
from cnn_hdl.designs.program_frame import ProgramFrame
from cnn_hdl.designs.universal_frame import UniversalFrame
from cnn_hdl.designs.video import Streaming
from cnn_hdl.frame.control import PLANNING_CLOCKS, control
from cnn_hdl.frame.store import Store
from cnn_hdl.frame.sweeps import READ_CLOCKS
from cnn_hdl.frame.tally import tally
from cnn_hdl.interface.manifest import FrameManifest, Tap
from cnn_hdl.interface.registers import RegisterMap, frame_registers
from cnn_hdl.logic.clocked import clocked_circuit
from cnn_hdl.logic.module import Module
from cnn_hdl.logic.word import HIGH, LOW

_COUNTING_CLOCKS = 2  # through the write register and the population's accumulator

_TIMING = """\
s_axis loads a picture whenever the engine is idle, and m_axis sends it on request. Both are
AXI4-Stream video. After a reset, a picture must be loaded again.
{video}
Latency: a run takes {clocks} clocks for each pass of up to {stages} {unit}(s), and {planning} more.
s_axil is AXI4-Lite, with these registers. A run command takes STEPS as it is then.
{registers}"""


class Frame(Streaming):
    """Holds a picture on the chip, and runs it for any number of steps, with any boundary."""

    architecture = "frame"

    @classmethod
    def _kind_for(cls, is_a_program: bool, programmable: bool) -> Any:
        if programmable:
            return UniversalFrame
        return ProgramFrame if is_a_program else cls

    @property
    def generations_per_clock(self) -> float:
        return (
            self.width * self.height * self.stages / self._stages_per_generation / self._pass_clocks
        )

    @cached_property
    def _manifest(self) -> FrameManifest:
        growth = self._layout.growth(self._chain.lag)
        return FrameManifest(
            **self._common_fields(),
            registers=self._registers.addresses,
            settings=self._settable.described(self._subject.toml, self._registers, growth),
            pass_clocks=self._pass_clocks,
            group=self._layout.group,
        )

    @cached_property
    def _chain(self) -> Chain:
        return Chain(self._datapath, self._layout, self._prefix)

    @property
    def _stage_kinds(self) -> list[StageKind]:
        return [self._chain.kind([self._system])]

    @cached_property
    def _layout(self) -> Layout:
        return self._layout_with(
            carries_earlier=True,
            gaps=False,
            bypass=self.stages > 1,
            stores_earlier=self._stages_per_generation > 1,
        )

    @property
    def _unit(self) -> str:
        return "generation" if self.fuse else "step"

    @cached_property
    def _registers(self) -> RegisterMap:
        size = self._settable.size_registers
        return frame_registers(size, self.width * self.height, self._unit)

    @property
    def _port_lanes(self) -> int:
        return store_port_lanes(self.lanes, self._format)

    @cached_property
    def _tally(self) -> tuple[Module, int]:
        return tally(f"{self._prefix}_tally", self._layout, self._encodings)

    @property
    def _pass_clocks(self) -> int:
        filling = READ_CLOCKS + self._chain.clocks.at(self._layout.line_beats)
        sweep = self._layout.sweep_beats
        return PLANNING_CLOCKS + filling + sweep + self._tally[1] + _COUNTING_CLOCKS

    def _build(self) -> tuple[Module, list[Tap]]:
        (circuit, clocked), layout, prefix = clocked_circuit(), self._layout, self._prefix
        store = Store(
            f"{prefix}_store", layout, self._port_lanes, self._chain, self._ends.pack.latency
        )

        circuit.section("The registers, and the sequencer that they command.")
        place_registers(circuit, prefix, self._registers)
        sequencer = control(f"{prefix}_control", layout, self._stages_per_generation)
        circuit.instance(sequencer, "control", load_begins=circuit.net("received_restart", 1))

        shell = FrameShell(self._ends, self._settable)
        loaded = shell.receive(clocked)
        stored = {
            plane: circuit.vector(f"read_{plane}", self.lanes * layout.planes[plane])
            for plane in store.planes
        }
        shortcut = Shortcut(circuit["bypass"] if layout.bypass else LOW)
        if layout.entries:
            shortcut = Shortcut(
                shortcut.bypass, circuit["enters"], circuit.net("reading_restart", 1)
            )
        read = Link(circuit.net("read_restart", 1), HIGH, stored, settings=loaded.settings)
        links = self._chain.build(clocked, read, shortcut)

        circuit.section("The store, and the tally of what is written to it.")
        pins = {f"load_{plane}": word for plane, word in loaded.planes.items()}
        pins |= {f"result_{plane}": word for plane, word in links[-1].planes.items()}
        circuit.instance(store.module, "store", load_valid=loaded.advance, **pins)
        circuit.instance(self._tally[0], "tally")
        shell.send(clocked, circuit["sent_pixels"])
        summary = (
            f"a cellular neural network on a {self.width}x{self.height} picture held on the chip."
        )
        timing = _TIMING.format(
            video=self._ends.text(),
            stages=self.stages,
            unit=self._unit,
            clocks=self._pass_clocks,
            planning=PLANNING_CLOCKS,
            registers=textwrap.indent(self._registers.text(), "  ") + self._settable.text(),
        )
        taps = [link.tap(self._system.updated)._replace(advance="running") for link in links]
        return circuit.finish(self.top, self._datasheet(summary, timing)), taps
