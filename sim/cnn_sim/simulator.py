"""Finds the simulator, and watches over a simulation until it ends, fails or hangs."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from find_libpython import find_libpython

from cnn_model import InputError, ToolError
from cnn_sim import launch
from cnn_sim.job import OUTCOME, PROGRESS, Outcome, load
from cnn_sim.launch import COMPILE_LOG, DID_NOT_COMPILE, PLAN, Plan
from cnn_sim.verilator import find_verilator

_LOG = "simulation.log"
# Settings meant for the user's own cocotb runs, which could filter out our test or open a viewer.
_FOREIGN = re.compile(r"COCOTB_.*|PYTEST_.*|SIM_CMD_.*|GPI_.*|WAVES|GUI|MODULE|TESTCASE|TOPLEVEL")
_SPEED = {
    "COCOTB_REWRITE_ASSERTION_FILES": "",  # else pytest recompiles all that the bench imports
    "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1",  # Icarus chases pointers all over a large heap
}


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
        version = f"{sys.version_info.major}.{sys.version_info.minor}"
        raise ToolError(
            f"cocotb needs Python's shared library. Install it with `sudo apt install "
            f"libpython{version}` or `sudo dnf install python3-libs`."
        )


def simulate(folder: Path, plan: Plan, timeout: float, report: Callable[[int], None]) -> Outcome:
    """Anything but a bench that ran to its end is an error."""
    (folder / PLAN).write_text(json.dumps(asdict(plan)))
    environment = {k: v for k, v in os.environ.items() if not _FOREIGN.fullmatch(k)}
    if plan.simulator == "verilator":  # a relative path would not be found from `folder`
        environment["VERILATOR"] = str(find_verilator())
    with (
        (folder / _LOG).open("wb") as log,
        subprocess.Popen(
            [sys.executable, "-P", launch.__file__],  # -P: our modules must not hide others
            cwd=folder,
            env=_SPEED | environment | {"TMPDIR": str(folder)},
            stdin=subprocess.PIPE,
            stdout=log,
            stderr=log,
            start_new_session=True,
        ) as process,
    ):
        try:
            _watch(process, folder / PROGRESS, timeout, report)
        finally:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
    if process.returncode == DID_NOT_COMPILE:
        raise ToolError(f"the Verilog did not compile: {_cause(folder / COMPILE_LOG)}")
    if process.returncode != 0 or not (folder / OUTCOME).exists():
        raise ToolError(f"the simulation ended before the bench did: {_cause(folder / _LOG)}")
    outcome: Outcome = load(folder / OUTCOME)
    return outcome


def _watch(
    process: "subprocess.Popen[bytes]",
    progress: Path,
    timeout: float,
    report: Callable[[int], None],
) -> None:
    seen, when = "", time.monotonic()
    while process.poll() is None:
        time.sleep(0.02)
        beat = progress.read_text() if progress.exists() else ""
        if beat and beat != seen:
            seen, when = beat, time.monotonic()
            report(int(beat.split()[0]))
        elif time.monotonic() - when > timeout:
            raise ToolError(
                f"the simulation made no progress for {timeout:g} s and was stopped. "
                "Look for a combinational loop, or raise --timeout."
            )


def _cause(log: Path) -> str:
    """The line of a log that best says what went wrong."""
    lines = [" ".join(line.split()) for line in log.read_text(errors="replace").splitlines()]
    telling = (
        line for line in lines if re.search(r"(?i)error\b|fatal|failure|sorry|exception", line)
    )
    return next(telling, next(filter(None, reversed(lines)), "it printed nothing"))[:300]
