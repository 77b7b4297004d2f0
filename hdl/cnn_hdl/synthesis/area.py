"""How much of a chip a design takes, by itself."""

import math
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from cnn_hdl.designs.design import Design
from cnn_hdl.synthesis.devices import Device
from cnn_hdl.synthesis.mapping import map_verilog, total_cost
from cnn_hdl.synthesis.placement import pack
from cnn_model import ToolError


@dataclass(frozen=True)
class Area:
    lut4: int | None  # `luts`, unless the chip's are larger
    flip_flops: int
    logic_cells: int
    brams: int
    luts: int
    dsps: int


def measure_area(design: Design, device: Device, folder: Path) -> Area:
    """Map and pack the design in `folder`."""
    family = device.family
    used = map_verilog(design.verilog.values(), design.top, family, folder, dsps=device.dsps)
    resources = family.luts, family.flip_flops, family.brams, family.dsps
    for kind, count in used.items():
        if not any(fnmatchcase(kind, pattern) for costs in resources for pattern in costs):
            raise ToolError(f"yosys made {count} of {kind}, which dtcnn cannot count")
    luts, flip_flops, brams, dsps = (total_cost(used, costs) for costs in resources)
    if family.router:
        logic_cells = pack(device, folder)
    else:  # as if they packed perfectly
        logic_cells = max(luts, math.ceil(flip_flops * device.logic_cells / device.flip_flops))
    lut4 = luts if family.lut_inputs == 4 else None
    return Area(lut4, flip_flops, logic_cells, brams, luts, dsps)
