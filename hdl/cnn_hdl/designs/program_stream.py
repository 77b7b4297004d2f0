"""A program as a stream: video in, one pipeline, and video out."""

from functools import cached_property
from typing import Any

from cnn_hdl.chain.kind import StageKind
from cnn_hdl.designs.program_design import ProgramDesign
from cnn_hdl.designs.stream_shell import StreamShell
from cnn_hdl.interface.manifest import Tap
from cnn_hdl.interface.program_manifest import ProgramStreamManifest, Shown
from cnn_hdl.interface.registers import RegisterMap
from cnn_hdl.logic.module import Module
from cnn_hdl.program.operations import Lowered
from cnn_hdl.program.pipeline import Pipeline, pictures_read, unrolled
from cnn_model import InputError, Program


class ProgramStream(ProgramDesign):
    architecture = "stream"

    def __init__(self, network: Program, **options: Any) -> None:
        if options.get("programmable"):
            raise InputError(
                f"{network.name!r} is a program, and a programmable stream holds one template; "
                "use --arch frame"
            )
        super().__init__(network, **options)
        self._operations = unrolled(self._lowered)
        self._pipeline = Pipeline(self._operations, self._layout_for, self._prefix)
        self._make_settable(self._pipeline.layouts)
        self.stages = sum(each.steps or 0 for each in self._operations.values() if not each.is_copy)
        read = {p for each in self._operations.values() for p in pictures_read(each).values()}
        loaded = {plane: each for plane, each in self._lowered.inputs.items() if each in read}
        self._make_ends(loaded, self.lanes)
        pipeline = self._pipeline
        self._shell = StreamShell(self._ends, self._settable, pipeline.lag, pipeline.depth)

    @property
    def generations_per_clock(self) -> float:
        """A program has no generations, so this counts the pixels of its result."""
        return self.width * self.height / self._shell.frame_clocks

    @property
    def _registers(self) -> RegisterMap | None:
        return self._shell.registers

    @property
    def _stage_kinds(self) -> list[StageKind]:
        return self._pipeline.stage_kinds

    @cached_property
    def _manifest(self) -> ProgramStreamManifest:
        shown = [
            Shown(place, each.call.statement.number, each.target.encoding.bits)
            for place, each in self._operations.items()
        ]
        return ProgramStreamManifest(
            **self._common_fields() | self._shell.manifest_fields(self._subject.toml),
            stages=max(self._pipeline.depth, 1),
            line_beats=self._shell.beats,
            halo=(0, 0),
            shown=shown,
        )

    def _build(self) -> tuple[Module, list[Tap]]:
        circuit, clocked, received = self._shell.begin()
        result, taps = self._pipeline.build(clocked, received, self._lowered.inputs, self.lanes)
        self._shell.end(clocked, result.beat, result.link)
        summary = f"a program of {self.stages} stage(s) on {self.width}x{self.height} video."
        return circuit.finish(self.top, self._datasheet(summary, self._shell.text())), taps


def can_be_a_stream(program: Program) -> bool:
    lowered = Lowered(program)
    try:
        unrolled(lowered)
    except InputError:
        return False
    return True
