"""Grey arrays, whose proofs are cut at the sum. The cut must hide no fault."""

import json
import random
import re
from dataclasses import replace

import numpy as np
import pytest

from cnn_hdl import Array
from cnn_hdl.proof import cells, prove
from cnn_hdl.proof.miter import Miter
from cnn_hdl.proof.sums.reading import Reading
from cnn_model import Network, load_template
from faults import dense, narrow_wire, off_by_one, replayed, rewrite, wrong_tie
from support import edit

heavy = pytest.mark.heavy


def written(network, folder, size=(2, 2)):
    design = Array(network, width=size[0], height=size[1])
    design.write(folder)
    return design, next(folder.glob("*_cell.v"))


def wrong_neighbour(cell):
    (array,) = cell.parent.glob("*_array.v")
    rewrite(array, r"\[N\]\)", "[S])")


def one_wrong_sum(cell):
    """Of some hundred thousand, so that no random case would meet it."""
    rewrite(cell, r"assign low_bit = ", "assign low_bit = total[15:0] == 16'd40001 ? !total[8] : ")


@pytest.mark.parametrize(
    "name",
    [
        "median",
        *(
            pytest.param(name, marks=heavy)
            for name in ("gradient", "anisotropic", "halftone", "poisson", "turing")
        ),
    ],
)
def test_a_grey_template_is_proved(name):
    assert prove(Array(Network(load_template(name)), width=3, height=3), timeout=120).proved


@pytest.mark.parametrize(
    "rounding",
    ["nearest", pytest.param("half-up", marks=heavy), pytest.param("floor", marks=heavy)],
)
def test_dense_weights_are_proved_whatever_the_nets_are_called(tmp_path, rounding):
    design, cell = written(dense(rounding=rounding), tmp_path)
    text = re.sub(r"//.*", "", cell.read_text())
    cell.write_text(re.sub(r"\b(total|terms|tie)", r"y_level_\1", text))
    assert prove(design, rtl=tmp_path, timeout=120).proved


@pytest.mark.parametrize(
    "fault",
    [
        narrow_wire,
        wrong_tie,
        *(pytest.param(each, marks=heavy) for each in (off_by_one, wrong_neighbour, one_wrong_sum)),
    ],
)
def test_a_planted_fault_has_a_true_counter_example(tmp_path, fault):
    design, cell = written(dense(), tmp_path)
    fault(cell)
    failure = prove(design, rtl=tmp_path, timeout=120).counter_example
    assert failure.claim == "step"
    assert failure.got != failure.expected == replayed(dense(), failure)


@heavy
def test_one_wrong_entry_of_a_look_up(tmp_path):
    network = Network(load_template("anisotropic"))
    design, cell = written(network, tmp_path)
    rewrite(cell, r"(flow_of_difference_\w+) = 17;", r"\1 = 18;")
    failure = prove(design, rtl=tmp_path, timeout=120).counter_example
    assert failure.got != failure.expected == replayed(network, failure)


@heavy
def test_a_faulty_control_beside_a_sum(tmp_path):
    design, cell = written(dense(), tmp_path)
    edit(cell, "y <= 9'd0", "y <= 9'd1")
    assert prove(design, rtl=tmp_path, timeout=120).counter_example.claim == "reset"


def test_digits_found_in_a_mutant_are_true(monkeypatch):
    """Whatever the algebra says of a damaged circuit must hold when that circuit is run."""
    miters = []
    monkeypatch.setattr(cells, "first_failure", lambda given, *_: miters.extend(given))
    prove(Array(dense(), width=3, height=3))
    (miter,) = (each for each in miters if each.centre == (1, 1))
    (update,), draw, with_digits = miter.spec.system.updates, random.Random(1), 0
    corners = np.arange(512)
    words = {
        str(word): np.append(256 * (corners >> n & 1), [draw.randint(0, 256) for _ in range(200)])
        for n, word in enumerate(miter.cone.reads)
    }
    weights = {str(miter.word_at(term.read)): term.gain for term in update.terms}
    x = update.bias + sum(weight * (words[word] - 128) for word, weight in weights.items())
    for number in range(120):
        cone = mutant_of(miter.cone, draw) if number else miter.cone
        reading = Reading(Miter(miter.spec, miter.centre, cone, miter.controls))
        wanted = reading.sum_of(update)
        totals = reading.totals_of(wanted)
        assert totals or number
        with_digits += bool(totals)
        bits = run_adders(reading.ports, reading.gates, words) if totals else {}
        for total in totals:
            value = total.at((x - wanted.least) // wanted.step)
            assert not (value & total.zeros).any()
            for bit, place, inverted in total.digits:
                assert (bits[bit] == (value >> place & 1) ^ inverted).all()
    assert 10 < with_digits < 100


def mutant_of(cone, draw):
    """An adder subtracts, or has one bit of an operand tied, or moved."""
    design = json.loads(cone.text)
    (module,) = design["modules"].values()
    gate = draw.choice([each for each in module["cells"].values() if each["type"] == "$add"])
    operand = gate["connections"][draw.choice("AB")]
    if draw.random() < 0.1:
        gate["type"] = "$sub"
    else:
        place = draw.choice([0, -1, draw.randrange(len(operand))])
        operand[place] = draw.choice(["0", "1", draw.choice(operand)])
    return replace(cone, text=json.dumps(design))


def run_adders(ports, gates, words):
    """The bits that adders and inverters make of these words."""
    bits = {"0": 0, "1": 1}
    for name, values in words.items():
        bits |= {bit: values >> place & 1 for place, bit in enumerate(ports.get(name, []))}
    operations = {"$add": np.add, "$sub": np.subtract, "$not": np.invert, "$xor": np.bitwise_xor}
    for gate in gates:
        operands = [each for pin, each in gate["connections"].items() if pin != "Y"]
        if gate["type"] in operations and all(bit in bits for each in operands for bit in each):
            numbers = (sum(bits[bit] << n for n, bit in enumerate(each)) for each in operands)
            result = operations[gate["type"]](*numbers)
            bits |= {bit: result >> n & 1 for n, bit in enumerate(gate["connections"]["Y"])}
    return bits
