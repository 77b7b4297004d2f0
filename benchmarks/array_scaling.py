"""What it costs to verify an array, beside the code of any git revision.

array_scaling.py [--rounds N] [--only MEASUREMENT] [REVISION]

Times are the command's CPU seconds with all its children, and the least of the rounds.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from measure import ROOT, check_out, print_machine, python_path

GUN = ROOT / "examples" / "gosper-gun.rle"
DEMO = f"verify life {GUN} --size 64x48 --boundary wrap --generations 100 -o gun.gif"
SOUP = "verify life --random 0.3 --seed 1 --boundary wrap --json"
STEPS = 2000


class Cost(NamedTuple):
    seconds: float
    megabytes: float  # the most that all its processes held at once


Command = Callable[[str], Cost]


def cost_of(tree: Path, arguments: str) -> Cost:
    """Run the command from the sources in `tree`. No compiler's cache helps Verilator."""
    environment = os.environ | {"PYTHONPATH": python_path(tree), "CCACHE_DISABLE": "1"}
    command, most = [sys.executable, "-m", "dtcnn", *arguments.split()], 0
    before = os.times()
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen(command, cwd=folder, env=environment, stdout=subprocess.DEVNULL) as run,
    ):
        while run.poll() is None:
            most = max(most, resident_bytes(run.pid))
            time.sleep(0.05)
    if run.returncode:
        raise subprocess.CalledProcessError(run.returncode, command)
    after = os.times()
    return Cost(sum(after[2:4]) - sum(before[2:4]), most / 1e6)


def resident_bytes(pid: int) -> int:
    """Of a process and all under it."""
    with suppress(OSError):
        pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
        children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
        return pages * os.sysconf("SC_PAGESIZE") + sum(map(resident_bytes, map(int, children)))
    return 0


def least(commands: Mapping[str, Command], arguments: str, rounds: int) -> dict[str, float]:
    """The trees take turns, so that a busy machine slows them alike."""
    times = [
        {name: run(arguments).seconds for name, run in commands.items()} for _ in range(rounds)
    ]
    return {name: min(each[name] for each in times) for name in commands}


def stepping(commands: Mapping[str, Command], rounds: int) -> dict[str, float]:
    """What further steps add to a run, each compared in every cell."""
    short, long = (
        least(commands, f"{SOUP} --size 64x48 --steps {steps}", rounds) for steps in (2, 2 + STEPS)
    )
    return {name: 64 * 48 * STEPS / (long[name] - short[name]) / 1000 for name in commands}


def memory(commands: Mapping[str, Command], rounds: int) -> dict[str, float]:
    return {
        name: run(f"{SOUP} --size 256x256 --steps 4").megabytes for name, run in commands.items()
    }


MEASUREMENTS = {
    "stepping": ("Life at 64x48, thousand cell-steps a second", stepping),
    "demo": ("the demo, seconds", lambda commands, rounds: least(commands, DEMO, rounds)),
    "verilator": (
        "the demo on Verilator, seconds",
        lambda commands, _: least(commands, f"{DEMO} --sim verilator", 1),
    ),
    "memory": ("Life at 256x256, MB", memory),
    "generating": (
        "generating Life at 256x256, seconds",
        lambda commands, rounds: least(commands, "generate life --size 256x256 -o rtl", rounds),
    ),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("revision", nargs="?", help="such as 1c56b39, the first release")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--only", action="append", choices=MEASUREMENTS)
    options = parser.parse_args()
    print_machine()
    with tempfile.TemporaryDirectory() as scratch:
        trees = {"now": ROOT.absolute()}
        if options.revision:
            trees[options.revision] = check_out(options.revision, scratch)
        commands = {name: partial(cost_of, tree) for name, tree in trees.items()}
        # As in an installation, the Python is compiled once, by a run that is not timed.
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        os.environ["PYTHONPYCACHEPREFIX"] = str(Path(scratch, "bytecode"))
        least(commands, f"{SOUP} --size 4x4 --steps 2 -o y.gif", 1)
        for label, measure in map(MEASUREMENTS.get, options.only or MEASUREMENTS):
            figures = measure(commands, options.rounds)
            listed = ", ".join(f"{name} {figure:,.1f}" for name, figure in figures.items())
            ratio = (
                f"; ratio {figures['now'] / figures[options.revision]:.3g}"
                if options.revision
                else ""
            )
            print(f"{label}: {listed}{ratio}")


if __name__ == "__main__":
    main()
