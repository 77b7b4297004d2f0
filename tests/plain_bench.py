"""Runs the plain Verilog bench in Icarus."""

import subprocess
from pathlib import Path

from support import run_tool


def simulate(folder):
    sources = sorted(path.name for path in Path(folder).glob("*.v"))
    run_tool("iverilog", "-g2005", *sources, cwd=folder)
    return subprocess.run(["vvp", "a.out"], cwd=folder, capture_output=True, text=True, timeout=300)


def passes(folder):
    done = simulate(folder)
    assert (done.returncode, done.stdout[:4], done.stdout.count("\n")) == (0, "PASS", 1), (
        done.stdout
    )
    return done.stdout


def failure(folder):
    done = simulate(folder)
    assert done.returncode != 0
    assert "PASS" not in done.stdout
    (line,) = (line for line in done.stdout.splitlines() if line.startswith("FAIL"))
    return line
