"""Decides miters: cut at their sums where that proves them, and otherwise whole."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from cnn_hdl.proof.miter import Miter
from cnn_hdl.proof.solver import Values, confirm, refute, try_each
from cnn_hdl.proof.sums.cut import CutMiter, cut_at_sums, is_hard
from cnn_hdl.proof.suspects import suspect


class Doubt(NamedTuple):
    """Where a cut failed, if there was one."""

    sums: dict[str, int]
    is_of_a_step: bool = True  # or else of what the controls do in its place


def first_failure(
    miters: Sequence[Miter], folder: Path, time_left: Callable[[], float]
) -> tuple[Miter, Values] | None:
    """A cut may allow a sum that cannot occur, so only a whole miter gives a counter-example."""
    doubts = _left_by_cuts(list(filter(is_hard, miters)), folder, time_left)
    for miter, doubt in doubts.items():
        time_left()
        inputs = suspect(miter, doubt.sums) if doubt.is_of_a_step else {"stepping": 0}
        if inputs and (values := confirm(miter, inputs, folder, time_left())):
            return miter, values
    whole = [miter for miter in miters if not is_hard(miter)] + list(doubts)
    return refute(whole, folder, time_left()) if whole else None


def _left_by_cuts(
    miters: Sequence[Miter], folder: Path, time_left: Callable[[], float]
) -> dict[Miter, Doubt]:
    """Those that no cut proves."""
    cuts: dict[tuple[str, ...], CutMiter] = {}  # many cells are alike once their adders are gone
    cut_of: dict[Miter, CutMiter] = {}
    for miter in miters:
        time_left()
        if cut := cut_at_sums(miter):
            cut_of[miter] = cuts.setdefault((cut.shared, cut.cone.text, cut.text), cut)
    tried = list(cuts.values())
    failures = dict(zip(tried, try_each(tried, folder, time_left()), strict=True)) if tried else {}
    doubts: dict[Miter, Doubt] = {}
    for miter in miters:
        if miter not in cut_of:
            doubts[miter] = Doubt({})
        elif (values := failures[cut_of[miter]]) is not None:
            doubts[miter] = Doubt(cut_of[miter].sums_in(values), values["stepping"] == "1")
    return doubts
