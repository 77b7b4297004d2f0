"""For the proofs of mutants: random simulation. What it suggests is proved before it is used."""

from collections.abc import Iterator

import numpy as np
from mutant_circuit import HIGH, LOW, Circuit
from mutant_miter import Miter, Netlist
from numpy.typing import NDArray

_RANDOM_RUNS, _RANDOM_CLOCKS = 1024, 600

_Runs = NDArray[np.uint64]  # each bit is a run of its own


def guess_unshared(netlist: Netlist, number: int) -> set[int] | None:
    """The registers in which the mutant is seen to differ. None if its outputs do."""
    miter = Miter(netlist, number, netlist.circuit.registers)
    signals = np.array(list(miter.differs.values()))
    seen = np.zeros(len(signals), bool)
    for values in _simulate(miter):
        if values[miter.outputs_differ].any():
            return None
        seen |= values[signals].any(axis=1)
    return {register for register, differs in zip(miter.differs, seen, strict=True) if differs}


def guess_pass_start(miter: Miter) -> dict[int, int]:
    """The registers that have one value whenever a pass starts, and that value."""
    registers = np.array(list(miter.circuit.registers))
    seen_high, seen_low = np.zeros((2, len(registers)), bool)
    for values in _simulate(miter):
        seen_high |= (values[registers] & values[miter.pass_starts]).any(axis=1)
        seen_low |= (values[registers ^ 1] & values[miter.pass_starts]).any(axis=1)
    known = seen_high != seen_low
    return dict(
        zip(registers[known].tolist(), np.where(seen_high, HIGH, LOW)[known].tolist(), strict=True)
    )


def _simulate(miter: Miter) -> Iterator[_Runs]:
    """Every signal in each clock after a reset. Memories start with noise, to have some data."""
    circuit, generator = miter.circuit, np.random.default_rng(0)
    values = np.zeros((circuit.last + 2, _RANDOM_RUNS // 64), np.uint64)

    def drive(signals: NDArray[np.int64], runs: _Runs) -> None:
        values[signals], values[signals + 1] = runs, ~runs

    def noise(rows: int, halvings: int = 1) -> _Runs:
        """One bit in 2 ** halvings is high."""
        shape = halvings, rows, values.shape[1]
        return np.bitwise_and.reduce(generator.integers(1 << 64, size=shape, dtype=np.uint64))

    inputs = np.array(list(circuit.inputs))
    names, ports = np.unique(list(circuit.inputs.values()), return_inverse=True)
    reset = inputs[names[ports] == "rst"]
    # In each run, a port's bits are mostly low, mostly high or neither.
    leans, upwards, wavers = (noise(len(names))[ports] for _ in range(3))
    wavers |= noise(len(names))[ports]
    now, then = np.array(list(circuit.registers.items())).T
    drive(np.array([LOW]), values[:1])
    drive(now, noise(len(now)))
    drive(np.array(list(miter.own.values()), int), values[list(miter.own)])
    layers = _layers(circuit)
    for clock in range(_RANDOM_CLOCKS):
        leaning = (noise(len(inputs), 4) & wavers) ^ upwards
        drive(inputs, (leaning & leans) | (noise(len(inputs)) & ~leans))
        drive(reset, noise(1, 9) if clock else values[[HIGH]])
        for signals, a, b in layers:
            drive(signals, values[a] & values[b])
        if clock:
            yield values
        drive(now, values[then])


def _layers(circuit: Circuit) -> list[NDArray[np.int64]]:
    """Gates that can be evaluated together, as rows of outputs, first inputs and second inputs."""
    depths: dict[int, int] = {}
    layers: dict[int, list[tuple[int, int, int]]] = {}
    for (a, b), signal in circuit.gates.items():
        depths[signal] = 1 + max(depths.get(a & ~1, 0), depths.get(b & ~1, 0))
        layers.setdefault(depths[signal], []).append((signal, a, b))
    return [np.array(layers[depth]).T for depth in sorted(layers)]
