"""Does a template survive quantisation?"""

from collections.abc import Iterator
from dataclasses import replace

from cnn_model.analysis.generation import rule_computed
from cnn_model.arithmetic.lowering import lower
from cnn_model.checks.binary import check_binary
from cnn_model.checks.pictures import PictureCheck
from cnn_model.checks.rules import check_rule
from cnn_model.checks.verdict import Verdict
from cnn_model.fixed import SIGNAL_FRACS, WEIGHT_FRACS, Format
from cnn_model.language.changes import without_maps
from cnn_model.language.rule import Rule
from cnn_model.network import Network
from cnn_model.running.start import Picture, Pictures

TOLERANCE = 0.01


def check(
    network: Network,
    board: Picture | None = None,
    *,
    steps: int | None = None,
    generations: int | None = None,
    initial: Picture | None = None,
    bias_map: Picture | None = None,
    mask: Picture | None = None,
    tolerance: float = TOLERANCE,
) -> Verdict:
    """Prove a template's rule, or compare the template with unquantised arithmetic.

    The picture and the length serve where no proof is to be had. A grey template passes if its
    mean absolute error is within `tolerance`.
    """
    pictures = Pictures(board, initial, bias_map, mask)
    on_picture = PictureCheck(network, pictures, steps, generations, tolerance)
    return _check(network.format, on_picture)


def check_formats(
    network: Network,
    board: Picture | None = None,
    *,
    steps: int | None = None,
    generations: int | None = None,
    initial: Picture | None = None,
    bias_map: Picture | None = None,
    mask: Picture | None = None,
    tolerance: float = TOLERANCE,
) -> Iterator[Verdict]:
    """`check` at every (F, C). More bits are not always safer, so none is skipped."""
    pictures = Pictures(board, initial, bias_map, mask)
    on_picture = PictureCheck(network, pictures, steps, generations, tolerance)
    for signal_frac in SIGNAL_FRACS:
        for weight_frac in WEIGHT_FRACS:
            format = replace(network.format, signal_frac=signal_frac, weight_frac=weight_frac)
            yield _check(format, on_picture)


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
