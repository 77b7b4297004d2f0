"""A network that works for every rule and needs no search: add in binary, then look up."""

from cnn_hdl.datapath.lut_search.network import Lut, RuleNetwork, labelling_lut
from cnn_hdl.datapath.lut_search.truth import INNER_SUMS, next_state
from cnn_model.language.rule import Rule


def plain_network(rule: Rule) -> RuleNetwork:
    inner0, inner1, inner2, outer0, outer1, centre, total0, total1, carry, low, high = range(11)
    addends = (inner0, inner1, outer0, outer1)

    def adder(place: int) -> Lut:
        return Lut.of(addends, lambda i0, i1, o0, o1: (i0 + o0 + 2 * (i1 + o1)) >> place & 1)

    def outcome(carried: int) -> Lut:
        return Lut.of(
            (total0, total1, inner2, centre),
            lambda t0, t1, i2, state: next_state(rule, t0 + 2 * t1 + 4 * i2 + carried, state),
        )

    choice = Lut.of((low, high, carry), lambda if_0, if_1, select: if_1 if select else if_0)
    return RuleNetwork(
        shared=tuple(labelling_lut([n >> place & 1 for n in INNER_SUMS]) for place in range(3)),
        own=(adder(0), adder(1), adder(2), outcome(0), outcome(4), choice),
        searched=False,
    )
