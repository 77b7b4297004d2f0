"""The constraints that a FuseSoC core's synthesis targets read."""

from typing import NamedTuple

from cnn_hdl.interface.manifest import Manifest

_CLOCK = """\
# The only clock of {top}, at 100 MHz. Every other port is synchronous to it.
# This is for the core as a top module. Inside your design, your own clock's constraint covers it.
create_clock -name {clock} -period 10.000 [get_ports {clock}]
"""
_WHY_UNKEEP = (
    "# A module with keep_hierarchy is one LUT4, and would take a whole LUT6. Free them.\n"
)
_YOSYS_LUT6 = _WHY_UNKEEP + "hierarchy -top {top}\nsetattr -mod -unset keep_hierarchy\n"
_VIVADO_LUT6 = _WHY_UNKEEP + (
    "set_property -quiet KEEP_HIERARCHY FALSE"
    " [get_cells -quiet -hierarchical -filter {{REF_NAME =~ {prefix}_*}}]\n"
)


class Constraint(NamedTuple):
    path: str
    text: str


def constraints_for(manifest: Manifest) -> dict[str, Constraint]:
    """By the name of each one's fileset."""
    top = manifest.top
    names = {"top": top, "prefix": top.rpartition("_")[0], "clock": manifest.port_style.clock}
    files = {
        "clock": (".sdc", _CLOCK),
        "yosys_lut6": ("_lut6.tcl", _YOSYS_LUT6),
        "vivado_lut6": ("_lut6.xdc", _VIVADO_LUT6),
    }
    return {
        fileset: Constraint(f"constraints/{top}{ending}", text.format_map(names))
        for fileset, (ending, text) in files.items()
    }
