"""The stream: video in, a fixed number of steps, and video out."""

from functools import cached_property

from cnn_hdl.chain.chain import Link
from cnn_hdl.chain.layout import Layout
from cnn_hdl.designs.video import Streaming
from cnn_hdl.interface.manifest import StreamManifest, Tap
from cnn_hdl.logic.clocked import Clocked, Counter, clocked_circuit
from cnn_hdl.logic.module import Module
from cnn_hdl.logic.word import Word
from cnn_model import InputError

_TIMING = """\
Both ports are AXI4-Stream video, with full back-pressure.
{video}
The core takes a beat each clock. After a frame it pauses for {pause} clocks, while it sends that
frame's last lines. So while the sink is ready, it takes every beat of a source that cannot
wait, given {pause} idle clocks between frames. Lines need no gap.
Latency: with no gap or stall, a beat's result leaves {latency} clocks after the beat came in.
A frame with a misplaced tuser or tlast still comes out at full size, with wrong pixels.
error is high from then until a good frame has gone in. Input is dropped up to the next tuser."""


_RECEIVER_CLOCKS = _SENDER_CLOCKS = 2


class Stream(Streaming):
    """Line buffers and a chain of stages between two AXI4-Stream video ports."""

    architecture = "stream"

    def _check(self) -> None:
        if self._system.boundary == "wrap":
            raise InputError(
                "a stream cannot wrap, as its first row would need its last; use --arch frame"
            )

    @property
    def generations_per_clock(self) -> float:
        clocks = self._layout.beats * self.height + self._pause
        return self.width * self.height * self.stages / self._stages_per_generation / clocks

    @cached_property
    def _manifest(self) -> StreamManifest:
        return StreamManifest(**self._common_fields(), blanking=self._pause, latency=self._latency)

    @cached_property
    def _layout(self) -> Layout:
        return self._layout_with(gaps=True)

    @property
    def _port_lanes(self) -> int:
        return self.lanes

    @property
    def _pause(self) -> int:
        return self._chain.lag + 1

    @property
    def _latency(self) -> int:
        ports = _RECEIVER_CLOCKS + self._unpack.latency + self._pack.latency + _SENDER_CLOCKS
        return ports + self.stages + self._chain.lag

    def _build(self) -> tuple[Module, list[Tap]]:
        circuit, clocked = clocked_circuit()
        circuit.flags("output", error="a frame was malformed")
        received = self._receive(
            clocked, self._layout.beats, self._chain.lag, may_begin=1, give_up=0
        )
        links = self._chain.build(clocked, received)
        result, valid = links[-1].planes[self._system.result], _in_picture(clocked, links[-1])
        self._send(clocked, result, valid, under_way=1 + self._unpack.latency + self.stages)
        steps = self.stages * self._steps_per_clock
        summary = (
            f"{steps} step(s) of a cellular neural network on {self.width}x{self.height} video."
        )
        timing = _TIMING.format(video=self._video_text(), pause=self._pause, latency=self._latency)
        header = self._datasheet(summary, timing)
        return circuit.finish(self.top, header), [link.tap(self._system.updated) for link in links]


def _in_picture(clocked: Clocked, link: Link) -> Word:
    """High for the link's beats that are of the picture, and not from filling the stages."""
    if link.lag == 0:
        return link.advance
    circuit = clocked.circuit
    circuit.section("The first beats after a restart only fill the stages.")
    counting = clocked.cleared_by(link.restart).when(link.advance)
    fills = circuit.and_("fills", link.advance, Counter(counting, "filling", link.lag).last)
    filled = counting.sticky("filled", fills, "the picture has reached the last stage's output")
    return circuit.and_("result_valid", link.advance, filled)
