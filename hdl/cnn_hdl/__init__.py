"""Generates Verilog for a network, with MyHDL."""

from cnn_hdl.designs.array import Array
from cnn_hdl.designs.design import Design
from cnn_hdl.designs.frame import Frame
from cnn_hdl.designs.stream import Stream
from cnn_hdl.devboard import Build, build_bitstream
from cnn_hdl.loading import register_words
from cnn_hdl.proof import Proof, ProofTimeoutError, prove
from cnn_hdl.synthesis import Synthesis, synthesise

__all__ = [
    "Array",
    "Build",
    "Design",
    "Frame",
    "Proof",
    "ProofTimeoutError",
    "Stream",
    "Synthesis",
    "build_bitstream",
    "prove",
    "register_words",
    "synthesise",
]
