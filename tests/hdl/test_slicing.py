"""Bit slicing, against Python's own arithmetic, and which arrays it is used for."""

import json
import operator
from functools import reduce
from itertools import product

import numpy as np
import pytest

from cnn_hdl import Array
from cnn_hdl.interface.manifest_file import read_manifest
from cnn_hdl.logic import gates
from cnn_hdl.logic.slicing.formulas import Alternating, Formula
from cnn_hdl.logic.slicing.operations import OPERATIONS, looked_up
from cnn_hdl.logic.word import Word
from cnn_model import InputError, Network, Template, load_template, template_names
from support import life

OPERATORS = {"&": operator.and_, "|": operator.or_, "^": operator.xor}
MEANINGS = {
    gates.copy: lambda a: a,
    gates.not_: operator.invert,
    gates.invert: operator.invert,
    gates.and_: operator.and_,
    gates.or_: operator.or_,
    gates.xor: operator.xor,
    gates.add: operator.add,
    gates.add_three: lambda a, b, c: a + b + c,
    gates.subtract: operator.sub,
    gates.at_least: operator.ge,
    gates.equal: operator.eq,
    gates.select: lambda condition, high, low: high if condition else low,
}


def number(value, width, tied=0):
    """The bits under `tied` are constants that a formula may fold, and the others are words."""
    levels = [bool(value >> place & 1) for place in range(width)]
    return [on if tied >> n & 1 else Word.constant(int(on)) for n, on in enumerate(levels)]


def level(bits):
    if not isinstance(bits, Formula):
        return bits if isinstance(bits, bool) else bits.value
    levels = map(level, bits.operands)
    return 1 - next(levels) if bits.operator == "~" else reduce(OPERATORS[bits.operator], levels)


def value_of(bits):
    return sum(level(bit) << place for place, bit in enumerate(bits))


@pytest.mark.parametrize("gate", OPERATIONS, ids=lambda gate: gate.__name__)
def test_each_gate_on_every_input_with_some_bits_tied(gate):
    pins = [pin for pin in gates.pins_of(gate)[0] if pin != "out"]
    pins.sort()
    widths, random = [1 if pin == "condition" else 3 for pin in pins], np.random.default_rng(0)
    for values in product(*(range(1 << width) for width in widths)):
        for tied in ([0] * len(pins), *random.integers(8, size=(4, len(pins))).tolist()):
            numbers = dict(zip(pins, map(number, values, widths, tied), strict=True))
            result = OPERATIONS[gate](lambda name, bits: bits, **numbers)
            assert value_of(result) == MEANINGS[gate](*values) % 8


@pytest.mark.parametrize("width", [1, 2, 4, 7])
def test_a_table_gives_each_entry(width):
    entries = np.random.default_rng(width).integers(4, size=1 << width).tolist()
    assert [
        value_of(looked_up(number(at, width), entries, 3)) for at in range(1 << width)
    ] == entries


def test_a_constant_is_short_at_any_width():
    assert str(Alternating.across(20_000, even=True, odd=True)) == "~20000'd0"
    assert str(Alternating.across(20_001, even=True, odd=False)) == "{1'b1, {10000{2'b01}}}"


@pytest.mark.parametrize("name", template_names())
def test_the_librarys_binary_templates_go_by_rows_and_its_grey_ones_by_cells(name):
    template = load_template(name)
    design = Array(Network(template), width=3, height=3)
    layout, part = ("rows", "_row.v") if template.input == "binary" else ("cells", "_cell.v")
    assert design.manifest["layout"] == layout
    assert design.manifest["files"][-2].endswith(part)


def test_a_binary_template_with_a_wide_sum_goes_by_cells():
    template = Template(A=np.arange(9).reshape(3, 3) * 0.37 - 1.1, input="binary", output="sign")
    assert Array(Network(template), width=3, height=3).manifest["layout"] == "cells"


def test_an_unknown_layout_is_refused(tmp_path):
    design = Array(life(), width=2, height=2)
    design.write(tmp_path)
    (tmp_path / "manifest.json").write_text(json.dumps(design.manifest | {"layout": "columns"}))
    with pytest.raises(InputError, match="layout"):
        read_manifest(tmp_path)
