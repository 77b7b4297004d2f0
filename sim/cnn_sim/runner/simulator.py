"""Finds the simulator, and watches over a simulation until it ends, fails or hangs."""

import json
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
from collections.abc import Callable, Iterable
from dataclasses import asdict, replace
from pathlib import Path

from find_libpython import find_libpython

from cnn_hdl.interface.manifest import ArrayManifest, Manifest
from cnn_model import InputError, ToolError
from cnn_model.support.memory import memory_limit
from cnn_model.support.processes import run_supervised
from cnn_sim.runner import launch
from cnn_sim.runner.job import JOB, OUTCOME, PROGRESS, Outcome, load
from cnn_sim.runner.launch import COMPILE_LOG, DID_NOT_COMPILE, OUT_OF_MEMORY, PLAN, Plan
from cnn_sim.runner.verilator import find_verilator

_LOG = "simulation.log"
# Settings meant for the user's own cocotb runs, which could filter out our test or open a viewer.
_FOREIGN = re.compile(r"COCOTB_.*|PYTEST_.*|SIM_CMD_.*|GPI_.*|WAVES|GUI|MODULE|TESTCASE|TOPLEVEL")
_SPEED = {
    "COCOTB_REWRITE_ASSERTION_FILES": "",  # else pytest recompiles all that the bench imports
    "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1",  # Icarus chases pointers all over a large heap
}
# To compile the simplest cell, or the simplest row of cells, Icarus takes more than this.
_LEAST_BYTES_AN_INSTANCE = 12_000


def require_simulator(simulator: str = "icarus") -> None:
    if simulator == "verilator":
        find_verilator()
    elif simulator != "icarus":
        raise InputError(f"the simulator must be icarus or verilator, not {simulator!r}")
    elif not (shutil.which("iverilog") and shutil.which("vvp")):
        raise ToolError(
            "Icarus Verilog is not on the PATH. Install it with `sudo apt install iverilog`, "
            "`sudo dnf install iverilog` or `brew install icarus-verilog`."
        )
    if not (os.environ.get("LIBPYTHON_LOC") or find_libpython()):
        raise ToolError(f"cocotb needs Python's shared library. {_how_to_get_libpython()}")


def _how_to_get_libpython() -> str:
    version = f"{sys.version_info.major}.{sys.version_info.minor}"
    if Path(sys.base_prefix, "conda-meta").is_dir():
        command = ["conda", "install", "-p", sys.base_prefix, "-c", "conda-forge", "libpython"]
        return f"Install it with `{shlex.join(command)}`."
    if sys.base_prefix == "/usr":
        return (
            f"Install it with `sudo apt install libpython{version}` or "
            "`sudo dnf install python3-libs`."
        )
    return f"The Python in {sys.base_prefix} has none, so use one built with --enable-shared."


def simulate(folder: Path, plan: Plan, timeout: float, report: Callable[[int], None]) -> Outcome:
    """Run the job that lies in `folder`. Anything but a bench that ran to its end is an error."""
    manifest = load(folder / JOB).manifest
    if plan.simulator == "icarus" and isinstance(manifest, ArrayManifest):
        _require_memory(manifest)
    sources = _link(map(Path, plan.sources), folder, "sources")
    includes = _link(sorted({path.parent for path in sources.values()}), folder, "includes")
    linked = replace(plan, sources=list(sources), includes=list(includes))
    (folder / PLAN).write_text(json.dumps(asdict(linked)))
    code = _launch(folder, plan.simulator, timeout, report)
    if code == 0 and (folder / OUTCOME).exists():
        outcome: Outcome = load(folder / OUTCOME)
        return outcome

    log = (folder / (COMPILE_LOG if code == DID_NOT_COMPILE else _LOG)).read_text(errors="replace")
    if code == -signal.SIGKILL or OUT_OF_MEMORY.search(log):
        raise ToolError(f"the simulator ran out of memory, or was killed. {_way_out(manifest)}")
    cause = _cause(log)
    for link, target in (sources | includes).items():
        cause = cause.replace(link, str(target))
    if code == DID_NOT_COMPILE:
        raise ToolError(f"the Verilog did not compile: {cause}")
    raise ToolError(f"the simulation ended before the bench did: {cause}")


def _require_memory(manifest: ArrayManifest) -> None:
    width, height = manifest.width, manifest.height
    instances = height if manifest.layout == "rows" else manifest.cells
    least = instances * _LEAST_BYTES_AN_INSTANCE
    if least > memory_limit():
        raise InputError(
            f"Icarus needs more than {least // 10**6:,} MB of memory for an array of "
            f"{width}x{height} cells. {_way_out(manifest)}"
        )


def _way_out(manifest: Manifest) -> str:
    advice = f"The limit here is {memory_limit() // 10**6:,} MB. Try a smaller size"
    if isinstance(manifest, ArrayManifest):
        return f"{advice}, or --arch frame, which takes far less."
    return f"{advice}, or fewer --stages or --lanes."


def _link(targets: Iterable[Path], folder: Path, kind: str) -> dict[str, Path]:
    """Give each target a plain name within `folder`, since simulators misread many characters."""
    (folder / kind).mkdir()
    links = {f"{kind}/{number}.link": target for number, target in enumerate(targets)}
    for link, target in links.items():
        (folder / link).symlink_to(target)
    return links


def _launch(folder: Path, simulator: str, timeout: float, report: Callable[[int], None]) -> int:
    environment = _SPEED | {k: v for k, v in os.environ.items() if not _FOREIGN.fullmatch(k)}
    if simulator == "verilator":  # a relative path would not be found from `folder`
        environment["VERILATOR"] = str(find_verilator())
    command = [sys.executable, "-P", launch.__file__]  # -P: our modules must not hide others
    progress, last_beat = folder / PROGRESS, ""

    def has_new_beat() -> bool:
        nonlocal last_beat
        beat = progress.read_text() if progress.exists() else ""
        if not beat or beat == last_beat:
            return False
        last_beat = beat
        report(int(beat.split()[0]))
        return True

    try:
        with (folder / _LOG).open("wb") as log:
            return run_supervised(
                command, folder, log, environment, timeout=timeout, is_progressing=has_new_beat
            )
    except subprocess.TimeoutExpired:
        raise ToolError(
            f"the simulation made no progress for {timeout:g} s and was stopped. "
            "Look for a combinational loop, or raise --timeout."
        ) from None


def _cause(log: str) -> str:
    """The line of a log that best says what went wrong."""
    lines = [" ".join(line.split()) for line in log.splitlines()]
    telling = (
        line for line in lines if re.search(r"(?i)error\b|fatal|failure|sorry|exception", line)
    )
    return next(telling, next(filter(None, reversed(lines)), "it printed nothing"))[:300]
