"""A program as a stream: video in, one pipeline, and video out."""

from functools import cached_property, partial
from typing import Any

from cnn_hdl.chain.layout import layout_for
from cnn_hdl.designs.program_design import ProgramDesign
from cnn_hdl.designs.video_ends import stream_timing
from cnn_hdl.interface.manifest import Tap
from cnn_hdl.interface.program_manifest import ProgramStreamManifest, Shown
from cnn_hdl.logic.module import Module
from cnn_hdl.program.operations import Lowered
from cnn_hdl.program.pipeline import Pipeline, pictures_read, unrolled
from cnn_model import InputError, Program


class ProgramStream(ProgramDesign):
    architecture = "stream"

    def __init__(self, network: Program, **options: Any) -> None:
        super().__init__(network, **options)
        self._operations = unrolled(self._lowered)
        layout = partial(layout_for, **self._size, gaps=True)
        self._pipeline = Pipeline(self._operations, layout, self._prefix)
        self.stages = sum(each.steps or 0 for each in self._operations.values() if not each.is_copy)
        read = {p for each in self._operations.values() for p in pictures_read(each).values()}
        loaded = {plane: each for plane, each in self._lowered.inputs.items() if each in read}
        self._make_ends(loaded, self.lanes)

    @property
    def generations_per_clock(self) -> float:
        """A program has no generations, so this counts the pixels of its result."""
        return self.width * self.height / (self._beats * self.height + self._pause)

    @property
    def _beats(self) -> int:
        return -(-self.width // self.lanes)

    @property
    def _pause(self) -> int:
        return self._pipeline.lag + 1

    @property
    def _latency(self) -> int:
        return self._ends.latency + self._pipeline.depth + self._pipeline.lag

    @cached_property
    def _manifest(self) -> ProgramStreamManifest:
        shown = [
            Shown(place, each.call.statement.number, each.target.encoding.bits)
            for place, each in self._operations.items()
        ]
        return ProgramStreamManifest(
            **self._common_fields(),
            stages=max(self._pipeline.depth, 1),
            line_beats=self._beats,
            halo=(0, 0),
            blanking=self._pause,
            latency=self._latency,
            shown=shown,
        )

    def _build(self) -> tuple[Module, list[Tap]]:
        circuit, clocked, received = self._ends.begin_stream(self._pipeline.lag)
        result, taps = self._pipeline.build(clocked, received, self._lowered.inputs, self.lanes)
        self._ends.end_stream(clocked, result.beat, result.link, result.depth)
        summary = f"a program of {self.stages} stage(s) on {self.width}x{self.height} video."
        timing = stream_timing(self._ends, self._pause, self._latency)
        return circuit.finish(self.top, self._datasheet(summary, timing)), taps


def can_be_a_stream(program: Program) -> bool:
    lowered = Lowered(program)
    try:
        unrolled(lowered)
    except InputError:
        return False
    return True
