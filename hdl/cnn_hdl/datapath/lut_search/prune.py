"""Dropping the inputs and the LUTs that have no effect on a network's result."""

from collections.abc import Sequence

from cnn_hdl.datapath.lut_search.network import CELL_INPUTS, PAIR_INPUTS, Lut, RuleNetwork, bits
from cnn_hdl.datapath.lut_search.truth import possible_inputs


def pruned(network: RuleNetwork) -> RuleNetwork:
    first_own = len(network.shared) + CELL_INPUTS
    columns = [bits(index, PAIR_INPUTS) for index in range(1 << PAIR_INPUTS)]
    examples = [network.own_signals(*inputs) for inputs in possible_inputs()]
    shared = [_narrowed(lut, columns, spare=0) for lut in network.shared]
    own = {
        signal: _narrowed(lut, examples, spare=first_own - 1)
        for signal, lut in enumerate(network.own, first_own)
    }

    kept = {max(own), *range(len(shared), first_own)}
    for signal in reversed(own):
        if signal in kept:
            kept.update(own[signal].inputs)
    renumbered = {old: new for new, old in enumerate(sorted(kept))}

    return RuleNetwork(
        tuple(lut for signal, lut in enumerate(shared) if signal in kept),
        tuple(
            Lut(tuple(renumbered[source] for source in lut.inputs), lut.table)
            for signal, lut in own.items()
            if signal in kept
        ),
        network.searched,
    )


def _narrowed(lut: Lut, examples: Sequence[Sequence[int]], spare: int) -> Lut:
    """Drop the inputs that no example needs. A LUT must have one, so a constant reads `spare`."""
    answered = [[*signals, lut.output(signals)] for signals in examples]
    for candidate in lut.inputs:
        others = [signal for signal in lut.inputs if signal != candidate]
        narrower = Lut.fitted(others, answered, output=-1)
        if all(narrower.output(signals) == signals[-1] for signals in answered):
            lut = narrower
    return lut if lut.inputs else Lut.of([spare], lambda _: lut.table)
