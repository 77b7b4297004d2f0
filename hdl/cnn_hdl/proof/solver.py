"""Hands the miters to Yosys's SAT engine, in one run, and reads its answers."""

import re
from collections.abc import Sequence
from pathlib import Path

from cnn_hdl.proof.miter import MODULE, Miter
from cnn_hdl.tools import run_yosys
from cnn_model import ToolError

Values = dict[str, str]  # each port's bits, the highest first

# The plain arithmetic is full of constant bits. Folding them away once speeds up every proof.
_PREPARE = """
design -reset
read_verilog shared_{n}.v
opt_expr; wreduce; opt_clean
techmap; opt_expr; opt_clean
abc -g AND,XOR,MUX; opt_clean
design -save shared
"""

# The first question guards against an assumption that nothing meets.
_LOAD = """
design -load shared
read_json cone_{n}.json
read_verilog miter_{n}.v
hierarchy -check -top {top}
flatten
opt_expr; opt_merge; opt_clean
sat -falsify -prove assumed 0
"""
_TRY = "tee -o tried_{n}.txt sat -set assumed 1 -prove holds 1\n"

# The controls come first, since they are quick even where the step is not. Any other answer than
# the one hoped for ends the run.
_SOLVE = """
tee -o controls_{n}.txt sat -verify -show-ports -set assumed 1 -set stepping 0 -prove holds 1
tee -o step_{n}.txt sat -verify -show-ports -set assumed 1 -set stepping 1 -prove holds 1
"""
_PROVED, _REFUTED = "no model found: SUCCESS!", "- model found: FAIL!"


def which_hold(miters: Sequence[Miter], folder: Path, timeout: float) -> list[bool]:
    run_yosys(_script(miters, _TRY, folder), folder, timeout=timeout)
    return [_PROVED in _read(folder / f"tried_{n}.txt") for n in range(len(miters))]


def refute(miters: Sequence[Miter], folder: Path, timeout: float) -> tuple[Miter, Values] | None:
    """The first miter that can disagree, and how. None means that each one was proved."""
    script = _script(miters, _SOLVE, folder)
    answers = {
        folder / f"{part}_{n}.txt": miter
        for n, miter in enumerate(miters)
        for part in ("controls", "step")
    }
    try:
        run_yosys(script, folder, timeout=timeout)
    except ToolError:
        for path, miter in answers.items():
            if _REFUTED in (answer := _read(path)):
                return miter, dict(re.findall(r"(?m)^ +\\(\w+) .* ([01]+)$", answer))
        raise
    if not all(_PROVED in _read(path) for path in answers):
        raise ToolError("yosys ended without an answer to every claim")
    return None


def _script(miters: Sequence[Miter], questions: str, folder: Path) -> str:
    script, loaded = "", None
    for n, miter in enumerate(miters):
        if miter.shared != loaded:
            (folder / f"shared_{n}.v").write_text(loaded := miter.shared)
            script += _PREPARE.format(n=n)
        (folder / f"cone_{n}.json").write_text(miter.cone.text)
        (folder / f"miter_{n}.v").write_text(miter.text)
        script += (_LOAD + questions).format(n=n, top=MODULE)
    return script


def _read(path: Path) -> str:
    return path.read_text() if path.exists() else ""
