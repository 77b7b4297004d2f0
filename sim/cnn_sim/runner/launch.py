"""Compiles and runs one simulation with cocotb's runner.

It is run as a script, because importing the package would take longer than a small simulation.
"""

import json
import re
import signal
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

PLAN, COMPILE_LOG = "plan.json", "compile.log"
DID_NOT_COMPILE = 10
# What C++, C and Python say when they are refused memory, and how a kill by the kernel shows.
OUT_OF_MEMORY = re.compile(
    r"bad_alloc|out of memory|memory exhausted|Cannot allocate memory|MemoryError"
    r"|\bKilled\b|SIGKILL|return code: -9\b"
)

_DUMP = 'module dtcnn_dump; initial begin $dumpfile("{0}.fst"); $dumpvars(0, {0}); end endmodule\n'


@dataclass(frozen=True)
class Plan:
    sources: list[str]
    top: str
    harnesses: list[str]  # texts of the module `top`: the first that compiles is used
    bench: str
    waves: bool
    simulator: str
    includes: Sequence[str] = ()


def main() -> int:
    # `verify` imports this file for its names, and should not wait for cocotb and pytest.
    from cocotb_tools.check_results import get_results
    from cocotb_tools.runner import get_runner

    plan = Plan(**json.loads(Path(PLAN).read_text()))
    runner = get_runner(plan.simulator)
    for text in plan.harnesses:
        try:
            arguments = _compile(plan, text)
            break
        except subprocess.CalledProcessError as error:
            if error.returncode == -signal.SIGKILL:
                raise
            if OUT_OF_MEMORY.search(Path(COMPILE_LOG).read_text(errors="replace")):
                return DID_NOT_COMPILE  # the next harness would take as much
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


def _compile(plan: Plan, harness_text: str) -> list[str]:
    """Gives the arguments to run the simulation with."""
    harness = Path(f"{plan.top}.v")
    harness.write_text(harness_text)
    inputs = [*(f"-I{folder}" for folder in plan.includes), *plan.sources]
    if plan.simulator == "verilator":
        from cnn_sim.runner import verilator

        verilator.build(inputs, harness, plan.waves, Path(COMPILE_LOG))
        return verilator.RUN_ARGUMENTS
    _build_with_icarus(inputs, harness, plan.waves)
    return ["-n"]  # `$stop` ends the run, since nobody is there to answer its prompt


def _build_with_icarus(inputs: list[str], harness: Path, waves: bool) -> None:
    """The runner's own build makes every path absolute, and Icarus misreads some of those."""
    top = harness.stem
    Path("options.f").write_text("+timescale+1ns/1ps\n")
    options, files = ["-g2012", "-f", "options.f", "-o", "sim.vvp", "-s", top], [str(harness)]
    if waves:
        Path("dump.v").write_text(_DUMP.format(top))
        options += ["-s", "dtcnn_dump"]
        files.append("dump.v")
    with Path(COMPILE_LOG).open("wb") as log:
        subprocess.run(["iverilog", *options, *inputs, *files], stdout=log, stderr=log, check=True)


if __name__ == "__main__":
    sys.exit(main())
