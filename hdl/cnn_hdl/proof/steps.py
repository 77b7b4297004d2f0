"""The proof of a video design's arithmetic: each lane of each step, beside the formula."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from cnn_hdl.interface.manifest import StreamManifest, VideoManifest
from cnn_hdl.proof import step_report
from cnn_hdl.proof.deciding import first_failure
from cnn_hdl.proof.flat import FOR_SAT, flatten_parts
from cnn_hdl.proof.lanes import Lanes
from cnn_hdl.proof.miter import Miter
from cnn_hdl.proof.report import CounterExample, Mistimed, Proof
from cnn_hdl.proof.step_formula import StepFormula
from cnn_hdl.proof.unrolling import PipelineError
from cnn_model import InputError
from cnn_model.arithmetic.system import System

_LOWERING = f"{FOR_SAT}opt_clean -purge"


def prove_steps(
    systems: Sequence[Sequence[System]],
    manifest: VideoManifest,
    sources: Mapping[str, bytes],
    folder: Path,
    time_left: Callable[[], float],
) -> Proof:
    """`systems` has those of each of the manifest's kinds of stage, by mode."""
    kinds = manifest.arithmetic or []
    if [kind.modes for kind in kinds] != list(map(len, systems)):
        raise InputError(
            "the Verilog's stages are not this run's: they have "
            f"{[kind.modes for kind in kinds]} templates, where {list(map(len, systems))} are due"
        )
    formulas = [
        [StepFormula(system, kind, manifest, mode) for mode, system in enumerate(modes)]
        for kind, modes in zip(kinds, systems, strict=True)
    ]
    failure = _failure(formulas, manifest, sources, folder, time_left) if kinds else None
    return step_report.proof([each for modes in formulas for each in modes], manifest, failure)


def _failure(
    formulas: Sequence[Sequence[StepFormula]],
    manifest: VideoManifest,
    sources: Mapping[str, bytes],
    folder: Path,
    time_left: Callable[[], float],
) -> CounterExample | Mistimed | None:
    for formula in (each for modes in formulas for each in modes):
        if unloadable := formula.unloadable():
            return CounterExample("load", *unloadable[0], module=formula.module)
    kinds = [modes[0].arithmetic for modes in formulas]
    names = [half.module for kind in kinds for half in (kind.columns, kind.step)]
    modules = flatten_parts(sources, manifest.top, names, _LOWERING, folder, time_left())
    miters: dict[tuple[StepFormula, str, str], Miter] = {}  # lanes with like logic need one proof
    for modes in formulas:
        try:
            lanes = Lanes(modules, modes, stalls=isinstance(manifest, StreamManifest))
        except PipelineError as error:
            return Mistimed("pipeline", error.module, error.cause)
        for formula in modes:
            time_left()
            for miter in lanes.miters(formula):
                miters.setdefault((formula, miter.cone.text, miter.text), miter)
    refuted = first_failure(list(miters.values()), folder, time_left)
    return step_report.counter_example(*refuted) if refuted else None
