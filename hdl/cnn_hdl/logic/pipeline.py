"""Cuts a combinational circuit into a pipeline, with about one adder between registers."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import NamedTuple

from cnn_hdl.logic import gates
from cnn_hdl.logic.clocked import Clocked
from cnn_hdl.logic.module import Instance, Logic, Part, nets_in
from cnn_hdl.logic.word import Field, Net, Word

_BUDGET = 4.0  # in levels of LUTs, roughly


class Timing(NamedTuple):
    """The stage that computes a net, and how much of that stage's time has gone by then."""

    stage: int
    used: float


def pipeline(clocked: Clocked, results: Mapping[str, Word], arrival: float = 0) -> int:
    """Make each result a registered output, and give the clocks that all of them take.

    `arrival` is how much of the first stage's time the inputs have used.
    """
    for name, word in results.items():
        clocked.circuit.vector(name, word.width, port="output")
    return _cut(clocked, results, arrival, clocked.drive).stage + 1


def open_pipeline(clocked: Clocked, results: Mapping[str, Word], arrival: float) -> Timing:
    """The same, for outputs that are declared already. Their last stage has no register."""
    return _cut(clocked, results, arrival, clocked.circuit.assign)


def _cut(
    clocked: Clocked,
    results: Mapping[str, Word],
    arrival: float,
    drive: Callable[[Word, Word], Word],
) -> Timing:
    circuit = clocked.circuit
    parts, circuit.parts = circuit.parts, []
    inputs = (net for net in circuit.nets.values() if net.port == "input")
    ready = {net: Timing(0, 0 if net.is_setting else arrival) for net in inputs}
    copies: dict[tuple[Net, int], Word] = {}

    def latest(words: Iterable[Word]) -> Timing:
        return max((ready[net] for net in nets_in(words)), default=Timing(0, 0))

    def copy_at(net: Net, stage: int) -> Word:
        if stage == ready[net].stage or net.is_setting:
            return Word.of(net)
        if (net, stage) not in copies:
            earlier = copy_at(net, stage - 1)
            circuit.section(_title(stage - 1))
            copies[net, stage] = clocked.register(f"{net.name}_t{stage}", earlier)
        return copies[net, stage]

    def at_stage(word: Word, stage: int) -> Word:
        def moved(field: Field) -> Field:
            return field._replace(net=copy_at(field.net, stage).net) if field.net else field

        return Word(tuple(map(moved, word.fields)), word.top)

    for part in parts:
        stage, used = latest(part.operands)
        if used + _cost(part) > _BUDGET:
            stage, used = stage + 1, 0
        ready.update(dict.fromkeys(nets_in(part.driven), Timing(stage, used + _cost(part))))
        pins = {name: at_stage(word, stage) for name, word in part.pins.items()}
        circuit.section(_title(stage))
        circuit.add_part(replace(part, pins=pins))
    last, used = latest(results.values())
    for name, word in results.items():
        value = at_stage(word, last)
        circuit.section(_title(last))
        drive(circuit[name], value)
    order = {_title(stage): stage for stage in range(last + 1)}
    circuit.parts.sort(key=lambda part: order.get(part.section, last + 1))
    return Timing(last, used)


def _title(stage: int) -> str:
    return f"Pipeline stage {stage + 1}."


def _cost(part: Part) -> float:
    if isinstance(part, Instance):
        return 0.75
    gate = part.block if isinstance(part, Logic) else gates.table
    width = max(word.width for word in part.operands)
    if gate in (gates.copy, gates.invert):  # the LUT that makes a bit can invert it
        return 0
    if gate is gates.select or width <= 2:
        return 1
    if gate is gates.equal:
        return 1 if width <= 4 else 2
    if gate is gates.table and width <= 6:
        return 1 if width <= 4 else 2
    if gate is gates.add and width > 4:  # a carry chain, with no logic before it
        return _BUDGET - 0.5
    return _BUDGET if gate in (gates.table, gates.add_three, gates.multiply_signed) else 3
