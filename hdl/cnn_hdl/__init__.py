"""Generates Verilog for a network, with MyHDL."""

from typing import TYPE_CHECKING

from cnn_model.support.lazy import on_demand

if TYPE_CHECKING:
    from cnn_hdl.designs.array import Array
    from cnn_hdl.designs.design import Design
    from cnn_hdl.designs.frame import Frame
    from cnn_hdl.designs.stream import Stream
    from cnn_hdl.devboard import Build, build_bitstream
    from cnn_hdl.loading import register_words
    from cnn_hdl.proof import Proof, ProofTimeoutError, prove
    from cnn_hdl.synthesis import Search, Synthesis, find_design, synthesise
else:
    __getattr__, __dir__ = on_demand(
        __name__,
        {
            "designs.array": "Array",
            "designs.design": "Design",
            "designs.frame": "Frame",
            "designs.stream": "Stream",
            "devboard": "Build build_bitstream",
            "loading": "register_words",
            "proof": "Proof ProofTimeoutError prove",
            "synthesis": "Search Synthesis find_design synthesise",
        },
    )

__all__ = [
    "Array",
    "Build",
    "Design",
    "Frame",
    "Proof",
    "ProofTimeoutError",
    "Search",
    "Stream",
    "Synthesis",
    "build_bitstream",
    "find_design",
    "prove",
    "register_words",
    "synthesise",
]
