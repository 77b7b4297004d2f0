"""The flags that choose the hardware."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import click

from cnn_model import Network
from dtcnn.options import Size, group

if TYPE_CHECKING:
    from cnn_hdl import Design


@dataclass(frozen=True)
class Flags:
    arch: str
    fuse: bool

    def design(self, network: Network, size: Size) -> "Design":
        from cnn_hdl import Array

        return Array(network, width=size[0], height=size[1], fuse=self.fuse)

    def check_size(self, size: Size | None) -> None:
        """Refuse a size before a board is made for it."""
        from cnn_hdl.array import check_array_size

        if size is not None:
            check_array_size(*size)


flags = group(
    "hardware_flags",
    Flags,
    click.option(
        "--arch",
        type=click.Choice(["array"]),
        default="array",
        show_default=True,
        help="array: one cell for each pixel.",
    ),
    click.option("--fuse", is_flag=True, help="A whole generation in a clock, on one bit a cell."),
)
