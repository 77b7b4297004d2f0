"""Yosys: from Verilog to a flat netlist of a family's primitives."""

import math
from collections.abc import Iterable
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from cnn_hdl.synthesis.devices import Costs, Family
from cnn_hdl.synthesis.reports import report
from cnn_hdl.tools import YOSYS_LOG, YOSYS_SCRIPT, run_yosys

NETLIST, NETLIST_JSON = "netlist.v", "netlist.json"
_STATISTICS = "statistics.json"
_SOURCE = "source_{}.v"
_UNKEEP = ("setattr -mod -unset keep_hierarchy", "setattr -unset keep_hierarchy")


def map_verilog(
    sources: Iterable[str], top: str, family: Family, folder: Path, *, dsps: int | None = None
) -> dict[str, int]:
    """Write NETLIST and NETLIST_JSON in `folder`, and count each kind of primitive.

    Multipliers take up to `dsps` DSPs, and the rest are made of LUTs. By default, they all take
    DSPs if the whole family has any.
    """
    sources = list(sources)
    may_use_dsps = not family.with_dsps if dsps is None else dsps > 0
    # The search for DSPs also rewrites plain sums, so it is kept from designs that it cannot help.
    cells = _as_written(sources, top, folder)["num_cells_by_type"] if may_use_dsps else {}
    multipliers = cells.get("$mul", 0)
    commands = mapping_commands(top, family, multipliers > 0)
    used = _map(sources, commands, family, folder)
    needed = total_cost(used, family.dsps)
    if dsps is None or needed <= dsps:
        return used
    in_luts = multipliers - multipliers * dsps // needed
    # alumacc hides those that it is given from the search for DSPs.
    first = [f"hierarchy -top {top}", "proc", "flatten", "wreduce", f"alumacc t:$mul %R{in_luts}"]
    return _map(sources, first + commands, family, folder)


def total_cost(used: dict[str, int], costs: Costs) -> int:
    return math.ceil(
        sum(
            count * cost
            for kind, count in used.items()
            for pattern, cost in costs.items()
            if fnmatchcase(kind, pattern)
        )
    )


def _map(sources: list[str], commands: list[str], family: Family, folder: Path) -> dict[str, int]:
    script = [
        _read(sources, folder),
        *commands,
        f"tee -q -o {_STATISTICS} stat -json",
        *_for_packing(family),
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


def mapping_commands(top: str, family: Family, dsps: bool = False) -> list[str]:
    synth = f"{family.synth} {family.with_dsps if dsps else family.without_dsps}".strip()
    return [
        # A kept module is one LUT4, and would take a whole LUT of any larger size.
        *(_UNKEEP if family.lut_inputs > 4 else ()),
        f"{synth} -top {top} -run :check",  # the rest renames every net, which is slow
        "blackbox =A:whitebox",
        *_UNKEEP,  # they are mapped by now, and are flattened to count every instance
        "flatten -noscopeinfo",
        f"hierarchy -check -top {top}",
        "opt_clean -purge",
    ]


def memory_bits(sources: Iterable[str], top: str, folder: Path) -> int:
    """The size of the memories as declared. This is quick, however large they are."""
    return int(_as_written(sources, top, folder)["num_memory_bits"])


def _for_packing(family: Family) -> list[str]:
    """A router that wants a pin for each port can pack the design alone only if it has none."""
    write = f"write_json {NETLIST_JSON}"
    if family.router is None or family.router.any_pins_flag:
        return [write]
    return ["design -push-copy", "delete -port", write, "design -pop"]


def _as_written(sources: Iterable[str], top: str, folder: Path) -> dict[str, Any]:
    """Yosys's statistics of the design before any mapping."""
    script = [
        _read(sources, folder),
        f"hierarchy -top {top}",
        f"tee -q -o {_STATISTICS} stat -json",
    ]
    run_yosys("\n".join(script), folder)
    with report("yosys", folder / _STATISTICS) as statistics:
        design = statistics["design"]
        return {key: design[key] for key in ("num_memory_bits", "num_cells_by_type")}


def _read(sources: Iterable[str], folder: Path) -> str:
    """Write the sources under safe names of our own, and give the command that reads them."""
    files = {_SOURCE.format(index): text for index, text in enumerate(sources)}
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8")
    return f"read_verilog {' '.join(files)}"
