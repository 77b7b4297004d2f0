"""Generates Verilog for a network, with MyHDL."""

from cnn_hdl.array import Array
from cnn_hdl.design import Design
from cnn_hdl.synthesis import Synthesis, synthesise

__all__ = ["Array", "Design", "Synthesis", "synthesise"]
