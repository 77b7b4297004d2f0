"""Checks of a program: each template as it is called, and the verdicts as one."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import NamedTuple

import numpy as np

from cnn_model.board import Board
from cnn_model.checks.verdict import Verdict
from cnn_model.errors import InputError, warn
from cnn_model.fixed import Codes, Format, quantise
from cnn_model.language.changes import turned
from cnn_model.network import Network
from cnn_model.programs.program import (
    Program,
    block_of,
    input_codes,
    line_in_file,
    network_of,
    place_of,
    template_calls,
)
from cnn_model.programs.running import Endless, Execution, system_for
from cnn_model.programs.statements import Call
from cnn_model.running.start import Picture, Pictures

_METHODS = ("proved", "sampled", "measured", "continuous")  # the strongest first


@dataclass(frozen=True, kw_only=True)
class CallVerdict(Verdict):
    template: str
    line: int


@dataclass(frozen=True, kw_only=True)
class ProgramVerdict(Verdict):
    """It is `ok` if all the calls are. It has their weakest method, and their largest errors."""

    calls: tuple[CallVerdict, ...]


class Trial(NamedTuple):
    call: Call
    network: Network
    pictures: Pictures


def trials_of(
    program: Program, board: Picture | None, inputs: Mapping[str, Picture] | None
) -> list[Trial]:
    """With a board, each call has the pictures that it gets the first time that it runs."""
    calls = template_calls(program)
    if board is None and inputs:
        raise InputError("a further input needs the first input picture beside it")
    given = {} if board is None else _first_pictures(program, calls, board, inputs)
    return [
        Trial(call, network_of(program, _as_first_turned(call)), given.get(call, Pictures(None)))
        for call in calls
    ]


def joined(
    program: Program, format: Format, trials: Sequence[Trial], verdicts: Sequence[Verdict]
) -> ProgramVerdict:
    calls = tuple(
        CallVerdict(
            **asdict(verdict), template=call.name, line=line_in_file(program, call.statement.line)
        )
        for (call, *_), verdict in zip(trials, verdicts, strict=True)
    )
    failed = [each for each in calls if not each.ok]
    summary = "passes in every call" if calls else "has only operators, which need no check"
    if failed:
        summary = "fails in " + ", ".join(f"{e.template} at line {e.line}" for e in failed)
    return ProgramVerdict(
        signal_frac=format.signal_frac,
        weight_frac=format.weight_frac,
        ok=not failed,
        method=max((each.method for each in calls), key=_METHODS.index, default="proved"),
        summary=summary,
        counter_example=next((e.counter_example for e in failed if e.counter_example), None),
        mean_error=max((e.mean_error for e in calls if e.mean_error is not None), default=None),
        max_error=max((e.max_error for e in calls if e.max_error is not None), default=None),
        calls=calls,
    )


def _as_first_turned(call: Call) -> Call:
    """A loop's variable starts at 0."""
    return (
        call
        if isinstance(call.turn, str)
        else replace(call, template=turned(call.template, call.turn))
    )


def _first_pictures(
    program: Program, calls: list[Call], board: Picture, inputs: Mapping[str, Picture] | None
) -> dict[Call, Pictures]:
    before = input_codes(program, board, inputs)
    execution = Execution(block_of(program), program.format, dict(before), "auto")
    found: dict[Call, Pictures] = {}
    try:
        for call, codes, _ in execution:
            if call in calls and call not in found:
                found[call] = _arguments(call, before, program.format)
            if len(found) == len(calls):
                break
            before[call.target] = codes
    except Endless as error:  # which may be the very fault that the check will explain
        warn(f"{place_of(program, error.statement.line)}: {error}")
    return found


def _arguments(call: Call, pictures: Mapping[str, Codes], format: Format) -> Pictures:
    like, boards = next(iter(pictures.values())), {}
    for name, binary in system_for(call, 0, format).inputs:
        if isinstance(operand := call.arguments[name], str):
            codes = pictures[operand]
        else:
            codes = np.full_like(like, quantise(operand, format.signal_frac))
        boards[name] = codes > 0 if binary else Board(codes, format.one)
    return Pictures(**boards)
