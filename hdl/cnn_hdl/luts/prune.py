"""Dropping the inputs and the LUTs that have no effect on a network's result."""

from cnn_hdl.luts.network import CELL_INPUTS, Lut, RuleNetwork


def pruned(network: RuleNetwork) -> RuleNetwork:
    first_own = len(network.shared) + CELL_INPUTS
    centre = first_own - 1
    own = {signal: _narrowed(lut, centre) for signal, lut in enumerate(network.own, first_own)}

    kept = {max(own), *range(len(network.shared), first_own)}
    for signal in reversed(own):
        if signal in kept:
            kept.update(own[signal].inputs)
    renumbered = {old: new for new, old in enumerate(sorted(kept))}

    return RuleNetwork(
        tuple(_narrowed(lut, 0) for signal, lut in enumerate(network.shared) if signal in kept),
        tuple(
            Lut(tuple(renumbered[source] for source in lut.inputs), lut.table)
            for signal, lut in own.items()
            if signal in kept
        ),
        network.searched,
    )


def _narrowed(lut: Lut, spare: int) -> Lut:
    """Keep the inputs that the table depends on. A constant reads `spare`, so as to have one."""
    indices = range(1 << len(lut.inputs))
    places = [
        place
        for place in range(len(lut.inputs))
        if any((lut.table >> index ^ lut.table >> (index ^ 1 << place)) & 1 for index in indices)
    ]

    def output(*values: int) -> int:
        index = sum(value << place for place, value in zip(places, values, strict=False))
        return lut.table >> index & 1

    return Lut.of([lut.inputs[place] for place in places] or [spare], output)
