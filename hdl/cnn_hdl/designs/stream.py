"""The stream: video in, a fixed number of steps, and video out."""

from dataclasses import replace
from functools import cached_property, reduce
from typing import Any

from cnn_hdl.chain.chain import Chain, Link
from cnn_hdl.chain.kind import StageKind
from cnn_hdl.chain.layout import Layout
from cnn_hdl.datapath import Datapath
from cnn_hdl.datapath.programmable import ProgrammableDatapath
from cnn_hdl.designs.program_stream import ProgramStream
from cnn_hdl.designs.settable import Settable
from cnn_hdl.designs.stream_shell import StreamShell
from cnn_hdl.designs.video import Streaming
from cnn_hdl.interface.manifest import StreamManifest, Tap
from cnn_hdl.interface.programmable import (
    SETTABLE,
    Programmable,
    cannot_be_programmable,
    check_options,
    radius_for,
)
from cnn_hdl.interface.registers import RegisterMap
from cnn_hdl.logic.lag import Lag
from cnn_hdl.logic.module import Module
from cnn_model import InputError


class Stream(Streaming):
    """Line buffers and a chain of stages between two AXI4-Stream video ports."""

    architecture = "stream"

    @classmethod
    def _kind_for(cls, is_a_program: bool, programmable: bool) -> Any:
        if is_a_program:
            return ProgramStream
        return _ProgrammableStream if programmable else cls

    def _check(self) -> None:
        if self._system.boundary == "wrap":
            raise InputError(
                "a stream cannot wrap, as its first row would need its last; use --arch frame"
            )

    @property
    def generations_per_clock(self) -> float:
        clocks = self._shell.frame_clocks
        return self.width * self.height * self.stages / self._stages_per_generation / clocks

    @cached_property
    def _manifest(self) -> StreamManifest:
        own = self._shell.manifest_fields(self._subject.toml)
        return StreamManifest(**self._common_fields() | own)

    @cached_property
    def _layout(self) -> Layout:
        return self._layout_with(gaps=True)

    @cached_property
    def _chains(self) -> list[Chain]:
        return [Chain(self._datapath, self._layout, self._prefix)]

    @property
    def _stage_kinds(self) -> list[StageKind]:
        return [] if self._run_time.programmable else [self._chains[0].kind([self._system])]

    @cached_property
    def _shell(self) -> StreamShell:
        lag = reduce(Lag.plus, (chain.lag for chain in self._chains))
        return StreamShell(self._ends, self._settable, lag, self.stages)

    @property
    def _registers(self) -> RegisterMap | None:
        return self._shell.registers

    @property
    def _port_lanes(self) -> int:
        return self.lanes

    @property
    def _only_length(self) -> int:
        return self.stages * self._steps_per_clock

    def _build(self) -> tuple[Module, list[Tap]]:
        circuit, clocked, link = self._shell.begin()
        links: list[Link] = []
        for chain in self._chains:
            links += chain.build(clocked, link, first=len(links) + 1)
            link = links[-1]
        self._shell.end(clocked, link.planes[self._system.result], link)
        steps = self._only_length
        summary = (
            f"{steps} step(s) of a cellular neural network on {self.width}x{self.height} video."
        )
        header = self._datasheet(summary, self._shell.text())
        return circuit.finish(self.top, header), [link.tap(self._system.updated) for link in links]


class _ProgrammableStream(Stream):
    """Its template is in registers, which reset to the generated one."""

    def _choose_datapath(self) -> Datapath:
        return ProgrammableDatapath(self._shape, self.network.format, SETTABLE)

    def _check(self) -> None:
        super()._check()
        check_options(self.fuse, self._format.kind)

    @cached_property
    def _shape(self) -> Programmable:
        system = self._system
        return Programmable(
            radius=radius_for([self.network.template]),
            weight_bits=self._run_time.bits_of_a_weight,
            weight_frac=system.updates[0].surplus_bits,
            signal_frac=system.format.signal_frac,
            pictures=tuple(each.name for each in system.inputs),
        )

    @cached_property
    def _settable(self) -> Settable:
        with cannot_be_programmable(self._subject.name):
            template = self._shape.registers(self._system)
        return replace(super()._settable, programmable=self._shape, template=template)

    @cached_property
    def _chains(self) -> list[Chain]:
        """B * u + z is the same at every step, so only the first stage works it out."""

        def chain(stages: int, prefix: str, **role: bool) -> Chain:
            datapath = ProgrammableDatapath(self._shape, self.network.format, SETTABLE, **role)
            layout = replace(self._layout, stages=stages, loaded_planes=datapath.planes)
            return Chain(datapath, layout, prefix)

        if self.stages == 1:
            return [chain(1, self._prefix)]
        return [
            chain(1, f"{self._prefix}_first", gives_drive=True),
            chain(self.stages - 1, self._prefix, takes_drive=True),
        ]

    def _computation(self) -> tuple[str, str]:
        return "Weights after a reset", super()._computation()[1]
