"""Compiles and runs one simulation with cocotb's runner, as a process group of its own.

It is run as a script, because importing the package would take longer than a small simulation.
"""

import json
import os
import signal
import subprocess
import sys
import threading
from dataclasses import dataclass
from pathlib import Path

from cocotb_tools.check_results import get_results
from cocotb_tools.runner import Runner, Verilog, get_runner

PLAN, COMPILE_LOG = "plan.json", "compile.log"
DID_NOT_COMPILE = 10


@dataclass(frozen=True)
class Plan:
    sources: list[str]
    top: str
    harnesses: list[str]  # texts of the module `top`: the first that compiles is used
    bench: str
    waves: bool
    simulator: str


def main() -> int:
    threading.Thread(target=_end_with_parent, daemon=True).start()
    plan = Plan(**json.loads(Path(PLAN).read_text()))
    runner = get_runner(plan.simulator)
    for text in plan.harnesses:
        try:
            arguments = _compile(runner, plan, text)
            break
        except (subprocess.CalledProcessError, RuntimeError):
            continue
    else:
        return DID_NOT_COMPILE
    results = runner.test(
        test_module=plan.bench,
        hdl_toplevel=plan.top,
        hdl_toplevel_lang="verilog",
        build_dir=".",
        test_args=arguments,
        waves=plan.waves,
        seed=0,
    )
    # The runner returns normally from a failed test, and from a run with no test.
    return 0 if get_results(results) == (1, 0) else 1


def _compile(runner: Runner, plan: Plan, harness_text: str) -> list[str]:
    """Gives the arguments to run the simulation with."""
    sources, harness = list(map(Path, plan.sources)), Path(f"{plan.top}.v")
    harness.write_text(harness_text)
    if plan.simulator == "verilator":
        from cnn_sim import verilator

        verilator.build(sources, harness, plan.waves, Path(COMPILE_LOG))
        return verilator.RUN_ARGUMENTS
    runner.build(
        sources=[Verilog(path) for path in (*sources, harness)],
        includes=sorted({path.parent for path in sources}),
        hdl_toplevel=plan.top,
        build_dir=".",
        always=True,
        timescale=("1ns", "1ps"),
        waves=plan.waves,
        log_file=COMPILE_LOG,
    )
    return []


def _end_with_parent() -> None:
    """The parent holds our standard input open, however it dies."""
    os.read(sys.stdin.fileno(), 1)
    os.killpg(0, signal.SIGKILL)


if __name__ == "__main__":
    sys.exit(main())
