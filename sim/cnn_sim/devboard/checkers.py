"""Each kind of design as `verify_on_board` works it: a load, and then runs beside the model."""

from typing import Protocol

import numpy as np

from cnn_hdl.frame.control import PLANNING_CLOCKS
from cnn_hdl.interface.manifest import FrameManifest, Manifest
from cnn_hdl.interface.registers import ACKNOWLEDGE
from cnn_model.arithmetic.system import State
from cnn_sim.checking.lockstep import Lockstep
from cnn_sim.checking.program_lockstep import ProgramLockstep
from cnn_sim.devboard.engine import EngineFault, RemoteEngine
from cnn_sim.devboard.link import Link
from cnn_sim.devboard.remote import RemoteArray
from cnn_sim.runner.job import Job

_PASSES_FOR_A_STEP = 24  # a step may end the rounds of eight loops, and begin eight more
_UNDRIVEN = "stalls, broken frames, stops, and resets in mid-run (the serial link makes none)"


class Checker(Protocol):
    skipped: tuple[str, ...]
    clocks: int | None  # of the last run

    def load(self, start: State) -> None: ...

    def run(self, count: int, model: Lockstep, during: str) -> None:
        """After `count` steps, or generations if fused, the board must be where the model is."""


def checker_for(link: Link, job: Job[Manifest]) -> Checker:
    manifest = job.manifest
    if not isinstance(manifest, FrameManifest):
        return _ArrayChecker(RemoteArray(link, manifest))
    kind = _EngineChecker if job.program is None else _ProgramChecker
    return kind(RemoteEngine(link, manifest, job.words), job)


class _ArrayChecker:
    skipped: tuple[str, ...] = (
        "the reset and the priority of the controls (the serial link cannot drive them)",
    )
    clocks: int | None = None

    def __init__(self, array: RemoteArray) -> None:
        self._array = array

    def load(self, start: State) -> None:
        self._array.load(start)

    def run(self, count: int, model: Lockstep, during: str) -> None:
        model.check(self._array.run(count), during)


class _EngineChecker:
    def __init__(self, engine: RemoteEngine, job: Job[Manifest]) -> None:
        self._engine, self._system = engine, job.system
        self.clocks: int | None = None
        self.skipped: tuple[str, ...] = (_UNDRIVEN,)
        if engine.manifest.hides_layers:
            self.skipped += ("the layers that are not the result (the ports do not show them)",)

    def load(self, start: State) -> None:
        self._engine.load(self._system.pictures_in(start))

    def run(self, count: int, model: Lockstep, during: str) -> None:
        manifest = self._engine.manifest
        _, self.clocks = self._engine.step(count)
        self._check_picture(model, during)
        stated = {
            "DONE": count,
            "POPULATION": np.count_nonzero(model.result > 0),
            "CLOCKS": -(-count // manifest.stages) * manifest.pass_clocks + PLANNING_CLOCKS,
        }
        for register, value in stated.items():
            if (got := self._engine.read(register)) != value:
                raise EngineFault(f"{register} is {got}, and should be {value}")

    def _check_picture(self, model: Lockstep, during: str) -> None:
        """8-bit video does not match codes one to one, so the right pixel means the right code."""
        got = self._engine.result()
        right = got == self._engine.manifest.as_carried(model.result)
        model.check({self._system.result: np.where(right, model.result, got)}, during)


class _ProgramChecker(_EngineChecker):
    """To its ports, a whole program is one step."""

    def __init__(self, engine: RemoteEngine, job: Job[Manifest]) -> None:
        super().__init__(engine, job)
        self.skipped = ("the pictures before the result (the ports do not show them)", _UNDRIVEN)

    def run(self, count: int, model: Lockstep, during: str) -> None:
        assert isinstance(model, ProgramLockstep)
        engine = self._engine
        passes = (model.work + len(model.numbers)) * _PASSES_FOR_A_STEP
        status, self.clocks = engine.run(most_clocks=passes * engine.manifest.pass_clocks)
        engine.check_ending(status)
        self._check_picture(model, during)
        engine.write("CONTROL", ACKNOWLEDGE)
        if engine.read("STATUS") or engine.irq:
            raise EngineFault("STATUS or irq stayed high once the run had been acknowledged")
