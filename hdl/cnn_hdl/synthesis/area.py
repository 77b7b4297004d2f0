"""How much of a chip a design takes, by itself."""

from dataclasses import dataclass
from pathlib import Path

from cnn_hdl.designs.design import Design
from cnn_hdl.synthesis.devices import Device
from cnn_hdl.synthesis.mapping import map_verilog
from cnn_hdl.synthesis.placement import pack
from cnn_model import ToolError


@dataclass(frozen=True)
class Area:
    lut4: int
    flip_flops: int
    logic_cells: int
    brams: int


def measure_area(design: Design, device: Device, folder: Path) -> Area:
    """Map and pack the design in `folder`."""
    family = device.family
    lut4 = flip_flops = brams = 0
    for kind, count in map_verilog(design.verilog.values(), design.top, family, folder).items():
        if kind in family.lut4s:
            lut4 += count * family.lut4s[kind]
        elif kind.startswith(family.flip_flop):
            flip_flops += count
        elif kind.startswith(family.bram):
            brams += count
        else:
            raise ToolError(f"yosys made {count} of {kind}, which dtcnn cannot count")
    return Area(lut4, flip_flops, pack(device, folder), brams)
