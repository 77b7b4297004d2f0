"""Does a template survive quantisation?"""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from cnn_model.analysis.generation import rule_computed
from cnn_model.arithmetic.lowering import lower
from cnn_model.checks.binary import check_binary
from cnn_model.checks.calls import joined, trials_of
from cnn_model.checks.continuous import ContinuousCheck
from cnn_model.checks.pictures import PictureCheck, check_tolerance
from cnn_model.checks.rules import check_rule
from cnn_model.checks.verdict import Verdict
from cnn_model.errors import InputError
from cnn_model.fixed import SIGNAL_FRACS, WEIGHT_FRACS, Format
from cnn_model.language.changes import without_maps
from cnn_model.language.rule import Rule
from cnn_model.network import Network
from cnn_model.numerics.comparison import TOLERANCE as TOLERANCE
from cnn_model.programs.program import Program
from cnn_model.running.start import Picture, Pictures


def check(
    network: Network | Program,
    board: Picture | None = None,
    *,
    steps: int | None = None,
    generations: int | None = None,
    initial: Picture | None = None,
    bias_map: Picture | None = None,
    mask: Picture | None = None,
    inputs: Mapping[str, Picture] | None = None,
    tolerance: float = TOLERANCE,
    continuous: bool = False,
) -> Verdict:
    """Prove a template's rule, or compare the template with unquantised arithmetic.

    The picture and the length serve where no proof is to be had. A grey template passes if its
    mean absolute error is within `tolerance`.

    With `continuous`, the question is whether a run ends where the Chua-Yang equation does.

    A program passes if each template does as it is called, and its verdict has theirs in `calls`.
    `inputs` are its further pictures.
    """
    pictures = Pictures(board, initial, bias_map, mask)
    _check_arguments(network, pictures, steps, generations, inputs, tolerance)
    if isinstance(network, Program):
        trials = trials_of(network, board, inputs)
        how: dict[str, Any] = {"tolerance": tolerance, "continuous": continuous}
        verdicts = [check(each, given.input, **given.keywords, **how) for _, each, given in trials]
        return joined(network, network.format, trials, verdicts)
    if continuous:
        return ContinuousCheck(network, pictures, steps, generations, tolerance).check()
    on_picture = PictureCheck(network, pictures, steps, generations, tolerance)
    return _check(network.format, on_picture)


def check_formats(
    network: Network | Program,
    board: Picture | None = None,
    *,
    steps: int | None = None,
    generations: int | None = None,
    initial: Picture | None = None,
    bias_map: Picture | None = None,
    mask: Picture | None = None,
    inputs: Mapping[str, Picture] | None = None,
    tolerance: float = TOLERANCE,
    continuous: bool = False,
) -> Iterator[Verdict]:
    """`check` at every (F, C). More bits are not always safer, so none is skipped.

    With `continuous`, it tries time steps too, and stops at the cheapest settings that pass.
    """
    pictures = Pictures(board, initial, bias_map, mask)
    _check_arguments(network, pictures, steps, generations, inputs, tolerance)
    if isinstance(network, Program):
        if continuous:
            raise InputError(
                "a search in continuous time finds one template's time step, and a program has "
                "several; search each template by itself"
            )
        trials = trials_of(network, board, inputs)
        checks = [PictureCheck(each, given, None, None, tolerance) for _, each, given in trials]
        for format in _formats_like(network.format):
            yield joined(network, format, trials, [_check(format, each) for each in checks])
    elif continuous:
        yield from ContinuousCheck(network, pictures, steps, generations, tolerance).search()
    else:
        on_picture = PictureCheck(network, pictures, steps, generations, tolerance)
        for format in _formats_like(network.format):
            yield _check(format, on_picture)


def _formats_like(format: Format) -> Iterator[Format]:
    for signal_frac in SIGNAL_FRACS:
        for weight_frac in WEIGHT_FRACS:
            yield replace(format, signal_frac=signal_frac, weight_frac=weight_frac)


def _check_arguments(
    network: Network | Program,
    pictures: Pictures,
    steps: int | None,
    generations: int | None,
    inputs: object,
    tolerance: float,
) -> None:
    if not isinstance(network, Program):
        if inputs is not None:
            raise InputError("inputs suits only a program; give initial, bias_map or mask")
        return
    check_tolerance(tolerance)
    for key, value in {"steps": steps, "generations": generations, **pictures.keywords}.items():
        if value is not None:
            raise InputError(f"{key} suits only a network; in a program, each call has its own")


def _check(format: Format, on_picture: PictureCheck) -> Verdict:
    template = on_picture.network.template
    if template.rule is not None:
        bare = without_maps(template)
        verdict = check_rule(lower(bare, format), Rule.parse(template.rule))
        aside = "" if bare == template else " (its mask and bias map aside)"
        return replace(verdict, summary=verdict.summary + aside)
    system = lower(template, format)
    if not system.is_binary:
        return on_picture.check(system)
    verdict = check_binary(template, system) or on_picture.check(system)
    rule = rule_computed(system) if system.start_of(system.result) == system.inputs[0] else None
    return replace(verdict, computes=str(rule) if rule else None)
