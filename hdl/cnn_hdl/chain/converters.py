"""The logic between the pixels on the video ports and the stored words."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from cnn_hdl.interface.encoding import Encoding
from cnn_hdl.interface.pixels import PixelFormat
from cnn_hdl.logic.circuit import Circuit
from cnn_hdl.logic.clocked import Clocked
from cnn_hdl.logic.lookup import lookup
from cnn_hdl.logic.module import Module
from cnn_hdl.logic.pipeline import pipeline
from cnn_hdl.logic.word import Word
from cnn_model.arithmetic.system import System


@dataclass(frozen=True)
class Converter:
    """A module for one pixel, which runs freely, with no enable."""

    module: Module
    latency: int

    def build(
        self, circuit: Circuit, name: str, lanes: int, inputs: Mapping[str, Word]
    ) -> dict[str, Word]:
        ports = [port for port in self.module.ports if port.name != "clk"]
        outputs = {
            port.name: circuit.vector(f"{name}_{port.name}", lanes * port.width)
            for port in ports
            if port.direction == "output"
        }
        pitches = {port.name: port.width for port in ports}
        circuit.row(self.module, name, lanes, pitches, {**inputs, **outputs})
        return outputs


def unpacker(
    system: System, encodings: Mapping[str, Encoding], format: PixelFormat, name: str
) -> Converter:
    """From a pixel of each picture to the stored word of each plane."""
    circuit = Circuit()
    circuit.input("clk")
    pixel = circuit.vector("pixel", format.bits * len(system.inputs), port="input")
    values = np.arange(1 << format.bits_read)
    results = {}
    for plane, encoding in encodings.items():
        start = system.start_of(plane)
        if isinstance(start, int):
            word = Word.constant(int(encoding.encode(np.array(start))))
        else:
            field = pixel.part(system.inputs.index(start), format.bits).resized(format.bits_read)
            words = encoding.encode(format.as_read(values, start.binary))
            word = lookup(circuit, f"{plane}_word", field, values, words)
        results[plane] = word.resized(encoding.bits)
    latency = pipeline(Clocked(circuit), results)
    return Converter(circuit.finish(name, f"{name}: from {format.describe()}."), latency)


def packer(encoding: Encoding, format: PixelFormat, name: str) -> Converter:
    """From the result's stored word to a pixel."""
    circuit = Circuit()
    circuit.input("clk")
    word = circuit.input("word", encoding.top)
    pixel = lookup(circuit, "value", word, encoding.words, format.to_port(encoding.codes))
    latency = pipeline(Clocked(circuit), {"pixel": pixel.resized(format.bits)})
    return Converter(circuit.finish(name, f"{name}: to {format.describe()}."), latency)
