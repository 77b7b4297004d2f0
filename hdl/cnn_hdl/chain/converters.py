"""How a pixel travels in `tdata`, and the logic between that and the stored words."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from cnn_hdl.datapath import Datapath
from cnn_hdl.logic.circuit import Circuit
from cnn_hdl.logic.clocked import Clocked
from cnn_hdl.logic.convert import convert
from cnn_hdl.logic.lookup import lookup
from cnn_hdl.logic.pipeline import pipeline
from cnn_hdl.logic.verilog import Module
from cnn_hdl.logic.word import Word
from cnn_model import Board, InputError
from cnn_model.fixed import Codes

KINDS = ("code", "grey8")


@dataclass(frozen=True)
class PixelFormat:
    """ "code" is the signed code, padded to bytes. "grey8" is 0 for black to 255 for white."""

    kind: str
    signal_frac: int

    def __post_init__(self) -> None:
        if self.kind not in KINDS:
            raise InputError(f"pixels must be one of {', '.join(KINDS)}, not {self.kind!r}")

    @property
    def bits(self) -> int:
        return 16 if self.kind == "code" and self.signal_frac > 6 else 8

    def to_port(self, codes: Codes) -> Codes:
        one, codes = 1 << self.signal_frac, codes.astype(np.int64)
        if self.kind == "code":
            return codes % (1 << self.bits)
        return (255 * (one - codes) + one) // (2 * one)

    def from_port(self, values: Codes) -> Codes:
        if self.kind == "code":
            return values - (values >> self.bits - 1 << self.bits)
        return Board(255 - 2 * values, 255).codes(self.signal_frac)

    def describe(self) -> str:
        if self.kind == "code":
            return f"the signed code in {self.bits} bits"
        return "8-bit grey, from 0 for black (+1) to 255 for white (-1)"

    def conversion(self, binary: bool) -> str:
        """The formulas between pixels and codes."""
        one = 1 << self.signal_frac
        if self.kind == "code":
            read = f"Only the low {self.signal_frac + 2} bits of an input pixel are read"
            if binary:
                return f"{read}: the code is {one} if they are above 0, or else {-one}."
            return f"{read}, and they are clipped to {-one}..{one}."
        inward = f"round({one} * (255 - 2 * pixel) / 255)"
        if binary:
            inward = f"{one} if the pixel is below 128, or else {-one}"
        return (
            f"Coming in, code = {inward}.\n"
            f"Going out, pixel = floor((255 * ({one} - code) + {one}) / {2 * one})."
        )


@dataclass(frozen=True)
class Converter:
    """A module for one pixel, which runs freely, with no enable."""

    module: Module
    latency: int

    def build(
        self, clocked: Clocked, name: str, lanes: int, inputs: Mapping[str, Word]
    ) -> dict[str, Word]:
        circuit, ports = clocked.circuit, [port for port in self.module.ports if port.name != "clk"]
        outputs = {
            port.name: circuit.vector(f"{name}_{port.name}", lanes * port.width)
            for port in ports
            if port.direction == "output"
        }
        strides = {port.name: port.width for port in ports}
        circuit.instances(
            self.module, name, {"clk": clocked.clk, **inputs, **outputs}, lanes, strides
        )
        return outputs


def unpacker(datapath: Datapath, format: PixelFormat, name: str) -> Converter:
    """From a pixel of each picture to the stored words of y and u."""
    q, circuit = datapath.q, Circuit()
    clk = circuit.input("clk")
    pixel = circuit.vector("pixel", format.bits * (1 + (q.initial == "second")), port="input")
    used = min(format.bits, q.format.signal_frac + 2) if format.kind == "code" else 8
    values = np.arange(1 << used)
    codes = (
        values - (values >> used - 1 << used) if format.kind == "code" else format.from_port(values)
    )
    if q.template.input == "binary":
        alive = codes > 0 if format.kind == "code" else values < 128
        codes = np.where(alive, q.format.one, -q.format.one)
    results = {}
    for plane, encoding in datapath.encodings.items():
        if plane == "y" and isinstance(q.initial, int):
            word = Word.constant(int(encoding.encode(np.array(q.initial))))
        else:
            field = pixel.part(int(plane == "y" and q.initial == "second"), format.bits).resized(
                used
            )
            words = encoding.encode(np.clip(codes, -q.format.one, q.format.one))
            word = lookup(circuit, f"{plane}_word", field, values, words)
        results[plane] = word.resized(encoding.bits)
    latency = pipeline(Clocked(circuit, clk), results)
    return Converter(convert(circuit, name, f"{name}: from {format.describe()}."), latency)


def packer(datapath: Datapath, format: PixelFormat, name: str) -> Converter:
    circuit, encoding = Circuit(), datapath.encodings["y"]
    clk, y = circuit.input("clk"), circuit.input("y", encoding.top)
    words = np.arange(encoding.top + 1)
    pixel = lookup(circuit, "value", y, words, format.to_port(encoding.codes))
    latency = pipeline(Clocked(circuit, clk), {"pixel": pixel.resized(format.bits)})
    return Converter(convert(circuit, name, f"{name}: to {format.describe()}."), latency)


def format_in(manifest: Mapping[str, Any]) -> PixelFormat:
    return PixelFormat(manifest["video"]["pixels"], manifest["signal_frac"])
