"""The MyHDL blocks that every datapath is made of.

A block takes one object, `m`, and its pins are the attributes of `m` that it names. Those to whose
`next` it assigns are its outputs.
"""

import ast
import inspect
from functools import cache
from typing import Any

from myhdl import Signal, always, always_comb, block, concat, modbv

Pins = Any  # MyHDL has no type annotations
Process = Any


@cache
def pins_of(gate: Any) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The names of all a block's pins, and of its outputs."""

    def is_pin(node: ast.AST) -> bool:
        return isinstance(node, ast.Attribute) and getattr(node.value, "id", None) == "m"

    nodes: list[Any] = list(ast.walk(ast.parse(inspect.getsource(gate.func))))
    every = [node.attr for node in nodes if is_pin(node)]
    assigned = [node.value for node in nodes if getattr(node, "attr", None) == "next"]
    outputs = [node.attr for node in assigned if is_pin(node)]
    return tuple(dict.fromkeys(every)), tuple(dict.fromkeys(outputs))


def new_signal(width: int, value: int = 0) -> Any:
    """MyHDL's `and`, `or` and `not` take only booleans, and sums must wrap round."""
    return Signal(bool(value) if width == 1 else modbv(value)[width:])


@block
def copy(m: Pins) -> Process:
    @always_comb
    def logic() -> None:
        m.out.next = m.a

    return logic


@block
def add(m: Pins) -> Process:
    @always_comb
    def logic() -> None:
        m.out.next = m.a + m.b

    return logic


@block
def add_three(m: Pins) -> Process:
    @always_comb
    def logic() -> None:
        m.out.next = m.a + m.b + m.c

    return logic


@block
def subtract(m: Pins) -> Process:
    @always_comb
    def logic() -> None:
        m.out.next = m.a - m.b

    return logic


@block
def add_signed(m: Pins) -> Process:
    @always_comb
    def logic() -> None:
        m.out.next = m.a.signed() + m.b.signed()

    return logic


@block
def multiply_signed(m: Pins) -> Process:
    @always_comb
    def logic() -> None:
        m.out.next = m.a.signed() * m.b.signed()

    return logic


@block
def at_least(m: Pins) -> Process:
    @always_comb
    def logic() -> None:
        m.out.next = m.a >= m.b

    return logic


@block
def equal(m: Pins) -> Process:
    @always_comb
    def logic() -> None:
        m.out.next = m.a == m.b

    return logic


@block
def and_(m: Pins) -> Process:
    @always_comb
    def logic() -> None:
        m.out.next = m.a and m.b

    return logic


@block
def or_(m: Pins) -> Process:
    @always_comb
    def logic() -> None:
        m.out.next = m.a or m.b

    return logic


@block
def xor(m: Pins) -> Process:
    @always_comb
    def logic() -> None:
        m.out.next = m.a ^ m.b

    return logic


@block
def not_(m: Pins) -> Process:
    @always_comb
    def logic() -> None:
        m.out.next = not m.a

    return logic


@block
def invert(m: Pins) -> Process:
    @always_comb
    def logic() -> None:
        m.out.next = ~m.a

    return logic


@block
def select(m: Pins) -> Process:
    @always_comb
    def logic() -> None:
        m.out.next = m.if_high if m.condition else m.if_low

    return logic


@block
def register(m: Pins) -> Process:
    @always(m.clk.posedge)
    def logic() -> None:
        if m.reset:
            m.out.next = m.start
        elif m.enable:
            m.out.next = m.value

    return logic


@block
def state_register(m: Pins) -> Process:
    @always(m.clk.posedge)
    def logic() -> None:
        if m.rst:
            m.stored.next = m.reset_word
        elif m.shift:
            m.stored.next = m.below
        elif m.step:
            m.stored.next = m.stepped

    return logic


# Verilog writes the rest as wiring, or from a part's data. They serve a module's MyHDL block.


@block
def take_bit(m: Pins) -> Process:
    @always_comb
    def logic() -> None:
        m.out.next = m.a[m.low]

    return logic


@block
def take_bits(m: Pins) -> Process:
    @always_comb
    def logic() -> None:
        m.out.next = m.a[m.high : m.low]

    return logic


@block
def join(m: Pins) -> Process:
    @always_comb
    def logic() -> None:
        m.out.next = concat(m.upper, m.lower)

    return logic


@block
def table(m: Pins) -> Process:
    @always_comb
    def logic() -> None:
        m.out.next = m.entries[int(m.index)]

    return logic


@block
def memory(m: Pins) -> Process:
    words = [new_signal(len(m.data)) for _ in range(m.depth)]

    @always(m.clk.posedge)
    def logic() -> None:
        """An idle address may be anything, and Python would raise an error for it."""
        if m.write and m.write_at < m.depth:
            words[m.write_at].next = m.data
        if m.read and m.read_at < m.depth:
            m.out.next = words[m.read_at]

    return logic
