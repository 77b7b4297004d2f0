"""The MyHDL blocks that every datapath is made of."""

from typing import Any

import myhdl
from myhdl import always, always_comb, block, concat

Signal = Any  # MyHDL has no type annotations
Process = Any


@block
def copy(out: Signal, a: Signal) -> Process:
    @always_comb
    def logic() -> None:
        out.next = a

    return logic


@block
def add(out: Signal, a: Signal, b: Signal) -> Process:
    @always_comb
    def logic() -> None:
        out.next = a + b

    return logic


@block
def add_three(out: Signal, a: Signal, b: Signal, c: Signal) -> Process:
    @always_comb
    def logic() -> None:
        out.next = a + b + c

    return logic


@block
def full_adder(out: Signal, a: Signal, b: Signal, c: Signal) -> Process:
    @always_comb
    def logic() -> None:
        out.next = concat(c if a ^ b else a, a ^ b ^ c)

    return logic


@block
def subtract(out: Signal, a: Signal, b: Signal) -> Process:
    @always_comb
    def logic() -> None:
        out.next = a - b

    return logic


@block
def at_least(out: Signal, a: Signal, b: Signal) -> Process:
    @always_comb
    def logic() -> None:
        out.next = a >= b

    return logic


@block
def equal(out: Signal, a: Signal, b: Signal) -> Process:
    @always_comb
    def logic() -> None:
        out.next = a == b

    return logic


@block
def both(out: Signal, a: Signal, b: Signal) -> Process:
    @always_comb
    def logic() -> None:
        out.next = a and b

    return logic


@block
def either(out: Signal, a: Signal, b: Signal) -> Process:
    @always_comb
    def logic() -> None:
        out.next = a or b

    return logic


@block
def inverse(out: Signal, a: Signal) -> Process:
    @always_comb
    def logic() -> None:
        out.next = not a

    return logic


@block
def select(out: Signal, condition: Signal, if_high: Signal, if_low: Signal) -> Process:
    @always_comb
    def logic() -> None:
        out.next = if_high if condition else if_low

    return logic


@block
def table(out: Signal, index: Signal, entries: tuple[int, ...]) -> Process:
    @always_comb
    def logic() -> None:
        out.next = entries[int(index)]

    return logic


@block
def register(
    out: Signal, clk: Signal, rst: Signal, reset_value: Signal, enable: Signal, value: Signal
) -> Process:
    @always(clk.posedge)
    def logic() -> None:
        if rst:
            out.next = reset_value
        elif enable:
            out.next = value

    return logic


@block
def reset_flip_flop(
    out: Signal, clk: Signal, rst: Signal, reset_value: Signal, value: Signal
) -> Process:
    @always(clk.posedge)
    def logic() -> None:
        if rst:
            out.next = reset_value
        else:
            out.next = value

    return logic


@block
def hold(out: Signal, clk: Signal, enable: Signal, value: Signal) -> Process:
    @always(clk.posedge)
    def logic() -> None:
        if enable:
            out.next = value

    return logic


@block
def flip_flop(out: Signal, clk: Signal, value: Signal) -> Process:
    @always(clk.posedge)
    def logic() -> None:
        out.next = value

    return logic


@block
def memory(
    out: Signal,
    clk: Signal,
    write: Signal,
    write_at: Signal,
    data: Signal,
    read: Signal,
    read_at: Signal,
) -> Process:
    words = [myhdl.Signal(myhdl.modbv(0)[len(data) :]) for _ in range(2)]

    @always(clk.posedge)
    def logic() -> None:
        if write:
            words[write_at].next = data
        if read:
            out.next = words[read_at]

    return logic
