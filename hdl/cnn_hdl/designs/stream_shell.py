"""What every stream has around its stages: its ports, its registers and its timing."""

import textwrap
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from cnn_hdl.buses.settings import place_registers, taken
from cnn_hdl.chain.chain import Link
from cnn_hdl.designs.settable import Settable
from cnn_hdl.designs.video_ends import VideoEnds
from cnn_hdl.interface.registers import RegisterMap, stream_registers
from cnn_hdl.logic.circuit import Circuit
from cnn_hdl.logic.clocked import Clocked, Counter, clocked_circuit
from cnn_hdl.logic.lag import Lag
from cnn_hdl.logic.word import HIGH, LOW, Word

_TIMING = """\
Both ports are AXI4-Stream video, with full back-pressure.
{video}
The core takes a beat each clock. After a frame it pauses for {pause} clocks, while it sends that
frame's last lines. So while the sink is ready, it takes every beat of a source that cannot
wait, given {pause} idle clocks between frames. Lines need no gap.
Latency: with no gap or stall, a beat's result leaves {latency} clocks after the beat came in.
A frame with a misplaced tuser or tlast still comes out at full size, with wrong pixels.
error is high from then until a good frame has gone in. Input is dropped up to the next tuser."""

_REGISTERS = """
s_axil is AXI4-Lite, with these registers. A frame keeps the settings that it began with.
To change several at once, write 1 to HOLD, then the settings, and then 0 to HOLD.
"""


@dataclass(frozen=True)
class StreamShell:
    """`lag` is that of the result, whose controls `depth` stages have delayed."""

    ends: VideoEnds
    settable: Settable
    lag: Lag
    depth: int

    @property
    def beats(self) -> int:
        return -(-self.ends.width // self.ends.lanes)

    @property
    def pause(self) -> int:
        return self.lag.at(self.beats) + 1

    @property
    def latency(self) -> int:
        return self.ends.latency + self.depth + self.lag.at(self.beats)

    @property
    def frame_clocks(self) -> int:
        return self.beats * self.ends.height + self.pause

    @cached_property
    def registers(self) -> RegisterMap | None:
        if not self.settable:
            return None
        return stream_registers(self.settable.size_registers, self.settable.other_registers)

    def manifest_fields(self, subject: str) -> dict[str, Any]:
        return {
            "blanking": self.pause,
            "latency": self.latency,
            "registers": self.registers.addresses if self.registers else {},
            "settings": self.settable.described(subject, self.registers, (self.lag.lines, 0)),
        }

    def text(self) -> str:
        timing = _TIMING.format(video=self.ends.text(), pause=self.pause, latency=self.latency)
        if self.registers is None:
            return timing
        table = textwrap.indent(self.registers.text(), "  ")
        return timing + _REGISTERS + table + self.settable.text()

    def begin(self) -> tuple[Circuit, Clocked, Link]:
        """The top module, as far as its first stage."""
        circuit, clocked = clocked_circuit()
        circuit.flags("output", error="a frame was malformed")
        asked, may_take = self._place_registers(circuit)
        link = self.ends.receive(clocked, self.lag, asked, may_take, may_begin=1, give_up=0)
        if asked:
            circuit.section("The settings reach the first stage with their frame.")
            wait = self.ends.unpack.latency - 1
            arrives = clocked.delay("settings_arrive", circuit["received_restart"], wait)
            link = replace(link, settings=taken(circuit, arrives, link.settings, "incoming_"))
        return circuit, clocked, link

    def end(self, clocked: Clocked, result: Word, link: Link) -> None:
        """`link` has the result's controls."""
        circuit, valid, pins = clocked.circuit, link.advance, {}
        if link.lag or self.settable.sizes:
            circuit.section("The first beats after a restart only fill the stages.")
            valid = circuit.and_("result_valid", link.advance, _filled(clocked, link))
        if self.settable.sizes:
            words = {"restart": link.restart, **{n: link.settings[n] for n in ("beats", "rows")}}
            late = self.ends.pack.latency
            pins = {n: Clocked(circuit).delay(f"outgoing_{n}", w, late) for n, w in words.items()}
        self.ends.send(clocked, result, valid, 1 + self.ends.unpack.latency + self.depth, **pins)

    def _place_registers(self, circuit: Circuit) -> tuple[dict[str, Word], Word]:
        """What they ask for, and whether a frame may take that."""
        if self.registers is None:
            return {}, HIGH
        circuit.section("The registers.")
        place_registers(circuit, self.ends.prefix, self.registers)
        size = self.settable.asked_size(circuit, self.ends.prefix)
        unready = circuit.or_(
            "unready", circuit["hold_register"], circuit["bad_size"] if size else LOW
        )
        return size | self.settable.asked_numbers(circuit), circuit.not_("may_take", unready)


def _filled(clocked: Clocked, link: Link) -> Word:
    circuit, note = clocked.circuit, "the picture has reached the last stage's output"
    if not link.lag:
        return circuit.not_("filled", link.restart, note)
    counting = clocked.cleared_by(link.restart).when(link.advance)
    fills = circuit.and_("fills", link.advance, Counter(counting, "filling", link.lag).last)
    return counting.sticky("filled", fills, note)
