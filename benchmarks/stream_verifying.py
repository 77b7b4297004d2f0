"""What it costs to verify a stream and a frame engine, beside the code of any git revisions.

stream_verifying.py [--rounds N] [--only MEASUREMENT] [REVISION ...]

Times are the command's CPU seconds with all its children, and the least of the rounds.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from measure import ROOT, check_out, cpu_so_far, print_machine, python_path

DESIGN = "diffuse --size 320x240 --arch stream --stages 2"
SMALL = "--random 0.5 --size 8x6 --steps 2"
COMMANDS = {
    "icarus": f"verify {DESIGN} --random 0.5",
    "verilator": f"verify {DESIGN} --random 0.5 --sim verilator",
    "small-stream": f"verify diffuse {SMALL} --arch stream",
    "small-frame": f"verify life {SMALL} --arch frame --stages 2",
}


def seconds_of(command: Sequence[str | Path], folder: Path, **environment: str) -> float:
    before = cpu_so_far()
    subprocess.run(
        command, cwd=folder, env=os.environ | environment, stdout=subprocess.DEVNULL, check=True
    )
    return cpu_so_far() - before


def dtcnn(tree: Path, arguments: str, folder: Path) -> float:
    """Run the command from the sources in `tree`."""
    command = [sys.executable, "-m", "dtcnn", *arguments.split()]
    return seconds_of(command, folder, PYTHONPATH=python_path(tree))


def design_alone(folder: Path, rounds: int) -> float:
    dtcnn(ROOT, f"generate {DESIGN} -o rtl", folder)
    sources = [ROOT / "benchmarks" / "bare_stream.v", *folder.glob("rtl/*.v")]
    seconds_of(["iverilog", "-o", "bare", *sources], folder)
    return min(seconds_of(["vvp", "bare"], folder) for _ in range(rounds))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("revisions", nargs="*", help="such as 1c56b39, the first release")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--only", action="append", choices=COMMANDS)
    options = parser.parse_args()
    print_machine()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        trees = {"now": ROOT} | {each: check_out(each, folder) for each in options.revisions}
        # As in an installation, each tree's Python is compiled once, by a run that is not timed.
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        for tree in trees.values():
            dtcnn(tree, COMMANDS["small-stream"], folder)
        for name in options.only or COMMANDS:
            rounds = [  # the trees take turns, so that a busy machine slows them alike
                [dtcnn(tree, COMMANDS[name], folder) for tree in trees.values()]
                for _ in range(options.rounds)
            ]
            times = [min(each) for each in zip(*rounds, strict=True)]
            for label, seconds in zip(trees, times, strict=True):
                print(f"{name}, {label}: {seconds:.1f} s, {seconds / times[0]:.2f} times now")
        print(f"one frame in Icarus, unchecked: {design_alone(folder, options.rounds):.1f} s")


if __name__ == "__main__":
    main()
