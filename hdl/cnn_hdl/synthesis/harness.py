"""Puts a design with any number of ports on three pins.

One shift register drives every input and takes in every output, so each path through a port starts
or ends at a flip-flop and is timed. The design is mapped already and is only wired in, so none of
it can be optimised away. The reset is an input like any other, so its name and level do not matter.
"""

import shutil
from pathlib import Path

from cnn_hdl.designs.design import Design, manifest_of
from cnn_hdl.emit.text import instance, module_text
from cnn_hdl.logic.module import Port
from cnn_hdl.synthesis.devices import Device
from cnn_hdl.synthesis.mapping import NETLIST, NETLIST_JSON, mapping_commands
from cnn_hdl.tools import run_yosys

_TOP, _REGISTER = "dtcnn_harness", "dtcnn_harness_register"
_SUBSTITUTES = "substitutes.v"
_PINS = [Port("clk", "input", 1), Port("serial_in", "input", 1), Port("serial_out", "output", 1)]


def harness_cells(design: Design, device: Device) -> int:
    """Each bit of the register is one logic cell. A chip that is never routed needs none."""
    return _length(design) if device.family.router else 0


def write_harnessed(design: Design, netlist: Path, device: Device, folder: Path) -> str | None:
    """Write NETLIST_JSON in `folder`: the design's mapped `netlist`, inside the harness.

    Give the name of the file that places its pins, if the chip needs one.
    """
    folder.mkdir()
    shutil.copyfile(netlist, folder / NETLIST)
    (folder / f"{_REGISTER}.v").write_text(_register(_length(design)))
    (folder / f"{_TOP}.v").write_text(_harness(design))
    if substitutes := device.router.substitutes:
        (folder / _SUBSTITUTES).write_text(substitutes)
    script = [
        f"read_verilog {_REGISTER}.v",
        *mapping_commands(_REGISTER, device.family),
        f"read_verilog {NETLIST} {_TOP}.v",
        f"hierarchy -check -top {_TOP}",
        "flatten -noscopeinfo",
        substitutes and f"techmap -map {_SUBSTITUTES}",
        device.router.pads,
        f"write_json {NETLIST_JSON}",
    ]
    run_yosys("\n".join(filter(None, script)), folder)
    if not device.harness_pins:
        return None
    places = (f'IO_LOC "{port}" {pin};\n' for port, pin in device.harness_pins.items())
    (folder / f"{_TOP}.cst").write_text("".join(places))
    return f"{_TOP}.cst"


def _length(design: Design) -> int:
    return max(sum(_widths(design, direction).values()) for direction in ("input", "output"))


def _register(length: int) -> str:
    ports = [
        *_PINS,
        Port("outputs", "input", length, is_vector=True),
        Port("inputs", "output", length, is_vector=True),
    ]
    body = (
        "always @(posedge clk) inputs <= (inputs << 1 | serial_in) ^ outputs;\n"
        f"assign serial_out = inputs[{length - 1}];"
    )
    return module_text(_REGISTER, "Feeds and drains a design.", ports, body, registers={"inputs"})


def _harness(design: Design) -> str:
    length, pins = _length(design), {manifest_of(design).port_style.clock: "clk"}
    lines = [f"wire [{length - 1}:0] inputs, outputs;"]
    for direction in ("input", "output"):
        used = 0
        for name, width in _widths(design, direction).items():
            pins[name] = f"{direction}s[{used} +: {width}]"
            used += width
        if direction == "output" and used < length:
            lines.append(f"assign outputs[{length - 1}:{used}] = 0;")
    lines.append(instance(_REGISTER, "register", [*(p.name for p in _PINS), "inputs", "outputs"]))
    lines.append(instance(design.top, "dut", pins))
    about = f"{design.top} on three pins."
    return module_text(_TOP, about, _PINS, "\n".join(lines))


def _widths(design: Design, direction: str) -> dict[str, int]:
    manifest = manifest_of(design)
    ports, clock = manifest.ports, manifest.port_style.clock
    return {p.name: p.width for p in ports if p.direction == direction and p.name != clock}
