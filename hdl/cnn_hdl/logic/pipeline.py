"""Cuts a combinational circuit into a pipeline, with about one adder between registers."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from cnn_hdl.logic import gates
from cnn_hdl.logic.circuit import Instance, Part, nets_in
from cnn_hdl.logic.clocked import Clocked
from cnn_hdl.logic.word import Field, Net, Word

_BUDGET = 4.0  # in levels of LUTs, roughly


def pipeline(clocked: Clocked, results: Mapping[str, Word], arrival: float = 0) -> int:
    """Make each result a registered output, and give the clocks that all of them take.

    `arrival` is how much of the first stage's time the inputs have used.
    """
    circuit = clocked.circuit
    parts, circuit.parts = circuit.parts, []
    ready = {net: (0, arrival) for net in circuit.nets.values() if net.port == "input"}
    copies: dict[tuple[Net, int], Word] = {}

    def copy_at(net: Net, stage: int) -> Word:
        if stage == ready[net][0]:
            return Word.of(net)
        if (net, stage) not in copies:
            copies[net, stage] = clocked.register(f"{net.name}_t{stage}", copy_at(net, stage - 1))
        return copies[net, stage]

    def at_stage(word: Word, stage: int) -> Word:
        def moved(field: Field) -> Field:
            return field._replace(net=copy_at(field.net, stage).net) if field.net else field

        return Word(tuple(map(moved, word.fields)), word.top)

    def when(words: Iterable[object]) -> tuple[int, float]:
        return max((ready[net] for net in nets_in(words)), default=(0, 0.0))

    for part in parts:
        stage, used = when(part.operands)
        stage, used = (
            (stage + 1, _cost(part))
            if used + _cost(part) > _BUDGET
            else (stage, used + _cost(part))
        )
        ready.update(dict.fromkeys(nets_in(part.driven), (stage, used)))
        if isinstance(part, Instance):
            part = replace(
                part, pins={port: at_stage(word, stage) for port, word in part.pins.items()}
            )
        else:
            moved = (at_stage(a, stage) if isinstance(a, Word) else a for a in part.operands)
            part = replace(part, operands=tuple(moved))
        circuit.parts.append(part)
    last, _ = when(results.values())
    for name, word in results.items():
        out = circuit.net(name, (1 << word.width) - 1, port="output")
        clocked.drive(out, at_stage(word, last))
    return last + 1


def _cost(part: Part | Instance) -> float:
    if isinstance(part, Instance):
        return 0.75
    if part.block is gates.copy:
        return 0
    width = max(word.width for word in part.operands if isinstance(word, Word))
    if part.block is gates.select or width <= 2:
        return 1
    if part.block in (gates.table, gates.equal):
        return 1 if width <= 4 else 2 if width <= 6 or part.block is gates.equal else _BUDGET
    return _BUDGET if part.block is gates.add_three else 3
