"""The two ends of a video design: from s_axis to stored words, and from those to m_axis."""

import textwrap
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from cnn_hdl.buses.receiver import receiver
from cnn_hdl.buses.sender import sender
from cnn_hdl.chain.chain import Link
from cnn_hdl.chain.converters import Converter, packer, unpacker
from cnn_hdl.interface.buses import video_input, video_output
from cnn_hdl.interface.encoding import Encoding
from cnn_hdl.interface.pixels import PixelFormat
from cnn_hdl.interface.port_styles import PortStyle
from cnn_hdl.logic.circuit import Circuit
from cnn_hdl.logic.clocked import Clocked, Counter, clocked_circuit
from cnn_hdl.logic.word import Word
from cnn_model import InputError
from cnn_model.arithmetic.system import System
from cnn_model.fixed import whole

MAX_LANES = 4096

_MOST_PORT_LANES = 8
_BYTE = 8
_RECEIVER_CLOCKS = _SENDER_CLOCKS = 2

_STREAM_TIMING = """\
Both ports are AXI4-Stream video, with full back-pressure.
{video}
The core takes a beat each clock. After a frame it pauses for {pause} clocks, while it sends that
frame's last lines. So while the sink is ready, it takes every beat of a source that cannot
wait, given {pause} idle clocks between frames. Lines need no gap.
Latency: with no gap or stall, a beat's result leaves {latency} clocks after the beat came in.
A frame with a misplaced tuser or tlast still comes out at full size, with wrong pixels.
error is high from then until a good frame has gone in. Input is dropped up to the next tuser."""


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
    prefix: str
    style: PortStyle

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
        return unpacker(self.system, self.loaded, self.format, f"{self.prefix}_unpack")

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
            "pictures": len(self.system.inputs),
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

    def receive(self, clocked: Clocked, slots: int, drain: int, **pins: Word | int) -> Link:
        """`pins` are for the receiver."""
        circuit, lanes, unpack = clocked.circuit, self.lanes, self.unpack
        bits = lanes * self.format.bits * len(self.system.inputs)
        beats = -(-self.width // lanes)
        circuit.section("From video to stored words.")
        circuit.bundle(video_input(bits))
        module = receiver(f"{self.prefix}_receiver", bits, beats, slots, self.height, drain)
        circuit.instance(module, "receiver", **pins)
        planes = unpack.build(circuit, "incoming", lanes, {"pixel": circuit["received"]})
        restart, advance = (
            clocked.delay(f"incoming_{pulse}", circuit[f"received_{pulse}"], unpack.latency)
            for pulse in ("restart", "advance")
        )
        return Link(restart, advance, planes)

    def send(self, clocked: Clocked, words: Word, valid: Word, under_way: int) -> None:
        """Once `room` falls, up to `under_way` more beats come."""
        circuit, lanes, bits, pack = clocked.circuit, self.lanes, self.format.bits, self.pack
        last_bits, beats = ((self.width - 1) % lanes + 1) * bits, -(-self.width // lanes)
        circuit.section("From stored words to video.")
        circuit.bundle(video_output(lanes * bits))
        name = f"{self.prefix}_sender"
        circuit.instance(
            sender(name, lanes * bits, last_bits, beats, self.height, under_way + pack.latency),
            "sender",
            beat=pack.build(circuit, "outgoing", lanes, {"word": words})["pixel"],
            push=clocked.delay("outgoing_valid", valid, pack.latency),
        )

    def begin_stream(self, lag: int) -> tuple[Circuit, Clocked, Link]:
        """A stream's top module, as far as its first stage. `lag` is that of its result."""
        circuit, clocked = clocked_circuit()
        circuit.flags("output", error="a frame was malformed")
        beats = -(-self.width // self.lanes)
        return circuit, clocked, self.receive(clocked, beats, lag, may_begin=1, give_up=0)

    def end_stream(self, clocked: Clocked, result: Word, link: Link, depth: int) -> None:
        """`link` has the result's controls, which `depth` stages have delayed."""
        circuit, valid = clocked.circuit, link.advance
        if link.lag:
            circuit.section("The first beats after a restart only fill the stages.")
            counting = clocked.cleared_by(link.restart).when(link.advance)
            fills = circuit.and_("fills", link.advance, Counter(counting, "filling", link.lag).last)
            note = "the picture has reached the last stage's output"
            valid = circuit.and_(
                "result_valid", link.advance, counting.sticky("filled", fills, note)
            )
        self.send(clocked, result, valid, under_way=1 + self.unpack.latency + depth)


def stream_timing(ends: VideoEnds, pause: int, latency: int) -> str:
    return _STREAM_TIMING.format(video=ends.text(), pause=pause, latency=latency)


def checked_lanes(lanes: int, width: int, format: PixelFormat) -> int:
    """Bits fill whole bytes, even if a line is shorter than that."""
    if format.kind != "bit":
        return whole(lanes, f"lanes at width {width}", 1, min(width, MAX_LANES))
    most = min(-(-width // _BYTE) * _BYTE, MAX_LANES)
    if whole(lanes, f"lanes at width {width}", 1, most) % _BYTE:
        raise InputError(
            f"--pixels bit puts 8 pixels in a byte, so --lanes {lanes} must be 8, 16, ..."
        )
    return lanes


def lanes_at(width: int, lanes: int, old_width: int, format: PixelFormat) -> int:
    """For a design at another width: a whole row if it had that, else as many as still fit."""
    row = -(-width // _BYTE) * _BYTE if format.kind == "bit" else width
    return row if lanes == old_width else min(lanes, row)


def store_port_lanes(lanes: int, format: PixelFormat) -> int:
    """A frame engine's ports are narrower than its words: up to 8 pixels, or 8 bytes of bits."""
    unit = _BYTE if format.kind == "bit" else 1
    return max(n * unit for n in range(1, _MOST_PORT_LANES + 1) if lanes % (n * unit) == 0)


def check_torus(width: int, lanes: int) -> None:
    if width % lanes:
        fewer = max(n for n in range(1, lanes) if width % n == 0)
        raise InputError(
            f"on a torus the lanes must divide the width, "
            f"but {lanes} does not divide {width}. Try --lanes {fewer}"
        )
