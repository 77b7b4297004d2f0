"""A program as instructions for a sequencer. Each makes at most one pass, and then may branch."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import IntEnum
from functools import cache
from typing import Any

from cnn_hdl.datapath import summing_datapath
from cnn_hdl.program.operations import (
    MAX_OPERATIONS,
    Lowered,
    Operation,
    Operations,
    Picture,
    Repeat,
    Source,
    Until,
    picture_encoding,
)
from cnn_hdl.program.systems import copying, looking_for_any
from cnn_model.arithmetic.system import System
from cnn_model.programs.program import fault_at
from cnn_model.programs.statements import Statement

MAX_INSTRUCTIONS = 4 * MAX_OPERATIONS


class Branch(IntEnum):
    NEXT = 0
    SKIP = 1  # forward, unless a pass has changed something
    REPEAT = 2  # back, until it has come here `count` times
    AGAIN = 3  # back, if a pass has changed something, and at most LIMIT times


@dataclass(frozen=True, eq=False)
class Pass:
    """One step of a system, over whole pictures."""

    name: str
    system: System
    sources: Mapping[str, Source]  # by plane; one that is left out does not matter
    targets: Mapping[str, Picture] = field(default_factory=dict)
    compares: bool = False  # whether a change of an updated plane counts for the next branch
    goes_on: bool = False  # from an earlier step, so the updated planes are taken as they are

    @property
    def pictures_read(self) -> list[Picture]:
        return [each for each in self.sources.values() if isinstance(each, Picture)]


@dataclass(frozen=True, kw_only=True)
class Instruction:
    statement: Statement
    work: Pass | None = None
    branch: Branch = Branch.NEXT
    to: int = 0
    level: int = 0  # of the loop, which has a counter to itself
    count: int = 0
    begins: int | None = None  # the number of the call, at its first pass
    shows: Picture | None = None  # the call's result, at each pass that writes it


def instructions_for(lowered: Lowered) -> list[Instruction]:
    assembler = _Assembler(lowered)
    assembler.block(lowered.operations, level=0)
    return assembler.instructions


class _Assembler:
    def __init__(self, lowered: Lowered) -> None:
        self._program, self._format = lowered.program, lowered.program.format
        self._datapath = cache(summing_datapath)
        self.instructions: list[Instruction] = []

    @property
    def _here(self) -> int:
        return len(self.instructions)

    def block(self, operations: Operations, level: int) -> None:
        for item in operations:
            if isinstance(item, Operation):
                if item.is_needed:
                    self._call(item, level)
            elif isinstance(item, Repeat):
                top = self._here
                self.block(item.body, level + (item.count > 1))
                if item.count > 1 and self._here > top:
                    self._add(
                        item.statement, branch=Branch.REPEAT, to=top, level=level, count=item.count
                    )
            elif item.test == "changing":
                snapshots = self._take_snapshots(item.statement, [item.picture])
                top = self._here
                self.block(item.body, level + 1)
                self._again_if_changed(item.statement, snapshots, top, level)
            else:
                self._while_any(item, level)

    def _add(self, statement: Statement, work: Pass | None = None, **fields: Any) -> None:
        if self._here == MAX_INSTRUCTIONS:
            limit = f"the limit of {MAX_INSTRUCTIONS:,} instructions"
            raise fault_at(self._program, statement, f"the program is past {limit}")
        self.instructions.append(Instruction(statement=statement, work=work, **fields))

    def _while_any(self, loop: Until, level: int) -> None:
        sources: dict[str, Source] = {"y": -self._format.one, "u": loop.picture}
        test, first = Pass("any", looking_for_any(self._format), sources, compares=True), self._here
        self._add(loop.statement, test, branch=Branch.SKIP)
        self.block(loop.body, level + 1)
        self._add(loop.statement, test, branch=Branch.AGAIN, to=first + 1, level=level)
        self.instructions[first] = replace(self.instructions[first], to=self._here)

    def _take_snapshots(
        self, statement: Statement, pictures: list[Picture]
    ) -> dict[Picture, Picture]:
        snapshots = {}
        for picture in pictures:
            encoding = picture_encoding(self._format, self._is_binary(picture))
            snapshots[picture] = Picture(f"{picture.name}_before", encoding)
            self._add(statement, self._copy(picture, snapshots[picture]))
        return snapshots

    def _again_if_changed(
        self, statement: Statement, snapshots: dict[Picture, Picture], top: int, level: int
    ) -> None:
        """The pass that compares a picture with its snapshot also takes the next one."""
        for picture, snapshot in snapshots.items():
            copy = self._copy(picture, snapshot)
            sources = {**copy.sources, "y": snapshot}
            self._add(statement, replace(copy, name="compare", sources=sources, compares=True))
        self.instructions[-1] = replace(
            self.instructions[-1], branch=Branch.AGAIN, to=top, level=level
        )

    def _copy(self, source: Source, target: Picture) -> Pass:
        system = copying(self._format, self._is_binary(target))
        return Pass("copy", system, {"u": source}, {"y": target})

    def _is_binary(self, picture: Picture) -> bool:
        return picture.encoding.spacing == 2 * self._format.one

    def _call(self, operation: Operation, level: int) -> None:
        system, target, statement = operation.system, operation.target, operation.call.statement
        if operation.is_copy:
            copy = self._copy(operation.sources["u"], target)
            return self._add(statement, copy, begins=operation.number, shows=target)
        stored = self._datapath(system).encodings
        sources = {
            p: operation.sources[p]
            for p in stored
            if p in system.planes_read or operation.steps is None
        }
        if operation.steps == 1:
            only = Pass(operation.call.name, system, sources, {system.result: target})
            return self._add(statement, only, begins=operation.number, shows=target)
        layers = {
            plane: Picture(f"{target.name}_{plane}", stored[plane]) for plane in system.updated
        }
        is_still_read = any(sources.get(plane) is target for plane in system.fixed)
        if stored[system.result].spacing >= target.encoding.spacing and not is_still_read:
            layers[system.result] = target
        shows = target if layers[system.result] is target else None
        first = Pass(operation.call.name, system, sources, layers)
        self._add(statement, first, begins=operation.number, shows=shows)
        self._go_on(
            operation, replace(first, sources={**sources, **layers}, goes_on=True), shows, level
        )
        if shows is None:
            self._add(statement, self._copy(layers[system.result], target), shows=target)

    def _go_on(self, operation: Operation, step: Pass, shows: Picture | None, level: int) -> None:
        """The steps of a call after its first."""
        statement, length = operation.call.statement, operation.system.steps_per_generation

        def repeat(count: int, level: int) -> None:
            loop = {"branch": Branch.REPEAT, "to": self._here, "level": level, "count": count}
            self._add(statement, step, shows=shows, **(loop if count > 1 else {}))

        if operation.steps is not None:
            repeat(operation.steps - 1, level)
        elif length == 1:
            step = replace(step, compares=True)
            self._add(statement, step, shows=shows, branch=Branch.AGAIN, to=self._here, level=level)
        else:
            repeat(length - 1, level)
            snapshots = self._take_snapshots(statement, list(step.targets.values()))
            top = self._here
            repeat(length, level + 1)
            self._again_if_changed(statement, snapshots, top, level)
