"""Does a template survive quantisation?"""

from collections.abc import Iterator
from dataclasses import replace

from cnn_model.analysis.generation import rule_computed
from cnn_model.arithmetic.quantised import Quantised
from cnn_model.checks.binary import check_binary
from cnn_model.checks.pictures import PictureCheck
from cnn_model.checks.rules import check_rule
from cnn_model.checks.verdict import Verdict
from cnn_model.fixed import SIGNAL_FRACS, WEIGHT_FRACS, Format
from cnn_model.network import Network
from cnn_model.running.start import Picture

TOLERANCE = 0.01


def check(
    network: Network,
    board: Picture | None = None,
    *,
    steps: int | None = None,
    generations: int | None = None,
    initial: Picture | None = None,
    tolerance: float = TOLERANCE,
) -> Verdict:
    """Prove a template's rule, or compare the template with unquantised arithmetic.

    The picture and the length serve where no proof is to be had. A grey template passes if its
    mean absolute error is within `tolerance`.
    """
    on_picture = PictureCheck(network, board, initial, steps, generations, tolerance)
    return _check(Quantised(network.template, network.format), on_picture)


def check_formats(
    network: Network,
    board: Picture | None = None,
    *,
    steps: int | None = None,
    generations: int | None = None,
    initial: Picture | None = None,
    tolerance: float = TOLERANCE,
) -> Iterator[Verdict]:
    """`check` at every (F, C). More bits are not always safer, so none is skipped."""
    on_picture = PictureCheck(network, board, initial, steps, generations, tolerance)
    for signal_frac in SIGNAL_FRACS:
        for weight_frac in WEIGHT_FRACS:
            format = Format(signal_frac, weight_frac, network.format.rounding)
            yield _check(Quantised(network.template, format), on_picture)


def _check(q: Quantised, on_picture: PictureCheck) -> Verdict:
    if q.template.rule is not None:
        return check_rule(q)
    verdict = (check_binary(q) if q.template.input == "binary" else None) or on_picture.check(q)
    rule = rule_computed(q) if q.initial == "input" else None
    return replace(verdict, computes=str(rule) if rule else None)
