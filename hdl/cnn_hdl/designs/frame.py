"""The frame engine: a chain of stages around an on-chip frame store."""

from functools import cached_property

from cnn_hdl.buses.registers import REGISTERS, registers
from cnn_hdl.chain.chain import Link
from cnn_hdl.chain.layout import EARLIER, Layout
from cnn_hdl.designs.video import Streaming
from cnn_hdl.frame.control import PLANNING_CLOCKS, control
from cnn_hdl.frame.store import READ_CLOCKS, Store
from cnn_hdl.frame.tally import tally
from cnn_hdl.interface.manifest import FrameManifest, Tap
from cnn_hdl.logic.convert import convert
from cnn_hdl.logic.verilog import Module
from cnn_hdl.logic.word import HIGH
from cnn_model import InputError

_MOST_PORT_LANES = 8
_COUNTING_CLOCKS = 2  # through the write register and the population's accumulator

_TIMING = """\
s_axis loads a picture whenever the engine is idle, and m_axis sends it on request. Both are
AXI4-Stream video. After a reset, a picture must be loaded again.
{video}
Latency: a run takes {clocks} clocks for each pass of up to {stages} {unit}(s), and {planning} more.
s_axil is AXI4-Lite, with these registers:
  address          access  reset
  0x00 CONTROL     write   0      bit 0 run, bit 1 end the run early if settled, bit 2 send,
                                  bit 3 stop the run or give up the load,
                                  bit 4 let the run count on from DONE and CLOCKS,
                                  bit 5 set DONE and CLOCKS to STEPS
  0x04 STATUS      read    0      bit 0 busy, bit 1 settled, bit 2 the last frame was malformed
  0x08 STEPS       both    0      a run ends when DONE reaches this; taken with the run command
  0x0c DONE        read    0      how many {unit}s the last run took
  0x10 POPULATION  read    0      the cells with y > 0, when not busy
  0x14 CLOCKS      read    0      how long the last run took
  0x18 WIDTH       read    {width}
  0x1c HEIGHT      read    {height}"""


class Frame(Streaming):
    """Holds a picture on the chip, and runs it for any number of steps, with any boundary."""

    architecture = "frame"

    def _check(self) -> None:
        if self._system.boundary == "wrap" and self.width % self.lanes:
            fewer = max(n for n in range(1, self.lanes) if self.width % n == 0)
            raise InputError(
                f"on a torus the lanes must divide the width, "
                f"but {self.lanes} does not divide {self.width}. Try --lanes {fewer}"
            )

    @property
    def generations_per_clock(self) -> float:
        return (
            self.width * self.height * self.stages / self._passes_per_generation / self._pass_clocks
        )

    @cached_property
    def _manifest(self) -> FrameManifest:
        return FrameManifest(
            **self._common_fields(), registers=REGISTERS, pass_clocks=self._pass_clocks
        )

    @cached_property
    def _layout(self) -> Layout:
        planes = {plane: each.bits for plane, each in self._encodings.items()}
        return self._layout_with(
            planes=planes | {EARLIER: planes["y"]},
            gaps=False,
            bypass=self.stages > 1,
            stores_earlier=self._passes_per_generation > 1,
        )

    @property
    def _port_lanes(self) -> int:
        return max(n for n in range(1, _MOST_PORT_LANES + 1) if self.lanes % n == 0)

    @cached_property
    def _tally(self) -> tuple[Module, int]:
        return tally(f"{self._prefix}_tally", self._layout, self._encodings["y"])

    @property
    def _pass_clocks(self) -> int:
        layout, (rows, beats) = self._layout, self._layout.halo
        sweep = (rows + self.height - 1) * layout.line_beats + beats + layout.beats
        filling = READ_CLOCKS + self.stages + self._chain.lag
        return PLANNING_CLOCKS + filling + sweep + self._tally[1] + _COUNTING_CLOCKS

    def _build(self) -> tuple[Module, list[Tap]]:
        clocked = self._new_circuit()
        circuit, layout, prefix = clocked.circuit, self._layout, self._prefix
        chain_clocks = self._chain.lag + self.stages
        store = Store(f"{prefix}_store", layout, self._port_lanes, chain_clocks, self._pack.latency)
        blocks = {
            "registers": registers(f"{prefix}_registers", self.width, self.height),
            "control": control(f"{prefix}_control", self.stages, self._passes_per_generation),
            "store": store.module,
            "tally": self._tally[0],
        }
        # Each net has the name of the port that drives it, and goes to the inputs of that name.
        nets = {"clk": clocked.clk, "rst": clocked.reset, "room": circuit.net("room", 1)}
        for port in (port for module in blocks.values() for port in module.ports):
            outer = port.name.startswith("s_axil_")
            if outer or port.direction == "output":
                nets[port.name] = circuit.vector(
                    port.name, port.width, port.meaning, port.direction if outer else None
                )
        received = self._receive(clocked, nets["may_load"], HIGH, store.slots, 0, nets["give_up"])
        planes = {plane: nets[f"read_{plane}"] for plane in store.planes}
        links = self._chain.build(clocked, Link(nets["read_restart"], HIGH, planes), nets["bypass"])
        nets["sender_empty"] = self._send(
            clocked, nets["sent_y"], nets["sent_valid"], nets["room"], READ_CLOCKS + 1
        )
        nets |= {
            "load_begins": received.began,
            "load_valid": received.advance,
            "error": received.error,
        }
        nets |= {f"load_{plane}": word for plane, word in received.planes.items()}
        nets |= {f"result_{plane}": word for plane, word in links[-1].planes.items()}
        for name, module in blocks.items():
            circuit.instance(module, name, nets)
        summary = (
            f"a cellular neural network on a {self.width}x{self.height} picture held on the chip."
        )
        timing = _TIMING.format(
            video=self._video_text(),
            stages=self.stages,
            unit="generation" if self.fuse else "step",
            clocks=self._pass_clocks,
            planning=PLANNING_CLOCKS,
            width=self.width,
            height=self.height,
        )
        taps = [link.tap(self._system.updated)._replace(advance="running") for link in links]
        return convert(circuit, self.top, self._datasheet(summary, timing)), taps
