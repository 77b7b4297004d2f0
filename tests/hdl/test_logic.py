"""The building blocks, each simulated on its own against Python's arithmetic."""

import random
from itertools import product

import numpy as np
import pytest

from clock_by_clock import in_myhdl
from cnn_hdl.emit.block import block_for, signals_for
from cnn_hdl.emit.verilog import verilog_files
from cnn_hdl.logic import luts
from cnn_hdl.logic.arithmetic import signed_digits, weighted_sum
from cnn_hdl.logic.circuit import Circuit
from cnn_hdl.logic.clocked import Clocked, Counter, clocked_circuit
from cnn_hdl.logic.lookup import lookup
from cnn_hdl.logic.module import Table
from cnn_hdl.logic.pipeline import pipeline
from cnn_hdl.logic.wiring import WiringError
from cnn_hdl.logic.word import Word


def simulate(module, clocks):
    outputs = [port.name for port in module.ports if port.direction == "output"]
    return in_myhdl(block_for(module), signals_for(module), outputs, clocks)


def results(circuit, word, clocks):
    circuit.output("result", word)
    return [each["result"] for each in simulate(circuit.finish("under_test", ""), clocks)]


def test_signed_digits_add_up_and_are_few():
    for weight in range(-300, 301):
        digits = list(signed_digits(weight))
        assert sum(sign << places for sign, places in digits) == weight
        assert len(digits) <= abs(weight).bit_length() // 2 + 1


@pytest.mark.parametrize("seed", range(12))
def test_a_weighted_sum(seed):
    draw, circuit = random.Random(seed), Circuit()
    tops = {name: draw.choice([1, 1, 2, 7, 200]) for name in "abcde"[: draw.randint(1, 5)]}
    weights = {name: draw.choice([1, -1, 3, 64, draw.randint(-300, 300) or 1]) for name in tops}
    constant = draw.randint(0, 9) - sum(min(weights[name], 0) * tops[name] for name in tops)
    terms = [(circuit.input(name, top), weights[name]) for name, top in tops.items()]
    corners = [
        dict(zip(tops, each, strict=True)) for each in product(*((0, t) for t in tops.values()))
    ]
    clocks = corners + [
        {name: draw.randint(0, top) for name, top in tops.items()} for _ in range(30)
    ]
    expected = [constant + sum(weights[name] * each[name] for name in tops) for each in clocks]
    assert results(circuit, weighted_sum(circuit, "total", terms, constant), clocks) == expected


def test_a_full_adder_counts_its_bits():
    clocks = [dict(zip("abc", bits, strict=True)) for bits in product((0, 1), repeat=3)]
    seen = simulate(luts.full_adder("add3"), clocks)
    assert [each["out"] for each in seen] == [sum(each.values()) for each in clocks]


@pytest.mark.parametrize(
    ("function", "is_a_table"),
    [
        (lambda x: x >> 3, False),
        (lambda x: x >= 77, False),
        (lambda x: x == 200, False),
        (lambda x: 255 - x, False),
        (lambda x: np.clip(3 * x // 4 - 20, 0, 100), False),
        (lambda x: x * x % 251, True),
    ],
)
def test_a_look_up_is_exact_and_is_a_table_only_if_it_must_be(function, is_a_table):
    circuit, keys = Circuit(), np.arange(256)
    values = function(keys).astype(int)
    word = lookup(circuit, "value", circuit.input("x", 255), keys, values)
    assert any(isinstance(part, Table) for part in circuit.parts) == is_a_table
    assert results(circuit, word, [{"x": int(x)} for x in keys]) == values.tolist()


def test_a_pipeline_gives_each_result_after_its_latency_and_waits_for_its_enable():
    circuit, draw = Circuit(), random.Random(0)
    circuit.flags("input", clk="", enable="")
    weights = dict(zip("abcdef", [3, 5, 7, 11, 13, 1], strict=True))
    total = weighted_sum(circuit, "total", [(circuit.input(n, 255), w) for n, w in weights.items()])
    latency = pipeline(Clocked(circuit, circuit["enable"]), {"sum": total, "first": circuit["a"]})
    module = circuit.finish("piped", "")
    clocks = [
        {n: draw.randrange(256) for n in weights} | {"enable": draw.random() < 0.7}
        for _ in range(40)
    ]
    moving = [(i, o) for i, o in zip(clocks, simulate(module, clocks), strict=True) if i["enable"]]
    assert 2 < latency < len(moving) / 2
    for (inputs, _), (_, outputs) in zip(moving, moving[latency:], strict=False):
        assert outputs == {
            "sum": sum(inputs[n] * w for n, w in weights.items()),
            "first": inputs["a"],
        }
    text = verilog_files(module)["piped.v"]
    assert text.count("// Pipeline stage") == text.count("always @(posedge clk)") == latency


@pytest.mark.parametrize(("length", "start", "increment"), [(2, 0, 1), (5, 4, 1), (3, 6, 6)])
def test_a_counter_goes_round_with_its_flags(length, start, increment):
    circuit, clocked = clocked_circuit()
    counter = Counter(clocked, "count", length, start=Word.constant(start), increment=increment)
    word = Word.join(counter.value, counter.last, counter.at(0))
    counts = [(start // increment + n) % length for n in range(12)]
    expected = [
        count * increment << 2 | (count == length - 1) << 1 | (count == 0) for count in counts
    ]
    assert results(circuit, word, [{"rst": 1}, *[{"rst": 0}] * 12])[1:] == expected


@pytest.mark.parametrize(
    ("pins", "cause"),
    [
        ({"bits": Word.constant(0, 3)}, "unit.bits has 2 bit"),
        ({"bits": 4}, "unit.bits has 2 bit"),
        ({"bytes": 0}, "no port called bytes"),
        ({}, "outer.bits has 0 drivers"),
    ],
)
def test_a_wrong_connection_is_an_error(pins, cause):
    circuit = Circuit()
    circuit.flags("output", out="")
    with pytest.raises(WiringError, match=cause):
        circuit.instance(luts.lut("gate", "", [0, 1, 1, 0]), "unit", **pins)
        circuit.finish("outer", "")
