"""Decides miters: cut at their sums where that proves them, and otherwise whole."""

from collections.abc import Callable, Sequence
from pathlib import Path

from cnn_hdl.proof.miter import Miter
from cnn_hdl.proof.solver import Values, refute, which_hold
from cnn_hdl.proof.sums.cut import cut_at_sums


def first_failure(
    miters: Sequence[Miter], folder: Path, time_left: Callable[[], float]
) -> tuple[Miter, Values] | None:
    """A cut may allow a sum that cannot occur, so only a whole miter gives a counter-example."""
    left = _left_by_cuts(miters, folder, time_left)
    return refute(left, folder, time_left()) if left else None


def _left_by_cuts(
    miters: Sequence[Miter], folder: Path, time_left: Callable[[], float]
) -> list[Miter]:
    cuts: dict[tuple[str, ...], Miter] = {}  # many cells are alike once their adders are gone
    cut_of: dict[Miter, Miter] = {}
    for miter in miters:
        time_left()
        if cut := cut_at_sums(miter):
            cut_of[miter] = cuts.setdefault((cut.shared, cut.cone.text, cut.text), cut)
    tried = list(cuts.values())
    answers = which_hold(tried, folder, time_left()) if tried else []
    proved = {cut for cut, holds in zip(tried, answers, strict=True) if holds}
    return [miter for miter in miters if cut_of.get(miter) not in proved]
