"""Puts a generated design inside a wrapper, as a user might, and plants faults at its ports."""

import json


def wrap(folder, inputs=None, outputs=None, logic=""):
    """The wrapper takes the design's name, and hides its taps.

    `inputs` has what the core gets at a port, and `outputs` what the wrapper shows there. The
    core's own outputs are `core_PORT`.
    """
    manifest = json.loads((folder / "manifest.json").read_text())
    top, ports = manifest["top"], manifest["ports"]
    declared = ", ".join(f"{p['direction']} [{p['width'] - 1}:0] {p['name']}" for p in ports)
    wires, assignments, pins = [], [], []
    for port in ports:
        name = port["name"]
        wires.append(f"wire [{port['width'] - 1}:0] core_{name};")
        if port["direction"] == "output":
            assignments.append(f"assign {name} = {(outputs or {}).get(name, f'core_{name}')};")
        elif name in (inputs or {}):
            assignments.append(f"assign core_{name} = {inputs[name]};")
        else:
            pins.append(f".{name}({name})")
            continue
        pins.append(f".{name}(core_{name})")
    body = "\n".join([*wires, logic, *assignments, f"{top}_core core({', '.join(pins)});"])
    file = folder / f"{top}.v"
    core = file.read_text().replace(f"module {top} (", f"module {top}_core (")
    file.write_text(f"{core}\nmodule {top}({declared});\n{body}\nendmodule\n")
