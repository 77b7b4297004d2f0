"""What a stream and a frame engine have in common as designs."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

from cnn_hdl.buses.receiver import receiver
from cnn_hdl.buses.sender import sender
from cnn_hdl.chain.chain import Chain
from cnn_hdl.chain.converters import Converter, packer, unpacker
from cnn_hdl.chain.layout import Layout
from cnn_hdl.designs.design import Design
from cnn_hdl.interface.manifest import Tap
from cnn_hdl.interface.pixels import PixelFormat
from cnn_hdl.logic.circuit import Circuit
from cnn_hdl.logic.clocked import Clocked
from cnn_hdl.logic.verilog import Module, Port
from cnn_hdl.logic.word import LOW, Word
from cnn_model import Network
from cnn_model.fixed import whole

MAX_STAGES = 256
MAX_LANES = 4096


@dataclass(frozen=True)
class Received:
    restart: Word
    advance: Word
    planes: dict[str, Word]
    began: Word  # `restart` before the converter's delay
    error: Word


class Streaming(Design):
    def __init__(
        self,
        network: Network,
        *,
        width: int,
        height: int,
        fuse: bool = False,
        stages: int = 1,
        lanes: int = 1,
        pixels: str = "code",
        name: str | None = None,
    ) -> None:
        """A chain of `stages`, each of which takes `lanes` pixels a clock.

        `pixels` is what `tdata` carries: "code" for signed codes, or "grey8" for 8-bit video.
        """
        super().__init__(network, width=width, height=height, fuse=fuse, name=name)
        self.stages = whole(stages, "stages", 1, MAX_STAGES)
        self.lanes = whole(lanes, f"lanes at width {width}", 1, min(width, MAX_LANES))
        self._format = PixelFormat(pixels, network.format.signal_frac)
        self._check()

    def resized(self, width: int, height: int) -> Self:
        lanes = width if self.lanes == self.width else min(self.lanes, width)
        options: dict[str, Any] = {
            "fuse": self.fuse,
            "name": self.name,
            "stages": self.stages,
            "pixels": self._format.kind,
        }
        return type(self)(self.network, width=width, height=height, lanes=lanes, **options)

    def _common_fields(self) -> dict[str, Any]:
        return super()._common_fields() | {
            "stages": self.stages,
            "lanes": self.lanes,
            "pixels": self._format,
            "pictures": len(self._system.inputs),
            "port_lanes": self._port_lanes,
            "taps": self._built[1],
            "line_beats": self._layout.line_beats,
            "halo": self._layout.halo,
        }

    @property
    @abstractmethod
    def _layout(self) -> Layout: ...

    @property
    @abstractmethod
    def _port_lanes(self) -> int: ...

    @abstractmethod
    def _check(self) -> None:
        """Refuse what this architecture cannot do."""

    @abstractmethod
    def _build(self) -> tuple[Module, list[Tap]]:
        """The top module, and a tap for each stage."""

    @cached_property
    def _built(self) -> tuple[Module, list[Tap]]:
        return self._build()

    @cached_property
    def _chain(self) -> Chain:
        return Chain(self._datapath, self._layout, self._prefix)

    @cached_property
    def _unpack(self) -> Converter:
        return unpacker(self._datapath, self._format, f"{self._prefix}_unpack")

    @cached_property
    def _pack(self) -> Converter:
        return packer(self._datapath, self._format, f"{self._prefix}_pack")

    def _new_circuit(self) -> Clocked:
        circuit = Circuit()
        clk, rst = circuit.input("clk"), circuit.input("rst", 1, "synchronous reset, active high")
        return Clocked(circuit, clk, reset=rst)

    def _layout_with(self, **own: Any) -> Layout:
        shape: dict[str, Any] = {
            "width": self.width,
            "height": self.height,
            "lanes": self.lanes,
            "stages": self.stages,
        }
        return Layout(**shape, radius=self._system.radius, boundary=self._system.boundary, **own)

    def _top(self) -> Module:
        return self._built[0]

    def _ports(self) -> Sequence[Port]:
        return self._top().ports

    def _flags(self) -> list[str]:
        own = f"--arch {self.architecture} --stages {self.stages} --lanes {self.lanes}"
        return [*super()._flags(), own, f"--pixels {self._format.kind}"]

    def _video_text(self) -> str:
        second = len(self._system.inputs) > 1
        conversion = self._format.conversion(self.network.template.input == "binary")
        return (
            "rst is synchronous and active high. While it is high, every ready and valid is low.\n"
            f"A beat is {self._port_lanes} pixel(s), leftmost lowest. Each line starts a beat.\n"
            f"A pixel is {self._format.describe()}.\n{conversion}\n"
            + "An input pixel is two of those: the picture u low, and the initial y high.\n"
            * second
            + "tuser marks a frame's first beat, and tlast the last beat of each line."
        )

    def _receive(
        self,
        clocked: Clocked,
        may_begin: Word,
        room: Word,
        slots: int,
        flush: int,
        give_up: Word = LOW,
    ) -> Received:
        circuit, lanes = clocked.circuit, self._port_lanes
        unpack = self._unpack
        bits = lanes * self._format.bits * len(self._system.inputs)
        beats = -(-self.width // lanes)
        module = receiver(f"{self._prefix}_receiver", bits, beats, slots, self.height, flush)
        out = {net: circuit.net(f"received_{net}", 1) for net in ("restart", "advance", "error")}
        beat = circuit.vector("received", bits)
        pins = {"may_begin": may_begin, "room": room, "give_up": give_up, "beat": beat, **out}
        pins |= _axis_ports(circuit, "s", bits)
        circuit.instance(module, "receiver", {"clk": clocked.clk, "rst": clocked.reset, **pins})
        planes = unpack.build(clocked, "incoming", lanes, {"pixel": beat})
        restart, advance = (
            clocked.delay(f"incoming_{net}", out[net], unpack.latency)
            for net in ("restart", "advance")
        )
        return Received(restart, advance, planes, out["restart"], out["error"])

    def _send(self, clocked: Clocked, y: Word, valid: Word, room: Word, under_way: int) -> Word:
        """`room` is declared by the caller, whose beats reach here within `under_way` clocks.

        Give the flag that says that the sender is empty.
        """
        circuit, lanes, bits = clocked.circuit, self._port_lanes, self._format.bits
        pack = self._pack
        last_bits, beats = ((self.width - 1) % lanes + 1) * bits, -(-self.width // lanes)
        name = f"{self._prefix}_sender"
        module = sender(name, lanes * bits, last_bits, beats, self.height, under_way + pack.latency)
        pins = {
            "beat": pack.build(clocked, "outgoing", lanes, {"y": y})["pixel"],
            "push": clocked.delay("outgoing_valid", valid, pack.latency),
            "room": room,
            "empty": circuit.net("sender_empty", 1),
            **_axis_ports(circuit, "m", lanes * bits),
        }
        circuit.instance(module, "sender", {"clk": clocked.clk, "rst": clocked.reset, **pins})
        return pins["empty"]


def _axis_ports(circuit: Circuit, side: str, bits: int) -> dict[str, Word]:
    along, against = ("input", "output") if side == "s" else ("output", "input")
    widths = {"tdata": bits, "tvalid": 1, "tready": 1, "tuser": 1, "tlast": 1}
    return {
        name: circuit.vector(
            f"{side}_axis_{name}", width, port=against if name == "tready" else along
        )
        for name, width in widths.items()
    }
