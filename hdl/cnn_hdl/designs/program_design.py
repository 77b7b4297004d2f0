"""What a program's stream and its frame engine have in common as designs."""

import textwrap
from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any, Self

from cnn_hdl.designs.design import Design, Subject
from cnn_hdl.designs.video_ends import VideoEnds, checked_lanes, lanes_at
from cnn_hdl.emit.text import quoted
from cnn_hdl.export.plain_bench.program_vectors import program_vectors, seeded_program_vectors
from cnn_hdl.export.plain_bench.vectors import Vectors
from cnn_hdl.interface.encoding import Encoding
from cnn_hdl.interface.manifest import Tap
from cnn_hdl.interface.pixels import PixelFormat
from cnn_hdl.interface.planes import StoredPlane
from cnn_hdl.interface.port_styles import style_named
from cnn_hdl.interface.runs import Request, program_start
from cnn_hdl.logic.module import Module
from cnn_hdl.program.operations import Lowered, Picture
from cnn_model import InputError, Program
from cnn_model.arithmetic.system import System
from cnn_model.fixed import decimal_text
from cnn_model.programs.files import program_toml, read_program
from cnn_model.programs.program import block_of
from cnn_model.programs.statements import RESULT, Call, For, While

_ROUNDINGS = {"rounding": "nearest", "weight_rounding": "nearest"}  # which no file holds


class ProgramDesign(Design):
    network: Program

    def __init__(
        self,
        network: Program,
        *,
        width: int,
        height: int,
        fuse: bool = False,
        stages: int | None = None,
        lanes: int = 1,
        pixels: str = "code",
        ports: str = "plain",
        name: str | None = None,
    ) -> None:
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
        self._lowered = Lowered(network)

    def resized(self, width: int, height: int) -> Self:
        lanes = lanes_at(width, self.lanes, self.width, self._format)
        options: dict[str, Any] = {"name": self.name, "pixels": self._format.kind}
        options["ports"] = self._port_style.name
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

    def _make_ends(self, loaded: Mapping[str, Picture], port_lanes: int) -> None:
        self._ends = VideoEnds(
            system=self._lowered.ports,
            loaded={plane: picture.encoding for plane, picture in loaded.items()},
            result=self._lowered.result.encoding,
            called={name: f"the input {quoted(name)}" for name in self.network.inputs},
            format=self._format,
            width=self.width,
            height=self.height,
            lanes=port_lanes,
            prefix=self._prefix,
            style=self._port_style,
        )
        self._ends.check_bits(lambda: self._ends.result.bits == 1)

    @cached_property
    def _subject(self) -> Subject:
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
        return seeded_program_vectors(self.network, self._lowered.ports, self._manifest)

    def _vectors(self, request: Request) -> Vectors:
        start = program_start(self.network, self._lowered.ports, self._manifest, request)
        return program_vectors(self.network, self._lowered.ports, start)

    def _common_fields(self) -> dict[str, Any]:
        ports = self._lowered.ports
        names = {plane: getattr(start, "name", None) for plane, start in ports.planes}
        return super()._common_fields() | {
            **self._ends.manifest_fields(),
            "boundary": None,
            "steps_per_generation": 1,
            "steps_per_clock": 1,
            "planes": {p: StoredPlane(p == RESULT, None, names[p]) for p in self._encodings},
            "result": RESULT,
            "lanes": self.lanes,
            "taps": self._built[1],
            "calls": len(self._lowered.calls),
        }

    def _computation(self) -> tuple[str, str]:
        program = self.network
        lines = [f"{name} = {decimal_text(value)}" for name, value in program.parameters.items()]
        lines = [f"Parameters, fixed in this design: {quoted(', '.join(lines))}."] if lines else []
        lines.append(
            f"The statements, with their numbers. {self._template_file} has the templates."
        )
        lines += _statement_lines(block_of(program), depth=0).values()
        return "Program", "\n".join(lines)

    def _flags(self) -> list[str]:
        own = f"--arch {self.architecture} --lanes {self.lanes} --pixels {self._format.kind}"
        return [*super()._flags(), own]


def ports_of(design: ProgramDesign) -> System:
    """The design as its video ports show it: inputs and a result, with no step between them."""
    return design._lowered.ports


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
