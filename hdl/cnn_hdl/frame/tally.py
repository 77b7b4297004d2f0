"""Counts the live cells as they are written to the store, and sees whether any has changed."""

import numpy as np
from myhdl import always, block

from cnn_hdl.chain.layout import EARLIER, Layout
from cnn_hdl.interface.encoding import Encoding
from cnn_hdl.logic import gates
from cnn_hdl.logic.arithmetic import weighted_sum
from cnn_hdl.logic.circuit import Circuit
from cnn_hdl.logic.clocked import Clocked
from cnn_hdl.logic.convert import convert
from cnn_hdl.logic.gates import Process, Signal
from cnn_hdl.logic.lookup import lookup, table
from cnn_hdl.logic.pipeline import pipeline
from cnn_hdl.logic.verilog import Module
from cnn_hdl.logic.word import HIGH, Word, width_of

_FAN_IN = 4


@block
def _accumulate(
    population: Signal,
    changed: Signal,
    between: Signal,
    counted: Signal,
    clk: Signal,
    rst: Signal,
    valid: Signal,
    last: Signal,
    alive: Signal,
    differs: Signal,
) -> Process:
    @always(clk.posedge)
    def logic() -> None:
        counted.next = last and not rst
        if valid:
            between.next = last
            if between:
                population.next = alive
                changed.next = differs
            else:
                population.next = population + alive
                changed.next = changed or differs
        if rst:
            population.next = 0
            between.next = 1

    return logic


def tally(name: str, layout: Layout, encoding: Encoding) -> tuple[Module, int]:
    """The module, and the clocks that its tree of adders takes."""
    circuit = Circuit()
    clk, rst, valid, last, row_ends = map(
        circuit.input, ("clk", "rst", "write_valid", "write_last", "write_row_ends")
    )
    inputs = {
        plane: circuit.vector(f"write_{plane}", layout.lanes * encoding.bits, port="input")
        for plane in ("y", EARLIER)
    }
    in_last_beat = (layout.width - 1) % layout.lanes + 1
    inner = circuit.inverse("inner_beat", row_ends)
    inputs["real_lanes"] = Word.join(
        *[inner] * (layout.lanes - in_last_beat), *[HIGH] * in_last_beat
    )
    items, most, latency = layout.lanes, 1, 0
    while items > 1 or not latency:
        fan_in = min(items, _FAN_IN)
        items, most = -(-items // fan_in), most * fan_in
        level = f"up_to_{most}"
        node, clocks = (
            _adder(f"{name}_{most}", fan_in, most)
            if latency
            else _leaf(f"{name}_{most}", fan_in, encoding)
        )
        ports = [port for port in node.ports if port.name != "clk"]
        pins = {
            port.name: inputs[port.name].resized(items * port.width)
            for port in ports
            if port.direction == "input"
        }
        count, differs = (
            circuit.vector(f"alive_{level}", items * width_of(most)),
            circuit.vector(f"differs_{level}", items),
        )
        strides = {port.name: port.width for port in ports}
        circuit.instances(
            node, level, {"clk": clk, **pins, "alive": count, "differs": differs}, items, strides
        )
        inputs, latency = {"counts": count, "flags": differs}, latency + clocks
    safe = Clocked(circuit, clk, reset=rst)
    population = circuit.net("population", layout.width * layout.height, port="output")
    changed, counted = (circuit.net(port, 1, port="output") for port in ("changed", "counted"))
    timing = safe.delay("valid", valid, latency), safe.delay("last", last, latency)
    state = [population, changed, circuit.net("between", 1, "two sweeps"), counted]
    circuit.place(_accumulate, state, clk, rst, *timing, count.resized(population.width), differs)
    return convert(circuit, name, f"{name}: the population, and whether a cell changed."), latency


def _leaf(name: str, lanes: int, encoding: Encoding) -> tuple[Module, int]:
    circuit, words = Circuit(), np.arange(encoding.top + 1)
    clk, real = circuit.input("clk"), circuit.vector("real_lanes", lanes, port="input")
    y, earlier = (
        circuit.vector(plane, lanes * encoding.bits, port="input") for plane in ("y", EARLIER)
    )
    alive, differs = [], []
    for lane in range(lanes):
        now, before = (plane.part(lane, encoding.bits) for plane in (y, earlier))
        positive = lookup(circuit, "positive", now, words, (encoding.codes > 0).astype(int))
        alive.append(circuit.both("is_alive", real.bit(lane), positive))
        # Several words may stand for one code, so compare the first of each.
        first = (
            lookup(circuit, "first_word", word, words, encoding.encode(encoding.codes))
            for word in (now, before)
        )
        same = circuit.wire(
            "same", 1, "", gates.equal, *(word.resized(encoding.bits) for word in first)
        )
        differs.append(circuit.both("is_new", real.bit(lane), circuit.inverse("not_same", same)))
    patterns = np.arange(1 << lanes)
    count = table(
        circuit, "count", Word.join(*alive), patterns, np.bitwise_count(patterns).astype(int)
    )
    return _finish(circuit, clk, name, count, Word.join(*differs), lanes)


def _adder(name: str, items: int, most: int) -> tuple[Module, int]:
    circuit, bits = Circuit(), width_of(most // items)
    clk, flags = circuit.input("clk"), circuit.vector("flags", items, port="input")
    counts = circuit.vector("counts", items * bits, port="input")
    total = weighted_sum(
        circuit, "total", [(counts.part(n, bits), 1) for n in range(items)], top=most
    )
    return _finish(circuit, clk, name, total, flags, most)


def _finish(
    circuit: Circuit, clk: Word, name: str, count: Word, flags: Word, most: int
) -> tuple[Module, int]:
    differs = circuit.inverse("some", circuit.equals("none", flags, 0))
    latency = pipeline(
        Clocked(circuit, clk), {"alive": count.resized(width_of(most)), "differs": differs}
    )
    return convert(circuit, name, f"{name}: tallies up to {most} cell(s)."), latency
