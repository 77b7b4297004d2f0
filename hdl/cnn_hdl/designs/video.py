"""What a stream and a frame engine have in common as designs."""

import textwrap
from abc import abstractmethod
from functools import cached_property
from typing import Any, Self

from cnn_hdl.buses.receiver import receiver
from cnn_hdl.buses.sender import sender
from cnn_hdl.chain.chain import Chain, Link
from cnn_hdl.chain.converters import Converter, packer, unpacker
from cnn_hdl.chain.layout import Layout
from cnn_hdl.designs.design import Design
from cnn_hdl.interface.buses import video_input, video_output
from cnn_hdl.interface.manifest import Tap
from cnn_hdl.interface.pixels import PixelFormat
from cnn_hdl.logic.clocked import Clocked
from cnn_hdl.logic.module import Module
from cnn_hdl.logic.word import Word
from cnn_model import Network
from cnn_model.fixed import whole

MAX_STAGES = 256
MAX_LANES = 4096

_PICTURES = {
    "input": "the picture u",
    "second": "the initial y",
    "bias_map": "the bias map",
    "mask": "the mask",
}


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
            "picture_names": [each.name for each in self._system.inputs],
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

    def _layout_with(self, **own: Any) -> Layout:
        return Layout(
            width=self.width,
            height=self.height,
            lanes=self.lanes,
            stages=self.stages,
            radius=self._system.radius,
            boundary=self._system.boundary,
            loaded_planes={plane: each.bits for plane, each in self._encodings.items()},
            updated=self._system.updated,
            result=self._system.result,
            **own,
        )

    @property
    def _module(self) -> Module:
        return self._built[0]

    def _flags(self) -> list[str]:
        own = f"--arch {self.architecture} --stages {self.stages} --lanes {self.lanes}"
        return [*super()._flags(), own, f"--pixels {self._format.kind}"]

    def _video_text(self) -> str:
        lines = [
            "rst is synchronous and active high. While it is high, every ready and valid is low.",
            f"A beat is {self._port_lanes} pixel(s), leftmost lowest. Each line starts a beat.",
            f"A pixel is {self._format.describe()}.",
            self._format.conversion(self._system.is_binary),
        ]
        pictures = [_PICTURES[each.name] for each in self._system.inputs]
        if len(pictures) == 2:
            lines.append(
                f"An input pixel is two of those: {pictures[0]} low, and {pictures[1]} high."
            )
        elif len(pictures) > 2:
            lines.append(f"An input pixel is {len(pictures)} of those. From the lowest, they are")
            lines.append(f"{', '.join(pictures[:-1])} and {pictures[-1]}.")
        for each in self._system.inputs:
            if each.binary != self._system.is_binary:
                reading = self._format.conversion(each.binary).replace("\n", " ")
                lines.append(textwrap.fill(f"For {_PICTURES[each.name]}: {reading}", 92))
        if len(self._system.updated) > 1:
            lines.append(f"An output pixel is of {self._system.result}.")
        lines.append("tuser marks a frame's first beat, and tlast the last beat of each line.")
        return "\n".join(lines)

    def _receive(self, clocked: Clocked, slots: int, drain: int, **pins: Word | int) -> Link:
        """From s_axis to stored words. `pins` are for the receiver."""
        circuit, lanes, unpack = clocked.circuit, self._port_lanes, self._unpack
        bits = lanes * self._format.bits * len(self._system.inputs)
        beats = -(-self.width // lanes)
        circuit.section("From video to stored words.")
        circuit.bundle(video_input(bits))
        module = receiver(f"{self._prefix}_receiver", bits, beats, slots, self.height, drain)
        circuit.instance(module, "receiver", **pins)
        planes = unpack.build(circuit, "incoming", lanes, {"pixel": circuit["received"]})
        restart, advance = (
            clocked.delay(f"incoming_{pulse}", circuit[f"received_{pulse}"], unpack.latency)
            for pulse in ("restart", "advance")
        )
        return Link(restart, advance, planes)

    def _send(self, clocked: Clocked, words: Word, valid: Word, under_way: int) -> None:
        """From stored words to m_axis. Once `room` falls, up to `under_way` more beats come."""
        circuit, lanes, bits, pack = (
            clocked.circuit,
            self._port_lanes,
            self._format.bits,
            self._pack,
        )
        last_bits, beats = ((self.width - 1) % lanes + 1) * bits, -(-self.width // lanes)
        circuit.section("From stored words to video.")
        circuit.bundle(video_output(lanes * bits))
        name = f"{self._prefix}_sender"
        circuit.instance(
            sender(name, lanes * bits, last_bits, beats, self.height, under_way + pack.latency),
            "sender",
            beat=pack.build(circuit, "outgoing", lanes, {"word": words})["pixel"],
            push=clocked.delay("outgoing_valid", valid, pack.latency),
        )
