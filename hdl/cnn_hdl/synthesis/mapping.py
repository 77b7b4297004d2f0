"""Yosys: from Verilog to a flat netlist of a family's primitives."""

from collections.abc import Iterable
from pathlib import Path

from cnn_hdl.synthesis.devices import Family
from cnn_hdl.synthesis.reports import report
from cnn_hdl.tools import YOSYS_LOG, YOSYS_SCRIPT, run_yosys

NETLIST, NETLIST_JSON = "netlist.v", "netlist.json"
_STATISTICS = "statistics.json"
_SOURCE = "source_{}.v"


def map_verilog(sources: Iterable[str], top: str, family: Family, folder: Path) -> dict[str, int]:
    """Write NETLIST and NETLIST_JSON in `folder`, and count each kind of primitive."""
    script = [
        _read(sources, folder),
        *mapping_commands(top, family),
        f"tee -q -o {_STATISTICS} stat -json",
        f"write_json {NETLIST_JSON}",
        "splitnets",  # a simulator wakes every reader of a vector for each bit that changes
        f"write_verilog -noattr {NETLIST}",
    ]
    run_yosys("\n".join(script), folder)
    with report("yosys", folder / _STATISTICS) as statistics:
        return dict(statistics["design"]["num_cells_by_type"])


def mapping_files(sources: int) -> list[str]:
    """What `map_verilog` leaves in its folder, given so many sources."""
    copies = map(_SOURCE.format, range(sources))
    return [*copies, NETLIST, NETLIST_JSON, _STATISTICS, YOSYS_SCRIPT, YOSYS_LOG]


def mapping_commands(top: str, family: Family) -> list[str]:
    return [
        f"{family.synth} -top {top} -run :check",  # the rest renames every net, which is slow
        "blackbox =A:whitebox",
        # Modules with keep_hierarchy are mapped by now. Flatten them to count every instance.
        "setattr -mod -unset keep_hierarchy",
        "setattr -unset keep_hierarchy",
        "flatten -noscopeinfo",
        f"hierarchy -check -top {top}",
        "opt_clean -purge",
    ]


def memory_bits(sources: Iterable[str], top: str, folder: Path) -> int:
    """The size of the memories as declared. This is quick, however large they are."""
    script = [
        _read(sources, folder),
        f"hierarchy -top {top}",
        f"tee -q -o {_STATISTICS} stat -json",
    ]
    run_yosys("\n".join(script), folder)
    with report("yosys", folder / _STATISTICS) as statistics:
        return int(statistics["design"]["num_memory_bits"])


def _read(sources: Iterable[str], folder: Path) -> str:
    """Write the sources under safe names of our own, and give the command that reads them."""
    files = {_SOURCE.format(index): text for index, text in enumerate(sources)}
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8")
    return f"read_verilog {' '.join(files)}"
