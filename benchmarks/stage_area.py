"""The area and clock of one stream stage, beside two other ways to add up the same weights.

A stage is `synth` of two stages less that of one. The rivals stand in for dtcnn's convolution, so
all three have the same line buffers, pipeline cuts and rounding, and each is first verified.
It needs the extras `fpga` and `benchmarks`. Name methods or kernels to run only those.
"""

import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import numpy as np
from da4ml.cmvm import solve
from numpy.typing import NDArray

from cnn_hdl import Stream, synthesise
from cnn_hdl.datapath import summing
from cnn_hdl.datapath.linear import Linear
from cnn_hdl.datapath.window import Source, Window
from cnn_hdl.logic import gates
from cnn_hdl.logic.circuit import Circuit
from cnn_hdl.logic.signed import Signed, add_all, multiply
from cnn_hdl.logic.word import LOW, Word
from cnn_model import Network, load_template
from cnn_model.arithmetic.system import Position
from cnn_sim import verify

KERNELS = {"diffuse": "diffuse"} | {
    path.stem: str(path) for path in sorted((Path(__file__).parent / "weights").glob("*.toml"))
}
Method = Callable[[Circuit, list[Word], list[int]], Linear]


def plain(circuit: Circuit, pixels: list[Word], weights: list[int]) -> Linear:
    """A `*` for each weight, and a tree of `+`."""
    products = []
    for pixel, weight in zip(pixels, weights, strict=True):
        bits = abs(weight).bit_length() + 1
        constant = Signed(Word.constant(weight % (1 << bits), bits), abs(weight))
        number = Signed(Word.join(LOW, pixel), pixel.top)
        products.append(multiply(circuit, "product", number, constant))
    return as_linear(circuit, add_all(circuit, "sum", products), 1)


class Value(NamedTuple):
    """sign * (word << shift), where the word is the pixels times `weights`."""

    word: Word
    weights: NDArray[np.int64]
    shift: int = 0
    sign: int = 1

    def scaled(self, shift: int, negated: bool = False) -> "Value":
        return self._replace(shift=self.shift + shift, sign=-self.sign if negated else self.sign)

    def operand(self, shift: int, width: int) -> Word:
        word = self.word << self.shift - shift
        return (Signed.of(word).extended(width) if min(self.weights) < 0 else word).resized(width)


def da4ml(circuit: Circuit, pixels: list[Word], weights: list[int]) -> Linear:
    """Its graph of adders and subtractors, each as narrow as its range allows."""
    top, ones = pixels[0].top, np.eye(len(pixels), dtype=np.int64)

    def add(a: Value, b: Value) -> Value:
        a, b = sorted((a, b), key=lambda value: -value.sign)
        shift, sign = min(a.shift, b.shift), a.sign * b.sign
        total = (a.weights << a.shift - shift) + sign * (b.weights << b.shift - shift)
        low, high = (int(part.sum()) * top for part in (total[total < 0], total[total > 0]))
        out = circuit.vector("part", max(high, -low - 1).bit_length() + (low < 0))
        operands = {"a": a.operand(shift, out.width), "b": b.operand(shift, out.width)}
        circuit.place(gates.add if sign > 0 else gates.subtract, out=out, **operands)
        return Value(out, total, shift, a.sign)

    values = list(map(Value, pixels, ones))
    kernel = np.array([[weight] for weight in weights], np.float32)
    for logic in solve(kernel, qintervals=[(0.0, float(top), 1.0)] * len(pixels)).solutions:
        made: list[Value] = []
        for op in logic.ops:
            if op.opcode == -1:
                made.append(values[op.id0].scaled(logic.inp_shifts[op.id0]))
            else:
                made.append(add(made[op.id0], made[op.id1].scaled(op.data, op.opcode == 1)))
        outputs = zip(logic.out_idxs, logic.out_shifts, logic.out_negs, strict=True)
        values = [made[index].scaled(shift, negated) for index, shift, negated in outputs]
    ((word, total, shift, sign),) = values
    if min(total) < 0:
        return as_linear(circuit, Signed.of(word), sign << shift)
    return Linear().plus(word, sign << shift)


def as_linear(circuit: Circuit, number: Signed, weight: int) -> Linear:
    magnitude = number.word.width - 1
    raised = Word.join(circuit.not_("sign", number.is_negative), number.word.resized(magnitude))
    return Linear().plus(raised, weight, less=1 << magnitude)


def stand_in(method: Method) -> Callable[..., Linear]:
    def convolve(window: Window, source: Source, weights: Mapping[Position, int]) -> Linear:
        pixels = [window.at(source, *position) for position in weights]
        return method(window._step._circuit, pixels, list(weights.values()))

    return convolve


METHODS = {"plain": stand_in(plain), "da4ml": stand_in(da4ml), "dtcnn": summing.convolve}


def measure(method: str, kernel: str) -> str:
    network = Network(load_template(KERNELS[kernel]))
    with patch.object(summing, "convolve", METHODS[method]):
        picture = np.random.default_rng(1).integers(0, 256, (9, 12), np.uint8)
        verify(Stream(network, width=12, height=9, stages=1), picture)
        one, two = (
            synthesise(Stream(network, width=640, height=480, stages=n), "ice40-hx8k", route=n == 2)
            for n in (1, 2)
        )
    luts, flip_flops = two.area.luts - one.area.luts, two.area.flip_flops - one.area.flip_flops
    return f"| {kernel} | {method} | {luts} | {flip_flops} | {two.fmax_mhz or 0:.0f} |"


if __name__ == "__main__":
    print("| Kernel | Method | LUT4 | Flip-flops | MHz of two stages |")
    for kernel in [name for name in KERNELS if name in sys.argv] or KERNELS:
        for method in [name for name in METHODS if name in sys.argv] or METHODS:
            print(measure(method, kernel), flush=True)
