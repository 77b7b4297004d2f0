"""Graphs of adders, against Python's arithmetic."""

import random
from itertools import product

import pytest

from clock_by_clock import in_myhdl
from cnn_hdl import Stream
from cnn_hdl.emit.block import block_for, signals_for
from cnn_hdl.logic.adder_graph import build, in_order
from cnn_hdl.logic.adder_search import adder_graph
from cnn_hdl.logic.circuit import Circuit
from cnn_model import Network, Template


def adders(outputs):
    return sum(len(node.operands) == 2 for node in in_order(each.node for each in outputs))


@pytest.mark.parametrize("seed", range(16))
def test_each_output_is_its_weighted_sum_plus_its_offset(seed):
    draw, circuit = random.Random(seed), Circuit()
    tops = {name: draw.choice([1, 2, 7, 256]) for name in "abcd"[: draw.randint(1, 4)]}
    choices = [0, 1, -1, 64, *(draw.randint(-300, 300) for _ in range(4))]
    drawn = (tuple(draw.choice(choices) for _ in tops) for _ in range(3))
    sums = ((draw.randint(1, 999),) * len(tops), *filter(any, drawn))
    words = [circuit.input(name, top) for name, top in tops.items()]
    outputs = adder_graph(sums, tuple(tops.values()))
    names = [f"out{number}" for number in range(len(sums))]
    for name, (node, _) in zip(names, outputs, strict=True):
        word = build(circuit, node, words, list(tops), "total", "part")
        circuit.assign(circuit.net(name, word.top, port="output"), word)
    module = circuit.finish("under_test", "")
    cases = [*product(*((0, top) for top in tops.values()))]
    cases += [[draw.randint(0, top) for top in tops.values()] for _ in range(20)]
    clocks = [dict(zip(tops, case, strict=True)) for case in cases]
    seen = in_myhdl(block_for(module), signals_for(module), names, clocks)
    for case, results in zip(cases, seen, strict=True):
        for name, weights, (node, shift) in zip(names, sums, outputs, strict=True):
            expected = sum(weight * value for weight, value in zip(weights, case, strict=True))
            assert (results[name] - node.offset) << shift == expected


def test_sums_share_their_adders():
    # 85 = 5 * 17 takes two adders, and not the three of its digits.
    assert adders(adder_graph(((85,),), (255,))) == 2
    assert adders(adder_graph(((1, 1, 0), (1, 1, 1), (-2, -2, 8)), (255,) * 3)) == 3


def test_a_separable_kernel_has_one_column_and_nothing_is_subtracted():
    row = [1, -4, 6, -4, 1]
    template = Template(name="k", A=[[a * b / 256 for a in row] for b in row])
    verilog = Stream(Network(template), width=16, height=8, stages=1).verilog
    columns, step = verilog["k_columns.v"], verilog["k_step.v"]
    statements = [line for line in (columns + step).splitlines() if "assign" in line]
    assert columns.count("output ") == 1
    assert sum(" + " in line for line in statements) <= 5 + 5 + 1  # down, across and a constant
    assert not any(" - " in line for line in statements)
