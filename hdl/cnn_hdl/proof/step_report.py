"""The outcome of the proof of a video design's steps."""

from collections.abc import Sequence
from dataclasses import replace

from cnn_hdl.interface.manifest import FrameManifest, VideoManifest
from cnn_hdl.interface.program_manifest import ProgramManifest
from cnn_hdl.proof import report
from cnn_hdl.proof.miter import Miter, setting
from cnn_hdl.proof.report import CounterExample, Mistimed, Proof
from cnn_hdl.proof.solver import Values
from cnn_hdl.proof.step_formula import BYPASS, StepFormula

_ASSUMPTIONS = (
    "each word that reaches a step stands for a reachable code, or for a constant boundary",
    "words stand for the codes that the manifest gives",
    "a step's settings hold still while a pixel is in it",
    report.READING,
)
_AROUND_A_STEP = (
    "the pixels' way to and from each step: the conversions at the ports, the line buffers, the "
    "window between a step's two pipelines, and the boundary at the picture's edges"
)
_OF_A_PROGRAM = (
    "the program around its templates: their order, their operands and numbers of steps, which "
    "pictures are binary, and the way from a parameter's register"
)
_OF_A_FRAME = (
    "the store, the registers, the control of the passes, the tally and the ports' handshakes",
    "other sizes, and other numbers of stages and lanes",
)


def proof(
    formulas: Sequence[StepFormula],
    manifest: VideoManifest,
    failure: CounterExample | Mistimed | None,
) -> Proof:
    unproved = [_AROUND_A_STEP]
    unproved += [_OF_A_PROGRAM] if isinstance(manifest, ProgramManifest) else []
    unproved += _OF_A_FRAME if isinstance(manifest, FrameManifest) else ()
    claims = _claims(formulas) if formulas else []
    return Proof(claims, [*_ASSUMPTIONS], 0, 0, failure, unproved, templates=len(formulas))


def counter_example(miter: Miter, values: Values) -> CounterExample:
    formula = miter.spec
    assert isinstance(formula, StepFormula)

    def action_on(plane: str) -> str:
        if plane in formula.carried:
            return "carry"
        return BYPASS if values.get(BYPASS) == "1" else "step"

    parameters = (each.parameter.name for each in formula.system.updates if each.parameter)
    settings = {name: report.signed(values[setting(name)]) for name in parameters}
    settings |= {"mode": formula.mode} if formula.arithmetic.modes > 1 else {}
    found = report.disagreement(miter, values, action_on)
    return replace(found, module=formula.module, lane=miter.centre[1], settings=settings)


def _claims(formulas: Sequence[StepFormula]) -> list[str]:
    by_module = {formula.module: formula for formula in formulas}
    claims = [_step_claim(formula, formulas) for formula in by_module.values()]
    claims.append("no step leads out of the reachable codes, and every picture starts inside them")
    if any(formula.carried for formula in formulas):
        claims.append("each picture that a step only carries keeps its codes")
    if any(formula.controls for formula in formulas):
        claims.append("a step that is bypassed changes nothing")
    return [*claims, "each path through a step's two pipelines has their latency, and none loops"]


def _step_claim(formula: StepFormula, formulas: Sequence[StepFormula]) -> str:
    kind, steps = formula.arithmetic, formula.steps_per_clock
    claim = (
        f"{kind.columns.module} and {kind.step.module} give {steps} step{'s' * (steps > 1)} of "
        "the plain arithmetic in every lane"
    )
    if kind.modes > 1:
        claim += f", for each of their {kind.modes} templates"
    updates = (each for mode in formulas if mode.arithmetic is kind for each in mode.system.updates)
    if names := sorted({each.parameter.name for each in updates if each.parameter}):
        claim += f", at every value of {' and '.join(names)}"
    return claim
