"""nextpnr: packing a netlist into logic cells, and placing and routing it."""

import re
from pathlib import Path

from cnn_hdl.synthesis.devices import Device, Router
from cnn_hdl.synthesis.mapping import NETLIST_JSON
from cnn_hdl.synthesis.reports import report
from cnn_hdl.tools import run_tool
from cnn_model import ToolError

CONFIGURATION = "routed.txt"  # what icepack, ecppack and gowin_pack take
_LOG, _REPORT = "nextpnr.log", "nextpnr.json"
PLACEMENT_FILES = (_LOG, _REPORT)
_CROWDED = 0.4  # of the DSPs. Past this, the usual placer leaves them far from their logic
_NO_ROOM = re.compile(
    r"(?i)(unable|failed) to (place|route|expand region|find (a |legal )?placement)"
)


class NoRoomError(ToolError):
    """nextpnr found no way to place or route the design."""


def pack(device: Device, folder: Path) -> int:
    """How many logic cells the netlist in `folder` takes, whether or not the chip has them."""
    router = device.router
    _nextpnr(device, folder, ["--pack-only", *_pin_flags(router, None)])
    with report(router.tool, folder / _REPORT) as packed:
        return max(int(packed["utilization"][site]["used"]) for site in router.logic_sites)


def place_and_route(
    device: Device,
    folder: Path,
    *,
    seed: int,
    target_mhz: float,
    pins: str | None = None,
    dsps: int = 0,
) -> float:
    """Write CONFIGURATION for the netlist in `folder`, and give the MHz of its slowest clock.

    `pins` names a .pcf, .lpf or .cst file in the folder; without one, any pins will do. To miss
    the target is no error. `dsps` is how many the netlist takes.
    """
    router = device.router
    flags = _pin_flags(router, pins)
    flags += ["--seed", str(seed), "--freq", str(target_mhz), "--timing-allow-fail"]
    if router.crowded_dsps_flag and dsps > _CROWDED * device.dsps:
        flags.append(router.crowded_dsps_flag)
    try:
        _nextpnr(device, folder, [*flags, router.configuration_flag.format(CONFIGURATION)])
    except ToolError as error:
        if _NO_ROOM.search(str(error)):
            raise NoRoomError(str(error)) from None
        raise
    with report(router.tool, folder / _REPORT) as routed:
        return min(float(clock["achieved"]) for clock in routed["fmax"].values())


def _pin_flags(router: Router, pins: str | None) -> list[str]:
    flag = router.any_pins_flag if pins is None else router.pins_flag.format(pins)
    return [flag] if flag else []


def _nextpnr(device: Device, folder: Path, flags: list[str]) -> None:
    (folder / _REPORT).unlink(missing_ok=True)
    files = ["--json", NETLIST_JSON, "--report", _REPORT, "--log", _LOG]
    run_tool(device.router.tool, [*device.flags, *files, *flags], folder)
