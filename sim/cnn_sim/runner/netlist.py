"""A design's iCE40 netlist, in a form that a bench can run."""

from collections.abc import Iterable
from pathlib import Path

from cnn_hdl.synthesis.devices import ICE40
from cnn_hdl.synthesis.mapping import NETLIST, map_verilog
from cnn_hdl.tools import run_yosys

_MODELS = "primitives.v"


def netlist_sources(sources: Iterable[Path], top: str, folder: Path) -> list[Path]:
    """Map the Verilog just as `synthesise` does, and give the netlist with Yosys's own models."""
    texts = [path.read_text(encoding="utf-8", errors="replace") for path in sources]
    map_verilog(texts, top, ICE40, folder)
    run_yosys(f"write_file {_MODELS} +/ice40/cells_sim.v", folder)
    models = folder / _MODELS
    # Icarus 11 cannot read default values of ports, and the netlist connects every port.
    models.write_bytes(b"`define NO_ICE40_DEFAULT_ASSIGNMENTS\n" + models.read_bytes())
    return [models, folder / NETLIST]
