"""The stream: video in, a fixed number of steps, and video out."""

from functools import cached_property
from typing import Any

from cnn_hdl.logic.circuit import Circuit
from cnn_hdl.logic.clocked import Clocked, Counter
from cnn_hdl.logic.convert import convert
from cnn_hdl.logic.verilog import Module
from cnn_hdl.logic.word import HIGH, Word
from cnn_hdl.streaming.chain import Link
from cnn_hdl.streaming.design import Streaming
from cnn_hdl.streaming.layout import Layout
from cnn_model import InputError

_TIMING = """\
Both ports are AXI4-Stream video, with full back-pressure. rst is synchronous.
{video}
The core takes a beat each clock. After a frame it takes none for {pause} clocks, while it
sends that frame's last lines.
A frame with a misplaced tuser or tlast still comes out at full size, with wrong pixels.
error is high from then until a good frame has gone in. Input is dropped up to the next tuser."""


class Stream(Streaming):
    """Line buffers and a chain of stages between two AXI4-Stream video ports."""

    architecture = "stream"

    def _check(self) -> None:
        if self._quantised.boundary == "wrap":
            raise InputError(
                "a stream cannot wrap, as its first row would need its last; use --arch frame"
            )

    @property
    def generations_per_clock(self) -> float:
        clocks = self._layout.beats * self.height + self._pause
        return self.width * self.height * self.stages / self._passes_per_generation / clocks

    @cached_property
    def _layout(self) -> Layout:
        return self._layout_with(
            planes={plane: each.bits for plane, each in self._encodings.items()}, gaps=True
        )

    @property
    def _port_lanes(self) -> int:
        return self.lanes

    @property
    def _pause(self) -> int:
        return self._chain.lag + 1

    def _build(self) -> tuple[Module, list[dict[str, Any]]]:
        circuit = Circuit()
        clocked = Clocked(circuit, circuit.input("clk"), reset=circuit.input("rst"))
        room = circuit.net("room", 1, "the output's FIFO can take all that is under way")
        received = self._receive(clocked, HIGH, room, self._layout.beats, self._chain.lag)
        links = self._chain.build(
            clocked, Link(received.restart, received.advance, received.planes)
        )
        under_way = 1 + self._unpack.latency + self.stages
        self._send(clocked, links[-1].planes["y"], _in_picture(clocked, links[-1]), room, under_way)
        circuit.output("error", received.error, "a frame was malformed")
        steps = self.stages * self._steps_per_clock
        summary = (
            f"{steps} step(s) of a cellular neural network on {self.width}x{self.height} video."
        )
        header = self._datasheet(
            summary, _TIMING.format(video=self._video_text(), pause=self._pause)
        )
        return convert(circuit, self.top, header), [link.tap() for link in links]


def _in_picture(clocked: Clocked, link: Link) -> Word:
    """High for the link's beats that are of the picture, and not from filling the stages."""
    if link.lag == 0:
        return link.advance
    circuit = clocked.circuit
    counting = clocked.cleared_by(link.restart).when(link.advance)
    filled = circuit.net("filled", 1, "the picture has reached the last stage's output")
    counting.drive(
        filled, circuit.either("fills", filled, Counter(counting, "filling", link.lag).last)
    )
    return circuit.both("result_valid", link.advance, filled)
