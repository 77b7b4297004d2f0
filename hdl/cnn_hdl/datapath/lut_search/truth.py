"""The truth table that a network for a rule must meet."""

from itertools import product

from cnn_hdl.datapath.lut_search.network import (
    CELL_INPUTS,
    LUT_INPUTS,
    PAIR_INPUTS,
    Lut,
    RuleNetwork,
)
from cnn_model.language.rule import Rule

COLUMN_SUMS = range(4)
INNER_SUMS = range(7)


def next_state(rule: Rule, total: int, centre: int) -> int:
    """`total` counts all nine cells, the centre included."""
    neighbours = total - centre
    return int(neighbours in (rule.survival if centre else rule.birth))


def can_occur(inner: int, centre: int) -> bool:
    """The centre is one of the six cells that `inner` counts."""
    return 0 <= inner - centre <= 5


def possible_inputs() -> list[tuple[int, int, int, int]]:
    """Each is the left, right and outer column sums, then the centre."""
    return [
        (left, right, outer, centre)
        for left, right, outer, centre in product(COLUMN_SUMS, COLUMN_SUMS, COLUMN_SUMS, (0, 1))
        if can_occur(left + right, centre)
    ]


def implements(network: RuleNetwork, rule: Rule) -> bool:
    return _is_well_formed(network) and all(
        network.own_signals(left, right, outer, centre)[-1]
        == next_state(rule, left + right + outer, centre)
        for left, right, outer, centre in possible_inputs()
    )


def _is_well_formed(network: RuleNetwork) -> bool:
    first_own = len(network.shared) + CELL_INPUTS
    return (
        bool(network.own)
        and all(_fits(lut, PAIR_INPUTS) for lut in network.shared)
        and all(_fits(lut, signals) for signals, lut in enumerate(network.own, first_own))
    )


def _fits(lut: Lut, signals: int) -> bool:
    return (
        all(type(number) is int for number in (lut.table, *lut.inputs))
        and 1 <= len(lut.inputs) <= LUT_INPUTS
        and all(0 <= signal < signals for signal in lut.inputs)
        and 0 <= lut.table < 2 ** (2 ** len(lut.inputs))
    )
