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
from cnn_hdl.logic.word import HIGH, Word
from cnn_model.arithmetic.system import System


@dataclass(frozen=True)
class Converter:
    """A module for one pixel, which runs freely, with no enable."""

    module: Module
    latency: int

    def build(
        self, circuit: Circuit, name: str, lanes: int, inputs: Mapping[str, Word]
    ) -> dict[str, Word]:
        shared = ["clk", *self.module.settings]
        ports = [port for port in self.module.ports if port.name not in shared]
        outputs = {
            port.name: circuit.vector(f"{name}_{port.name}", lanes * port.width)
            for port in ports
            if port.direction == "output"
        }
        pitches = {port.name: port.width for port in ports}
        taken = {port: word for port, word in inputs.items() if self.module.has_port(port)}
        circuit.row(self.module, name, lanes, pitches, taken | outputs)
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


def programmable_unpacker(
    system: System, encodings: Mapping[str, Encoding], format: PixelFormat, name: str
) -> Converter:
    """As `unpacker`, but settings say whether pictures are binary, and what y starts as."""
    circuit = Circuit()
    circuit.input("clk")
    pixel = circuit.vector("pixel", format.bits * len(system.inputs), port="input")
    values, any_signal = np.arange(1 << format.bits_read), encodings["y"]

    def word_of(picture: str, binary: bool, encoding: Encoding = any_signal) -> Word:
        place = [each.name for each in system.inputs].index(picture)
        field = pixel.part(place, format.bits).resized(format.bits_read)
        words = encoding.encode(format.as_read(values, binary))
        return lookup(circuit, f"{picture}_{'binary' if binary else 'grey'}", field, values, words)

    def either(picture: str) -> Word:
        forms = word_of(picture, True), word_of(picture, False)
        return circuit.select(f"{picture}_word", circuit.setting("binary"), *forms)

    results = {"y": circuit.setting("initial_word", any_signal.top), "u": either("input")}
    for each in system.inputs:
        if each.name == "mask":
            free = word_of("mask", True, encodings["mask"])
            results["mask"] = circuit.select("free", circuit.setting("masked"), free, HIGH)
        elif each.name == "bias_map":
            results["bias_map"] = word_of("bias_map", False)
        else:
            start = results["u"] if each.name == "input" else either(each.name)
            chosen = circuit.setting(f"y_from_{each.name}")
            results["y"] = circuit.select("y_word", chosen, start, results["y"])
    words = {plane: word.resized(encodings[plane].bits) for plane, word in results.items()}
    latency = pipeline(Clocked(circuit), words)
    return Converter(circuit.finish(name, f"{name}: from {format.describe()}."), latency)


def packer(encoding: Encoding, format: PixelFormat, name: str) -> Converter:
    """From the result's stored word to a pixel."""
    circuit = Circuit()
    circuit.input("clk")
    word = circuit.input("word", encoding.top)
    pixel = lookup(circuit, "value", word, encoding.words, format.to_port(encoding.codes))
    latency = pipeline(Clocked(circuit), {"pixel": pixel.resized(format.bits)})
    return Converter(circuit.finish(name, f"{name}: to {format.describe()}."), latency)
