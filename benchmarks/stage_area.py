"""The area and clock of one stream stage, beside two other ways to add up the same weights.

A stage is `synth` of two stages less that of one. The rivals stand in for dtcnn's convolution, so
all three have the same line buffers, pipeline cuts and rounding, and each is first verified.
It needs the extras `fpga` and `benchmarks`. Name methods or kernels to run only those.
"""

import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from unittest.mock import patch

import numpy as np
from da4ml.cmvm import solve
from da4ml.types import minimal_kif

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


def da4ml(circuit: Circuit, pixels: list[Word], weights: list[int]) -> Linear:
    """Its adders, each with the width and sign that it gives them."""
    ranges = [(0.0, float(pixel.top), 1.0) for pixel in pixels]
    values = [(pixel, False, 0, 1) for pixel in pixels]  # word, is signed, shift, sign
    for logic in solve(np.array([weights], np.float32).T.copy(), qintervals=ranges).solutions:
        made = []
        for op in logic.ops:
            if op.opcode == -1:
                word, is_signed, shift, sign = values[op.id0]
                if sign < 0:
                    raise NotImplementedError("a negated input")
                made.append((word, is_signed, shift + logic.inp_shifts[op.id0]))
                continue
            (a, a_is_signed, a_shift), (b, b_is_signed, b_shift) = made[op.id0], made[op.id1]
            b_shift += op.data
            shift, precision = min(a_shift, b_shift), minimal_kif(op.qint)
            out = circuit.vector("part", sum(precision))
            circuit.place(
                gates.subtract if op.opcode else gates.add,
                out=out,
                a=widened(a << a_shift - shift, a_is_signed, out.width),
                b=widened(b << b_shift - shift, b_is_signed, out.width),
            )
            made.append((out, precision.keep_negative, shift))
        outputs = zip(logic.out_idxs, logic.out_shifts, logic.out_negs, strict=True)
        values = [(*made[n][:2], made[n][2] + shift, -1 if neg else 1) for n, shift, neg in outputs]
    ((word, is_signed, shift, sign),) = values
    if is_signed:
        return as_linear(circuit, Signed.of(word), sign << shift)
    return Linear().plus(word, sign << shift)


def widened(word: Word, is_signed: bool, width: int) -> Word:
    return (Signed.of(word).extended(width) if is_signed else word).resized(width)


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
