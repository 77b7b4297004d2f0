"""For mutants.py: runs the real bench once for each mutant, all inside one simulation."""

from importlib import import_module
from pathlib import Path
from typing import Any

import cocotb
from cocotb.triggers import First, Timer

from cnn_sim.runner.job import JOB, OUTCOME, load

NUMBERS, LIMIT_NS = load(Path("to_run.pickle"))


@cocotb.test()
@cocotb.parametrize(number=NUMBERS)
async def mutant(dut: Any, number: int) -> None:
    """A test of its own, so that cocotb ends the drivers of the one before."""
    architecture = load(Path(JOB)).manifest.architecture
    benches = import_module(f"cnn_sim.benches.{architecture}")
    dut.dut.chosen.value = number
    if architecture != "array":  # the monitor forgets the mutant before
        dut.ever_broken.value = dut.started.value = 0
    bench = cocotb.start_soon(getattr(benches, f"{architecture}_matches_the_model").func(dut))
    await First(bench.complete, Timer(LIMIT_NS, "ns"))
    if bench.done():
        bench.result()  # a crash leaves no verdict
    caught = bench.done() and load(Path(OUTCOME)).mismatch is not None
    Path(f"verdict{number}").write_text("caught" if caught else "passed" if bench.done() else "cut")
