"""Compiles and runs one simulation with cocotb's runner, as a process group of its own."""

import os
import signal
import subprocess
import sys
import threading
from dataclasses import dataclass
from pathlib import Path

from cocotb_tools.check_results import get_results
from cocotb_tools.runner import Verilog, get_runner

from cnn_sim import harness
from cnn_sim.job import load

PLAN, COMPILE_LOG = "plan.pickle", "compile.log"
DID_NOT_COMPILE = 10


@dataclass(frozen=True)
class Plan:
    sources: list[Path]
    harnesses: list[str]  # the first that compiles is used
    bench: str
    waves: bool
    simulator: str = "icarus"


def main() -> int:
    threading.Thread(target=_end_with_parent, daemon=True).start()
    plan: Plan = load(Path(PLAN))
    runner, top = get_runner("icarus"), Path(f"{harness.TOP}.v")
    for text in plan.harnesses:
        top.write_text(text)
        try:
            runner.build(
                sources=[Verilog(path) for path in (*plan.sources, top)],
                includes=sorted({path.parent for path in plan.sources}),
                hdl_toplevel=harness.TOP,
                build_dir=".",
                always=True,
                timescale=("1ns", "1ps"),
                waves=plan.waves,
                log_file=COMPILE_LOG,
            )
            break
        except (subprocess.CalledProcessError, RuntimeError):
            continue
    else:
        return DID_NOT_COMPILE
    results = runner.test(
        test_module=plan.bench, hdl_toplevel=harness.TOP, waves=plan.waves, seed=0
    )
    # The runner returns normally from a failed test, and from a run with no test.
    return 0 if get_results(results) == (1, 0) else 1


def _end_with_parent() -> None:
    """The parent holds our standard input open, however it dies."""
    os.read(sys.stdin.fileno(), 1)
    os.killpg(0, signal.SIGKILL)
