"""Compiles and runs one simulation with cocotb's runner, as a process group of its own."""

import os
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from cocotb_tools.check_results import get_results
from cocotb_tools.runner import Runner, Verilog, get_runner

from cnn_sim import harness, verilator
from cnn_sim.job import Heartbeat, load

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
    runner = get_runner(plan.simulator)
    if not any(_compiles(runner, plan, text) for text in plan.harnesses):
        return DID_NOT_COMPILE
    results = runner.test(
        test_module=plan.bench,
        hdl_toplevel=harness.TOP,
        hdl_toplevel_lang="verilog",
        build_dir=".",
        test_args=verilator.RUN_ARGUMENTS if plan.simulator == "verilator" else [],
        waves=plan.waves,
        seed=0,
    )
    # The runner returns normally from a failed test, and from a run with no test.
    return 0 if get_results(results) == (1, 0) else 1


def _compiles(runner: Runner, plan: Plan, harness_text: str) -> bool:
    top = Path(f"{harness.TOP}.v")
    top.write_text(harness_text)
    try:
        if plan.simulator == "verilator":
            with _beating():
                verilator.build(plan.sources, top, plan.waves, Path(COMPILE_LOG))
        else:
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
    except (subprocess.CalledProcessError, RuntimeError):
        return False
    return True


@contextmanager
def _beating() -> Iterator[None]:
    """A C++ compiler can work in silence for minutes, and that is no hang."""
    heartbeat, done = Heartbeat(), threading.Event()

    def beat() -> None:
        while not done.wait(0.2):
            heartbeat.beat()

    threading.Thread(target=beat, daemon=True).start()
    try:
        yield
    finally:
        done.set()


def _end_with_parent() -> None:
    """The parent holds our standard input open, however it dies."""
    os.read(sys.stdin.fileno(), 1)
    os.killpg(0, signal.SIGKILL)
