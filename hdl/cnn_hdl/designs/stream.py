"""The stream: video in, a fixed number of steps, and video out."""

from functools import cached_property

from cnn_hdl.chain.layout import Layout
from cnn_hdl.designs.program_stream import ProgramStream
from cnn_hdl.designs.video import Streaming
from cnn_hdl.designs.video_ends import stream_timing
from cnn_hdl.interface.manifest import StreamManifest, Tap
from cnn_hdl.logic.module import Module
from cnn_model import InputError


class Stream(Streaming):
    """Line buffers and a chain of stages between two AXI4-Stream video ports."""

    architecture = "stream"
    _for_a_program = ProgramStream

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
    def _only_length(self) -> int:
        return self.stages * self._steps_per_clock

    @property
    def _pause(self) -> int:
        return self._chain.lag + 1

    @property
    def _latency(self) -> int:
        return self._ends.latency + self.stages + self._chain.lag

    def _build(self) -> tuple[Module, list[Tap]]:
        circuit, clocked, received = self._ends.begin_stream(self._chain.lag)
        links = self._chain.build(clocked, received)
        self._ends.end_stream(
            clocked, links[-1].planes[self._system.result], links[-1], self.stages
        )
        steps = self._only_length
        summary = (
            f"{steps} step(s) of a cellular neural network on {self.width}x{self.height} video."
        )
        header = self._datasheet(summary, stream_timing(self._ends, self._pause, self._latency))
        return circuit.finish(self.top, header), [link.tap(self._system.updated) for link in links]
