"""Hands the miters to Yosys's SAT engine, in one run, and reads its answers."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from cnn_hdl.proof.miter import MODULE, Miter
from cnn_hdl.tools import run_yosys
from cnn_model import ToolError

Values = dict[str, str]  # each port's bits, the highest first

_PREPARE = """
design -reset
read_verilog shared_{n}.v
opt_expr; wreduce; opt_clean
{folding}
design -save shared
"""
# The plain arithmetic is full of constant bits. Folding them away once speeds up every search.
_FOLDING = "techmap; opt_expr; opt_clean; abc -g AND,XOR,MUX; opt_clean"

_LOAD = """
design -load shared
read_json cone_{n}.json
read_verilog miter_{n}.v
hierarchy -check -top {top}
flatten
opt_expr; opt_merge; opt_clean
"""
# This question guards against an assumption that nothing meets.
_NOT_EMPTY = "sat -falsify -prove assumed 0\n"
_TRY = "tee -o tried_{n}.txt sat -show-ports -set assumed 1 -prove holds 1"

# The controls come first, since they are quick even where the step is not. Any other answer than
# the one hoped for ends the run.
_SOLVE = """
tee -o controls_{n}.txt sat -verify -show-ports -set assumed 1 -set stepping 0 -prove holds 1
tee -o step_{n}.txt sat -verify -show-ports -set assumed 1 -set stepping 1 -prove holds 1
"""
_PROVED, _REFUTED = "no model found: SUCCESS!", "- model found: FAIL!"


def try_each(miters: Sequence[Miter], folder: Path, timeout: float) -> list[Values | None]:
    """How each miter can disagree, or None if it is proved."""
    run_yosys(_script(miters, _NOT_EMPTY + _TRY, _FOLDING, folder), folder, timeout=timeout)
    return [_answer(folder / f"tried_{n}.txt") for n in range(len(miters))]


def confirm(miter: Miter, inputs: Mapping[str, int], folder: Path, timeout: float) -> Values | None:
    """How the miter disagrees with these ports' values, if it does."""
    given = "".join(f" -set {port} {number}" for port, number in inputs.items())
    run_yosys(_script([miter], _TRY + given, "", folder), folder, timeout=timeout)
    return _answer(folder / "tried_0.txt")


def refute(miters: Sequence[Miter], folder: Path, timeout: float) -> tuple[Miter, Values] | None:
    """The first miter that can disagree, and how. None means that each one was proved."""
    script = _script(miters, _NOT_EMPTY + _SOLVE, _FOLDING, folder)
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
                return miter, _values(answer)
        raise
    if not all(_PROVED in _read(path) for path in answers):
        raise ToolError("yosys ended without an answer to every claim")
    return None


def _script(miters: Sequence[Miter], questions: str, folding: str, folder: Path) -> str:
    script, loaded = "", None
    for n, miter in enumerate(miters):
        if miter.shared != loaded:
            (folder / f"shared_{n}.v").write_text(loaded := miter.shared)
            script += _PREPARE.format(n=n, folding=folding)
        (folder / f"cone_{n}.json").write_text(miter.cone.text)
        (folder / f"miter_{n}.v").write_text(miter.text)
        script += (_LOAD + questions).format(n=n, top=MODULE)
    return script


def _answer(path: Path) -> Values | None:
    if _REFUTED in (answer := _read(path)):
        return _values(answer)
    if _PROVED not in answer:
        raise ToolError("yosys ended without an answer to every claim")
    return None


def _values(answer: str) -> Values:
    return dict(re.findall(r"(?m)^ +\\(\w+) .* ([01]+)$", answer))


def _read(path: Path) -> str:
    return path.read_text() if path.exists() else ""
