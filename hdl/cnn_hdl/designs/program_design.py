"""What a program's stream and its frame engine have in common as designs."""

import textwrap
from abc import abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any, Self

from cnn_hdl.chain.layout import Layout, layout_for
from cnn_hdl.datapath import Datapath
from cnn_hdl.designs.design import Design, Subject
from cnn_hdl.designs.lanes import checked_lanes, lanes_at
from cnn_hdl.designs.network_design import template_subject
from cnn_hdl.designs.run_time import RunTime
from cnn_hdl.designs.settable import Settable, sizes_for
from cnn_hdl.designs.video_ends import VideoEnds
from cnn_hdl.emit.text import quoted
from cnn_hdl.export.plain_bench.program_vectors import program_vectors, seeded_program_vectors
from cnn_hdl.export.plain_bench.vectors import Vectors
from cnn_hdl.interface.encoding import Encoding
from cnn_hdl.interface.manifest import Tap
from cnn_hdl.interface.pixels import PixelFormat
from cnn_hdl.interface.port_styles import style_named
from cnn_hdl.interface.runs import Request, program_start
from cnn_hdl.logic.module import Module
from cnn_hdl.program.one_call import as_program
from cnn_hdl.program.operations import Lowered, Picture
from cnn_model import InputError, Network, Program
from cnn_model.fixed import decimal_text
from cnn_model.programs.files import program_toml, read_program
from cnn_model.programs.program import block_of
from cnn_model.programs.statements import RESULT, Call, For, While

_ROUNDINGS = {"rounding": "nearest", "weight_rounding": "nearest"}  # which no file holds


class ProgramDesign(Design):
    _settable: Settable

    def __init__(
        self,
        network: Network | Program,
        *,
        width: int,
        height: int,
        fuse: bool = False,
        stages: int | None = None,
        lanes: int = 1,
        pixels: str = "code",
        ports: str = "plain",
        name: str | None = None,
        **run_time: Any,
    ) -> None:
        self._run_time = RunTime(**run_time)
        self._run_time.check(self.architecture, isinstance(network, Program))
        self._program = network if isinstance(network, Program) else as_program(network)
        for flag, is_given in (("--fuse", fuse), ("--stages", stages is not None)):
            if is_given:
                raise InputError(f"a program's calls decide its stages, so it takes no {flag}")
        super().__init__(network, width=width, height=height, name=name)
        self._port_style = style_named(ports)
        self._format = PixelFormat(pixels, network.format.signal_frac)
        self.lanes = checked_lanes(lanes, self.width, self._format)
        self._size: dict[str, Any] = {
            "width": self.width,
            "height": self.height,
            "lanes": self.lanes,
        }
        folded = self._run_time.fix_parameters or self._run_time.programmable
        self._lowered = Lowered(self._program, fixed_parameters=folded)

    def resized(self, width: int, height: int) -> Self:
        lanes = lanes_at(width, self.lanes, self.width, self._format)
        options: dict[str, Any] = {"name": self.name, "pixels": self._format.kind}
        options |= {"ports": self._port_style.name, **vars(self._run_time)}
        return type(self)(self.network, width=width, height=height, lanes=lanes, **options)

    @abstractmethod
    def _build(self) -> tuple[Module, list[Tap]]:
        """The top module, and the taps that its manifest explains."""

    @cached_property
    def _built(self) -> tuple[Module, list[Tap]]:
        return self._build()

    @property
    def _module(self) -> Module:
        return self._built[0]

    def _layout_for(self, datapath: Datapath, stages: int) -> Layout:
        own = {"gaps": self.architecture == "stream", "resizable": self._run_time.resizable}
        return layout_for(datapath, stages, **self._size, **own)

    def _make_settable(self, layouts: Iterable[Layout]) -> None:
        self._settable = Settable(
            size=(self.width, self.height),
            sizes=sizes_for(layouts, **self._size) if self._run_time.resizable else None,
            parameters=self._lowered.parameters,
        )

    def _make_ends(self, loaded: Mapping[str, Picture], port_lanes: int) -> None:
        self._ends = self._ends_for(
            system=self._lowered.ports,
            loaded={plane: picture.encoding for plane, picture in loaded.items()},
            result=self._lowered.result.encoding,
            called={name: f"the input {quoted(name)}" for name in self._program.inputs},
            lanes=port_lanes,
        )
        self._ends.check_bits(lambda: self._ends.result.bits == 1)

    def _ends_for(self, **carried: Any) -> VideoEnds:
        """`carried` says what the ports carry. The rest is the design's own."""
        return VideoEnds(
            **carried,
            format=self._format,
            width=self.width,
            height=self.height,
            word_lanes=self.lanes,
            prefix=self._prefix,
            style=self._port_style,
            sizes=self._settable.sizes,
        )

    @cached_property
    def _subject(self) -> Subject:
        if isinstance(self.network, Network):
            return template_subject(self.network.template)
        program = replace(self.network, **_ROUNDINGS)  # type: ignore[arg-type]
        return Subject(
            kind="Program",
            name=program.name,
            description=program.description,
            boundary="each call's own",
            default_format=program.format,
            toml=program_toml(program),
            is_in=lambda path: read_program(path) == program,
        )

    @property
    def _encodings(self) -> dict[str, Encoding]:
        return {**self._ends.loaded, RESULT: self._ends.result}

    def _seeded_vectors(self) -> Vectors:
        return seeded_program_vectors(self._program, self._lowered.ports, self._manifest)

    def _vectors(self, request: Request) -> Vectors:
        start = program_start(self._program, self._lowered.ports, self._manifest, request)
        return program_vectors(self._program, self._lowered.ports, start)

    def _common_fields(self) -> dict[str, Any]:
        return super()._common_fields() | {
            **self._ends.manifest_fields(),
            "boundary": None,
            "steps_per_generation": 1,
            "steps_per_clock": 1,
            "planes": self._lowered.planes(self._encodings),
            "result": RESULT,
            "lanes": self.lanes,
            "taps": self._built[1],
            "arithmetic": [kind.arithmetic for kind in self._stage_kinds],
            "calls": len(self._lowered.calls),
        }

    def _computation(self) -> tuple[str, str]:
        program = self._program
        lines = [f"{name} = {decimal_text(value)}" for name, value in program.parameters.items()]
        kind = "after a reset" if self._lowered.parameters else "fixed in this design"
        lines = [f"Parameters, {kind}: {quoted(', '.join(lines))}."] if lines else []
        lines.append(
            f"The statements, with their numbers. {self._template_file} has the templates."
        )
        lines += _statement_lines(block_of(program), depth=0).values()
        return "Program", "\n".join(lines)

    def _flags(self) -> list[str]:
        own = f"--arch {self.architecture} --lanes {self.lanes} --pixels {self._format.kind}"
        return [*super()._flags(), own, *self._run_time.flags()]


def lowered_of(design: ProgramDesign) -> Lowered:
    return design._lowered


def _statement_lines(block: tuple[Call | For | While, ...], depth: int) -> dict[int, str]:
    lines: dict[int, str] = {}
    for item in block:
        number, _, text = item.statement
        lines.setdefault(
            number, f"{number:3} | {textwrap.indent(quoted(text)[1:-1], '    ' * depth)}"
        )
        if not isinstance(item, Call):
            lines = _statement_lines(item.body, depth + 1) | lines
    return dict(sorted(lines.items()))
