"""What every architecture has in common: its names, its datasheet and its files."""

import json
import textwrap
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from cnn_hdl.chain.kind import StageKind
from cnn_hdl.emit.block import block_for, signals_for
from cnn_hdl.emit.text import quoted, table_text
from cnn_hdl.emit.verilog import verilog_files
from cnn_hdl.export.fusesoc import core_files
from cnn_hdl.export.output import OutputFolder
from cnn_hdl.export.plain_bench.text import bench_files
from cnn_hdl.export.plain_bench.vectors import Vectors
from cnn_hdl.export.software import software_files
from cnn_hdl.interface.encoding import NO_CODE, Encoding
from cnn_hdl.interface.manifest import Manifest
from cnn_hdl.interface.manifest_file import MANIFEST_FILE
from cnn_hdl.interface.port_styles import PLAIN
from cnn_hdl.interface.registers import RegisterMap
from cnn_hdl.interface.runs import Request
from cnn_hdl.logic.module import Module
from cnn_hdl.logic.names import identifier
from cnn_model import InputError, Network, Program
from cnn_model.arithmetic.system import System
from cnn_model.board import check_size
from cnn_model.errors import warn
from cnn_model.fixed import Format
from cnn_model.running.start import Picture, Pictures
from cnn_model.support.atomic import PathLike


class Subject(NamedTuple):
    """The template or the program that a design computes."""

    kind: str
    name: str
    description: str
    boundary: str
    default_format: Format  # which needs no flags
    toml: str
    is_in: Callable[[Path], bool]  # whether a file holds it


class Design(ABC):
    """Hardware for one network or program, at one size.

    Every module's name starts with `name`, if given.
    """

    architecture: ClassVar[str]
    _port_style = PLAIN  # unless a video design is given another

    def __init__(
        self,
        network: Network | Program,
        *,
        width: int,
        height: int,
        fuse: bool = False,
        name: str | None = None,
    ) -> None:
        self.network, self.fuse, self.name = network, bool(fuse), name
        self.width, self.height = check_size(width, height)
        self._prefix = identifier(self._subject.name) if name is None else _checked_name(name)

    @property
    @abstractmethod
    def generations_per_clock(self) -> float:
        """How many cells go one generation on in a clock, averaged over a long run."""

    @abstractmethod
    def resized(self, width: int, height: int) -> "Design":
        """The same design at another size."""

    @property
    def top(self) -> str:
        """The name of the top module."""
        return f"{self._prefix}_{self.architecture}"

    @cached_property
    def verilog(self) -> dict[str, str]:
        """Each Verilog file's text by its name."""
        return verilog_files(self._top_module)

    def signals(self) -> dict[str, Any]:
        """A new MyHDL signal for each port, by the port's name."""
        return signals_for(self._top_module)

    @cached_property
    def block(self) -> Callable[..., Any]:
        """The design as a MyHDL block, which takes a signal for each port: `block(**signals())`."""
        return block_for(self._top_module)

    @property
    def manifest(self) -> dict[str, Any]:
        """What `manifest.json` holds."""
        return self._manifest.to_json()

    def write(self, folder: PathLike, *, overwrite: bool = False) -> list[Path]:
        """Write the Verilog, its template and the manifest, and give the Verilog files' paths.

        They replace an earlier design of the same name. Without `overwrite`, InputError is raised
        if that would change a file of the user's, or harm another design in the folder.
        """
        return self._write_with(folder, "write", {}, overwrite)

    def write_core(self, folder: PathLike, *, overwrite: bool = False) -> list[Path]:
        """`write`, and add a FuseSoC core, its bench and an instantiation example.

        A design with registers also gets their SystemRDL description and a C driver.
        Give the paths of the Verilog and then of those.
        """
        bench = bench_files(self._manifest, self._seeded_vectors())
        software = software_files(self._manifest, self._registers)
        extras = core_files(self._manifest, bench, software) | software
        return self._write_with(folder, "generate", extras, overwrite)

    def write_vectors(
        self,
        folder: PathLike,
        board: Picture,
        *,
        steps: int | None = None,
        generations: int | None = None,
        initial: Picture | None = None,
        bias_map: Picture | None = None,
        mask: Picture | None = None,
        inputs: Mapping[str, Picture] | None = None,
        overwrite: bool = False,
    ) -> list[Path]:
        """`write`, and add a self-checking Verilog bench with `$readmemh` files for this run.

        Give the paths of the Verilog and then of those.
        """
        request = Request(Pictures(board, initial, bias_map, mask), inputs, steps, generations)
        bench = bench_files(self._manifest, self._vectors(request))
        paths = self._write_with(folder, "vectors", bench, overwrite)
        if others := sorted(set(Path(folder).glob("*.v")) - set(paths)):
            warn(f"{others[0]} is not part of this bench, but *.v would take it in")
        return paths

    def _write_with(
        self, folder: PathLike, command: str, extras: dict[str, str], overwrite: bool
    ) -> list[Path]:
        output = OutputFolder(folder, command, self.top, self.verilog, overwrite)
        texts = {
            **self.verilog,
            **extras,
            MANIFEST_FILE: json.dumps(self.manifest, indent=2) + "\n",
        }
        files = {name: text.encode() for name, text in texts.items()}
        output.write(files | {self._template_file: self._template_bytes(folder)})
        return [Path(folder, name) for name in (*self.verilog, *extras)]

    def _template_bytes(self, folder: PathLike) -> bytes:
        """A file that already gives this subject stays as the user has it, comments and all."""
        path = Path(folder, self._template_file)
        with suppress(InputError, OSError):
            if path.is_file() and self._subject.is_in(path):
                return path.read_bytes()
        return self._subject.toml.encode()

    @cached_property
    def _top_module(self) -> Module:
        return self._port_style.applied_to(self._module)

    @property
    def _registers(self) -> RegisterMap | None:
        return None

    @property
    @abstractmethod
    def _subject(self) -> Subject: ...

    @property
    @abstractmethod
    def _manifest(self) -> Manifest: ...

    @property
    @abstractmethod
    def _module(self) -> Module: ...

    @property
    @abstractmethod
    def _encodings(self) -> dict[str, Encoding]: ...

    @abstractmethod
    def _computation(self) -> tuple[str, str]:
        """The title and the text of the header's section on what the design computes."""

    @abstractmethod
    def _seeded_vectors(self) -> Vectors: ...

    @abstractmethod
    def _vectors(self, request: Request) -> Vectors: ...

    def _common_fields(self) -> dict[str, Any]:
        """Those of the manifest that every design has."""
        return {
            "generator": f"dtcnn {version('dtcnn')}",
            "name": self.name,
            "top": self.top,
            "files": list(self.verilog),
            "template": self._subject.name,
            "width": self.width,
            "height": self.height,
            "boundary": self._subject.boundary,
            **vars(self.network.format),
            "ports": self._top_module.ports,
            "port_style": self._port_style,
            "encodings": self._encodings,
        }

    @property
    def _stage_kinds(self) -> list[StageKind]:
        """Each kind of stage whose weights are constants."""
        return []

    @property
    def _template_file(self) -> str:
        return f"{self.top}.toml"

    def _datasheet(self, summary: str, timing: str) -> str:
        """The top module's header."""
        subject, format = self._subject, self.network.format
        about = f"{subject.kind} {quoted(subject.name)}"
        if subject.description:
            about += f": {quoted(subject.description)}"
        numbers = (
            f"A signal's code is its value times {format.one} (F = {format.signal_frac}); +1 is "
            f"alive or black. Constants have C = {format.weight_frac} fraction bits. Rounding is "
            f"{format.rounding}, and the boundary is {subject.boundary}."
        )
        tables = (_describe(plane, each) for plane, each in self._encodings.items())
        title, computation = self._computation()
        sections = [
            _fill(f"{self.top}: {summary}"),
            textwrap.fill(about, 94, subsequent_indent="| "),  # users' text never starts a line
            "Timing\n" + textwrap.indent(textwrap.dedent(timing).strip(), "  "),
            f"{title}\n" + textwrap.indent(computation, "  "),
            "Numbers\n" + textwrap.indent("\n".join([_fill(numbers), *tables]), "  "),
            f"Made by dtcnn {version('dtcnn')} with MyHDL. To make it again, in its folder:\n"
            f"  dtcnn generate {self._template_file} {' '.join(self._flags())} -o .",
        ]
        return "\n\n".join(sections)

    def _flags(self) -> list[str]:
        """The command's flags for this design. The template's file holds all its other settings."""
        format, defaults = vars(self.network.format), vars(self._subject.default_format)
        changed = (key for key, default in defaults.items() if format[key] != default)
        flags = [f"--size {self.width}x{self.height}"]
        if self.fuse:
            flags.append("--fuse")
        if self.name is not None:
            flags.append(f"--name {self.name}")
        if self._port_style != PLAIN:
            flags.append(f"--ports {self._port_style.name}")
        return flags + [f"--{key.replace('_', '-')} {format[key]}" for key in changed]


def manifest_of(design: Design) -> Manifest:
    """`Design.manifest` is this, as plain data."""
    return design._manifest


def stage_systems(design: Design) -> list[list[System]]:
    """What each entry of the manifest's `arithmetic` computes, by mode."""
    return [systems for _, systems in design._stage_kinds]


def module_of(design: Design) -> Module:
    return design._top_module


def _checked_name(name: str) -> str:
    usable = identifier(str(name))
    if not isinstance(name, str) or name != usable:
        raise InputError(f"the name {name!r} cannot start a module's name; try {usable!r}")
    return name


def _describe(plane: str, encoding: Encoding) -> str:
    start = f"{plane} is stored as a word of {bits_text(encoding.bits)}"
    if encoding.spacing:
        times = f"{encoding.spacing} * " if encoding.spacing > 1 else ""
        return f"{start}, from 0 to {encoding.top}: code = {times}word - {-encoding.codes[0]}."
    codes = ["-" if code == NO_CODE else str(code) for code in encoding.codes.tolist()]
    rows = [
        [f"word {first:2}:", *(code.rjust(5) for code in (codes[first:] + [""] * 8)[:8])]
        for first in range(0, len(codes), 8)
    ]
    return f"{start}, with these codes (- is never stored):\n" + textwrap.indent(
        table_text(rows), "  "
    )


def bits_text(bits: int) -> str:
    return "1 bit" if bits == 1 else f"{bits} bits"


def _fill(text: str) -> str:
    return textwrap.fill(text, 94, break_on_hyphens=False)
