"""The two ends of a video design: from s_axis to stored words, and from those to m_axis."""

import textwrap
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from cnn_hdl.buses.raster import Raster
from cnn_hdl.buses.receiver import receiver
from cnn_hdl.buses.sender import sender
from cnn_hdl.buses.settings import Sizes, taken
from cnn_hdl.chain.chain import Link
from cnn_hdl.chain.converters import Converter, packer, programmable_unpacker, unpacker
from cnn_hdl.interface.buses import video_input, video_output
from cnn_hdl.interface.encoding import Encoding
from cnn_hdl.interface.pixels import PixelFormat
from cnn_hdl.interface.port_styles import PortStyle
from cnn_hdl.logic.clocked import Clocked
from cnn_hdl.logic.lag import Lag
from cnn_hdl.logic.word import HIGH, Word
from cnn_model import InputError
from cnn_model.arithmetic.system import System

_RECEIVER_CLOCKS = _SENDER_CLOCKS = 2


@dataclass(frozen=True, kw_only=True)
class VideoEnds:
    """`loaded` has the planes that a frame starts. `called` has each input's name in the header."""

    system: System
    loaded: Mapping[str, Encoding]
    result: Encoding
    called: Mapping[str, str]
    format: PixelFormat
    width: int
    height: int
    lanes: int  # of the ports
    word_lanes: int  # of the stages
    prefix: str
    style: PortStyle
    sizes: Sizes | None = None
    has_a_mode: bool = False  # which says how to read the pictures

    def check_bits(self, result_is_binary: Callable[[], bool]) -> None:
        """Refuse a pixel format that would lose greys."""
        if self.format.kind != "bit":
            return
        greys = [self.called[name] for name, binary in self.system.inputs if not binary]
        if greys or not result_is_binary():
            what = greys[0] if greys else "the result"
            raise InputError(f"--pixels bit is for binary pictures, but {what} can be grey")

    @cached_property
    def unpack(self) -> Converter:
        make = programmable_unpacker if self.has_a_mode else unpacker
        return make(self.system, self.loaded, self.format, f"{self.prefix}_unpack")

    @cached_property
    def pack(self) -> Converter:
        return packer(self.result, self.format, f"{self.prefix}_pack")

    @property
    def latency(self) -> int:
        """Of both ends together."""
        return _RECEIVER_CLOCKS + self.unpack.latency + self.pack.latency + _SENDER_CLOCKS

    def manifest_fields(self) -> dict[str, Any]:
        return {
            "pixels": self.format,
            "pictures": self._fields,
            "picture_names": [each.name for each in self.system.inputs],
            "port_lanes": self.lanes,
        }

    def text(self) -> str:
        system, active = self.system, self.style.active
        lines = [
            f"{self.style.reset} is synchronous and active {active}. "
            f"While it is {active}, every ready and valid is low.",
            f"A beat is {self.lanes} pixel(s), leftmost lowest. Each line starts a beat.",
            f"A pixel is {self.format.describe()}.",
            self.format.conversion(system.is_binary),
        ]
        if self.has_a_mode:
            reading = self.format.conversion(binary=True).replace("\n", " ")
            lines.append(textwrap.fill(f"With MODE's binary flag: {reading}", 92))
        *lower, highest = (self.called[each.name] for each in system.inputs)
        if len(lower) == 1:
            lines.append(f"An input pixel is two of those: {lower[0]} low, and {highest} high.")
        elif lower:
            order = f"From the lowest, they are {', '.join(lower)} and {highest}."
            lines.append(textwrap.fill(f"An input pixel is {len(lower) + 1} of those. {order}", 92))
        for name, binary in system.inputs:
            if binary != system.is_binary:
                reading = self.format.conversion(binary).replace("\n", " ")
                lines.append(textwrap.fill(f"For {self.called[name]}: {reading}", 92))
        if len(system.updated) > 1:
            lines.append(f"An output pixel is of {system.result}.")
        lines.append("tuser marks a frame's first beat, and tlast the last beat of each line.")
        return "\n".join(filter(None, lines))

    def receive(
        self,
        clocked: Clocked,
        drain: Lag,
        asked: Mapping[str, Word],
        may_take: Word = HIGH,
        **pins: Word | int,
    ) -> Link:
        """A frame keeps the settings that were last `asked` for before it, while `may_take`.

        The link has those from the clock after the frame begins. `pins` are for the receiver.
        """
        circuit, lanes, unpack = clocked.circuit, self.lanes, self.unpack
        bits, settings = lanes * self.format.bits * self._fields, {}
        if asked:
            circuit.section("Settings change between frames, all at once.")
            takes = circuit.and_("takes_settings", circuit.net("between_frames", 1), may_take)
            settings = taken(circuit, takes, asked, "frame_")
            size = {
                name: circuit.select(f"next_{name}", takes, asked[name], settings[name])
                for name in (self.sizes.after_a_reset if self.sizes else ())
            }
            pins |= self._at_the_ports(size)
        circuit.section("From video to stored words.")
        circuit.bundle(video_input(bits))
        raster = replace(self._raster, has_settings=bool(asked))
        circuit.instance(
            receiver(f"{self.prefix}_receiver", bits, raster, drain), "receiver", **pins
        )
        planes = unpack.build(
            circuit, "incoming", lanes, {"pixel": circuit["received"], **settings}
        )
        restart, advance = (
            clocked.delay(f"incoming_{pulse}", circuit[f"received_{pulse}"], unpack.latency)
            for pulse in ("restart", "advance")
        )
        return Link(restart, advance, planes, settings=settings)

    def send(
        self, clocked: Clocked, words: Word, valid: Word, under_way: int, **pins: Word
    ) -> None:
        """Once `room` falls, up to `under_way` more beats come.

        If it is resizable, `pins` has the sender's `restart`, and the `beats` and `rows`.
        """
        circuit, lanes, bits, pack = clocked.circuit, self.lanes, self.format.bits, self.pack
        last_bits = ((self.width - 1) % lanes + 1) * bits
        raster = replace(self._raster, slots=self._raster.beats, pictures=1)  # with no padding
        circuit.section("From stored words to video.")
        circuit.bundle(video_output(lanes * bits))
        name = f"{self.prefix}_sender"
        circuit.instance(
            sender(name, lanes * bits, last_bits, raster, under_way + pack.latency),
            "sender",
            beat=pack.build(circuit, "outgoing", lanes, {"word": words})["pixel"],
            push=clocked.delay("outgoing_valid", valid, pack.latency),
            **self._at_the_ports(pins),
        )

    @property
    def _fields(self) -> int:
        """In an input pixel."""
        return len(self.system.inputs)

    @property
    def _raster(self) -> Raster:
        return Raster(
            beats=-(-self.width // self.lanes),
            slots=-(-self.width // self.word_lanes) * self._parts,
            rows=self.height,
            pictures=self.sizes.most_pictures if self.sizes else 1,
            resizable=self.sizes is not None,
        )

    @property
    def _parts(self) -> int:
        return self.word_lanes // self.lanes

    def _at_the_ports(self, pins: Mapping[str, Word]) -> dict[str, Word]:
        """The same, but a line's length is in the ports' beats, and not in the stages'."""
        renamed = dict(pins)
        if "beats" in renamed:
            renamed["port_beats"] = renamed.pop("beats") << self._parts.bit_length() - 1
        return renamed
