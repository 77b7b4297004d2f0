"""The flags that choose the hardware."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import click
import numpy as np

from cnn_model import InputError, Network
from cnn_model.errors import warn
from cnn_model.network import settling_length, system_of
from cnn_model.running.start import Pictures
from dtcnn.options import Size, group

if TYPE_CHECKING:
    from cnn_hdl import Design
    from cnn_hdl.interface.manifest import Manifest

_VIDEO_FLAGS = ("stages", "lanes", "pixels")


@dataclass(frozen=True)
class Flags:
    arch: str
    fuse: bool
    stages: int | None
    lanes: int | None
    pixels: str | None
    name: str | None = None

    def design(self, network: Network, size: Size, steps: int | None = None) -> "Design":
        """`steps` is the length of the run, which is a stream's number of stages by default."""
        from cnn_hdl import Array, Frame, Stream

        shared: dict[str, Any] = {
            "width": size[0],
            "height": size[1],
            "fuse": self.fuse,
            "name": self.name,
        }
        given = {key: vars(self)[key] for key in _VIDEO_FLAGS if vars(self)[key] is not None}
        if self.arch == "array":
            if given:
                raise InputError(f"--{next(iter(given))} needs --arch stream or --arch frame")
            return Array(network, **shared)
        if self.arch == "frame":
            return Frame(network, **shared, **given)
        per_generation = network.template.steps_per_generation
        if steps is None:
            steps = network.template.steps or per_generation
            if self.stages is None:
                _warn_if_unsettled(network)
        stages = (steps + per_generation - 1) // per_generation if self.fuse else steps
        given.setdefault("stages", stages)
        return Stream(network, **shared, **given)

    def design_to_run(self, network: Network, pictures: Pictures, steps: int | None) -> "Design":
        """A stream of no given length gets as many stages as the picture needs to settle."""
        if steps is None and self.arch == "stream" and self.stages is None:
            steps = settling_length(network, pictures)
        return self.design(network, pictures.boards()["input"].size, steps)

    def like(self, manifest: "Manifest") -> "Flags":
        """These flags, with the values from an existing design's manifest where none was given."""
        arch = manifest.architecture if self.arch == "array" else self.arch
        stored = {key: getattr(manifest, key, None) for key in ("stages", "lanes", "name")}
        missing: dict[str, Any] = {
            key: value for key, value in stored.items() if vars(self)[key] is None
        }
        return replace(self, arch=arch, fuse=self.fuse or manifest.steps_per_clock > 1, **missing)

    def check_size(self, size: Size | None) -> None:
        """Refuse a size before a board is made for it."""
        from cnn_hdl.designs.array import check_array_size

        if size is not None and self.arch == "array":
            check_array_size(*size)


def _warn_if_unsettled(network: Network) -> None:
    """A template with no length of its own runs until it settles, which a stream cannot do."""
    template = network.template
    if template.steps is not None or template.rule is not None:
        return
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
        default="array",
        show_default=True,
        help="array: a cell for each pixel. stream: video through line buffers. "
        "frame: those around a store on the chip.",
    ),
    click.option("--fuse", is_flag=True, help="A whole generation at a time, on one bit a cell."),
    click.option(
        "--stages",
        metavar="K",
        type=int,
        help="Steps in a chain.  [default: the run's length for a stream, 1 for a frame]",
    ),
    click.option("--lanes", metavar="P", type=int, help="Pixels a clock.  [default: 1]"),
    click.option(
        "--pixels",
        type=click.Choice(["code", "grey8"]),
        help="What the video ports carry: signed codes, or 8-bit grey.  [default: code]",
    ),
    click.option(
        "--name",
        metavar="NAME",
        help="What every module's name starts with.  [default: the template's name]",
    ),
)
