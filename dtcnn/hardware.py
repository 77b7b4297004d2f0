"""The flags that choose the hardware."""

import warnings
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import click
import numpy as np

from cnn_model import InputError, Network, Program, load_program
from cnn_model.analysis.settling import settling
from cnn_model.errors import warn
from cnn_model.network import settling_length, system_of
from cnn_model.running.start import Pictures
from dtcnn.options import Size, group

if TYPE_CHECKING:
    from cnn_hdl import Design
    from cnn_hdl.interface.manifest import Manifest

_VIDEO_FLAGS = (
    "stages",
    "lanes",
    "pixels",
    "ports",
    "resizable",
    "programmable",
    "fix_parameters",
    "weight_bits",
    "memories",
    "instructions",
)
_PIXELS_IN_A_BYTE = 8


@dataclass(frozen=True)
class Flags:
    arch: str | None
    fuse: bool
    stages: int | None
    lanes: int | None
    pixels: str | None
    name: str | None = None
    ports: str | None = None
    resizable: bool | None = None
    programmable: bool | None = None
    fix_parameters: bool | None = None
    weight_bits: int | None = None
    memories: int | None = None
    instructions: int | None = None

    @property
    def default_lanes(self) -> int:
        return _PIXELS_IN_A_BYTE if self.pixels == "bit" else 1

    def design(self, subject: Network | Program, size: Size, steps: int | None = None) -> "Design":
        """`steps` is the length of the run, which is a stream's number of stages by default."""
        from cnn_hdl import Array, Frame, Stream

        shared: dict[str, Any] = {
            "width": size[0],
            "height": size[1],
            "fuse": self.fuse,
            "name": self.name,
        }
        given = {key: vars(self)[key] for key in _VIDEO_FLAGS if vars(self)[key] is not None}
        arch = self.architecture_for(subject)
        if arch == "array":
            if given and isinstance(subject, Network):
                flag = next(iter(given)).replace("_", "-")
                raise InputError(f"--{flag} needs --arch stream or --arch frame")
            return Array(subject, **shared)  # type: ignore[arg-type]  # it refuses a program
        given.setdefault("lanes", self.default_lanes)
        if arch == "frame":
            return Frame(subject, **shared, **given)
        if isinstance(subject, Network) and self.stages is None:
            per_generation = subject.template.steps_per_generation
            steps = _own_length(subject) if steps is None else steps
            given["stages"] = -(-steps // per_generation) if self.fuse else steps
        return Stream(subject, **shared, **given)

    def architecture_for(self, subject: Network | Program) -> str:
        from cnn_hdl.designs.program_stream import can_be_a_stream

        if self.arch is not None or isinstance(subject, Network):
            return self.arch or "array"
        return "stream" if not self.programmable and can_be_a_stream(subject) else "frame"

    def design_to_run(
        self, subject: Network | Program, pictures: Pictures, steps: int | None
    ) -> "Design":
        """A stream of no known length gets as many stages as the picture needs to settle."""
        is_open = steps is None and self.arch == "stream" and self.stages is None
        if is_open and isinstance(subject, Network) and settling(system_of(subject)) is None:
            steps = settling_length(subject, pictures)
        return self.design(subject, pictures.boards()["input"].size, steps)

    def like(self, manifest: "Manifest") -> "Flags":
        """These flags, with the values from an existing design's manifest where none was given."""
        from cnn_hdl.interface.program_manifest import ProgramManifest

        arch = manifest.architecture if self.arch in (None, "array") else self.arch
        stored = {key: getattr(manifest, key, None) for key in ("stages", "lanes", "name")}
        stored["pixels"] = getattr(getattr(manifest, "pixels", None), "kind", None)
        stored["ports"] = None if manifest.architecture == "array" else manifest.port_style.name
        if isinstance(manifest, ProgramManifest):
            del stored["stages"]
        stored |= _run_time_flags(manifest)
        missing: dict[str, Any] = {
            key: value for key, value in stored.items() if vars(self)[key] is None
        }
        return replace(self, arch=arch, fuse=self.fuse or manifest.steps_per_clock > 1, **missing)

    def check_size(self, size: Size | None, template: str) -> None:
        """Refuse a size before a board is made for it."""
        from cnn_hdl.designs.array import MAX_CELLS, check_array_size

        if size is None or size[0] * size[1] <= MAX_CELLS or self.arch not in (None, "array"):
            return
        if self.arch == "array" or not _is_a_program(template):
            check_array_size(*size)


def _run_time_flags(manifest: "Manifest") -> dict[str, Any]:
    """Those that the design was made with."""
    from cnn_hdl.loading import settings_of

    if (settings := settings_of(manifest)) is None:
        return {}
    shape, store = settings.programmable, settings.store
    return {
        "resizable": settings.resizing and True,
        "programmable": shape and True,
        "weight_bits": shape and shape.weight_bits,
        "memories": store and store.memories,
        "instructions": store and store.instructions,
    }


def _is_a_program(name_or_path: str) -> bool:
    try:
        with warnings.catch_warnings(action="ignore"):
            load_program(name_or_path)
    except InputError:
        return False
    return True


def _own_length(network: Network) -> int:
    """The template's length, else all the steps that it can need, else one generation."""
    template = network.template
    if template.steps:
        return template.steps
    if (known := settling(system_of(network))) is not None:
        return known.steps
    if template.rule is None:
        _warn_if_unsettled(network)
    return template.steps_per_generation


def _warn_if_unsettled(network: Network) -> None:
    """A template with no length of its own runs until it settles, which a stream cannot do."""
    template = network.template
    inputs = system_of(network).inputs
    noise = np.random.default_rng(0).uniform(-1, 1, (len(inputs), 32, 32))
    grey = dict(zip(inputs, noise, strict=True))
    pictures = Pictures(
        **{each.name: grey[each] > 0 if each.binary else grey[each] for each in grey}
    )
    how: dict[str, Any] = {"generations": 2, "engine": "reference", **pictures.keywords}
    if not network.run(pictures.boards()["input"], **how).settled:
        warn(
            f"one stage will not settle {template.name!r}; give --stages. "
            "`dtcnn run` says how many steps a picture takes"
        )


flags = group(
    "hardware_flags",
    Flags,
    click.option(
        "--arch",
        type=click.Choice(["array", "stream", "frame"]),
        help="array: a cell for each pixel. stream: video through line buffers. "
        "frame: those around a store on the chip.  [default: array; for a program, stream if "
        "it can be one, else frame]",
    ),
    click.option("--fuse", is_flag=True, help="A whole generation at a time, on one bit a cell."),
    click.option(
        "--stages",
        metavar="K",
        type=int,
        help="Steps in a chain.  [default: for a stream the steps that are needed, else 1]",
    ),
    click.option(
        "--lanes", metavar="P", type=int, help="Pixels a clock.  [default: 1, or 8 for bits]"
    ),
    click.option(
        "--pixels",
        type=click.Choice(["code", "grey8", "bit"]),
        help="What the video ports carry: signed codes, 8-bit grey, or eight binary pixels to a "
        "byte.  [default: code]",
    ),
    click.option(
        "--ports",
        type=click.Choice(["plain", "axi"]),
        help="plain: clk, and an active-high rst. axi: aclk, an active-low aresetn, awprot and "
        "arprot, for a vendor's block design.  [default: plain]",
    ),
    click.option(
        "--resizable", is_flag=True, default=None, help="Set the size at run time, up to --size."
    ),
    click.option(
        "--programmable",
        is_flag=True,
        default=None,
        help="Set the template at run time, or with --arch frame, a whole program.",
    ),
    click.option(
        "--weight-bits", metavar="N", type=int, help="Of a programmable weight.  [default: 16]"
    ),
    click.option(
        "--memories",
        metavar="N",
        type=int,
        help="Pictures that a programmable frame engine holds.  [default: 6]",
    ),
    click.option(
        "--instructions", metavar="N", type=int, help="Its room for a program.  [default: 128]"
    ),
    click.option(
        "--fix-parameters",
        is_flag=True,
        default=None,
        help="Make a program's parameters constants, and not registers.",
    ),
    click.option(
        "--name",
        metavar="NAME",
        help="What every module's name starts with.  [default: the template's name]",
    ),
)
