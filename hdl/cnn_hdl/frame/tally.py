"""Counts the live cells as they are written to the store, and sees whether any has changed."""

from collections.abc import Mapping
from functools import reduce

import numpy as np
from myhdl import always, block

from cnn_hdl.chain.layout import Layout, earlier
from cnn_hdl.interface.encoding import Encoding
from cnn_hdl.logic import gates
from cnn_hdl.logic.arithmetic import weighted_sum
from cnn_hdl.logic.circuit import Circuit
from cnn_hdl.logic.clocked import Clocked, clocked_circuit
from cnn_hdl.logic.gates import Pins, Process
from cnn_hdl.logic.lookup import lookup, table
from cnn_hdl.logic.module import Module
from cnn_hdl.logic.pipeline import pipeline
from cnn_hdl.logic.word import HIGH, Word, width_of

_FAN_IN = 4


@block
def _accumulate(m: Pins) -> Process:
    @always(m.clk.posedge)
    def logic() -> None:
        m.counted.next = m.last and not m.rst
        if m.valid:
            m.at_first_word.next = m.last
            if m.at_first_word:
                m.population.next = m.alive
                m.changed.next = m.differs
            else:
                m.population.next = m.population + m.alive
                m.changed.next = m.changed or m.differs
        if m.rst:
            m.population.next = 0
            m.at_first_word.next = 1

    return logic


def tally(name: str, layout: Layout, encodings: Mapping[str, Encoding]) -> tuple[Module, int]:
    """The module, and the clocks that its tree of adders takes."""
    circuit, clocked = clocked_circuit()
    circuit.flags("input", write_valid="", write_last="", write_row_ends="")
    inputs = {
        plane: circuit.vector(f"write_{plane}", layout.lanes * layout.planes[plane], port="input")
        for plane in layout.tallied_planes
    }
    circuit.section(f"A tree, in which each level adds up to {_FAN_IN} of the level before.")
    in_last_beat = layout.lanes - layout.spare_lanes
    inner = circuit.not_("inner_beat", circuit["write_row_ends"])
    inputs["real_lanes"] = Word.join(*[inner] * layout.spare_lanes, *[HIGH] * in_last_beat)
    items, most, latency = layout.lanes, 1, 0
    while items > 1 or not latency:
        fan_in = min(items, _FAN_IN)
        items, most = -(-items // fan_in), most * fan_in
        if latency:
            node, clocks = _adder(f"{name}_{most}", fan_in, most)
        else:
            node, clocks = _leaf(f"{name}_{most}", fan_in, layout, encodings)
        pitches = {port.name: port.width for port in node.ports if port.name != "clk"}
        pins = {port: word.resized(items * pitches[port]) for port, word in inputs.items()}
        for port in ("alive", "differs"):
            pins[port] = circuit.vector(f"{port}_up_to_{most}", items * pitches[port])
        circuit.row(node, f"up_to_{most}", items, pitches, pins)
        inputs, latency = {"counts": pins["alive"], "flags": pins["differs"]}, latency + clocks

    circuit.section("The totals for the picture.")
    population = circuit.net("population", layout.width * layout.height, port="output")
    circuit.flags("output", changed="", counted="a pulse once the last word is in the totals")
    circuit.flags(at_first_word="")
    circuit.place(
        _accumulate,
        valid=clocked.delay("valid", circuit["write_valid"], latency),
        last=clocked.delay("last", circuit["write_last"], latency),
        alive=inputs["counts"].resized(population.width),
        differs=inputs["flags"],
    )
    return circuit.finish(name, f"{name}: the population, and whether a cell changed."), latency


def _leaf(
    name: str, lanes: int, layout: Layout, encodings: Mapping[str, Encoding]
) -> tuple[Module, int]:
    circuit = Circuit()
    circuit.input("clk")
    real = circuit.vector("real_lanes", lanes, "those that are not past a line's end", "input")
    for plane in layout.tallied_planes:
        circuit.vector(plane, lanes * layout.planes[plane], port="input")
    result, alive, differs = encodings[layout.result], [], []
    for lane in range(lanes):
        word, above_zero = circuit[layout.result].part(lane, result.bits), result.codes > 0
        positive = lookup(circuit, f"positive{lane}", word, result.words, above_zero.astype(int))
        alive.append(circuit.and_(f"alive{lane}", real.bit(lane), positive))
        same = (_is_unchanged(circuit, plane, lane, encodings[plane]) for plane in layout.updated)
        all_same = reduce(lambda a, b: circuit.and_("all_same", a, b), same)
        changed = circuit.not_(f"changed{lane}", all_same)
        differs.append(circuit.and_(f"differs{lane}", real.bit(lane), changed))
    patterns = np.arange(1 << lanes)
    count = table(
        circuit, "count", Word.join(*alive), patterns, np.bitwise_count(patterns).astype(int)
    )
    return _finish(circuit, name, count, Word.join(*differs), lanes)


def _is_unchanged(circuit: Circuit, plane: str, lane: int, encoding: Encoding) -> Word:
    """Several words may stand for one code, so this compares the lowest of each."""
    lowest, bits = encoding.encode(encoding.codes), encoding.bits
    now, before = (
        lookup(
            circuit, f"{each}_lowest{lane}", circuit[each].part(lane, bits), encoding.words, lowest
        )
        for each in (plane, earlier(plane))
    )
    words = {"a": now.resized(bits), "b": before.resized(bits)}
    return circuit.wire(f"same_{plane}{lane}", 1, "", gates.equal, **words)


def _adder(name: str, items: int, most: int) -> tuple[Module, int]:
    circuit, bits = Circuit(), width_of(most // items)
    circuit.input("clk")
    flags = circuit.vector("flags", items, port="input")
    counts = circuit.vector("counts", items * bits, port="input")
    total = weighted_sum(
        circuit, "total", [(counts.part(n, bits), 1) for n in range(items)], top=most
    )
    return _finish(circuit, name, total, flags, most)


def _finish(circuit: Circuit, name: str, count: Word, flags: Word, most: int) -> tuple[Module, int]:
    differs = circuit.not_("some_differ", circuit.equals("none_differ", flags, 0))
    latency = pipeline(
        Clocked(circuit), {"alive": count.resized(width_of(most)), "differs": differs}
    )
    return circuit.finish(name, f"{name}: tallies up to {most} cell(s)."), latency
