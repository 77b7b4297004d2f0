"""Generates Verilog for a network, with MyHDL."""

from cnn_hdl.array import Array
from cnn_hdl.design import Design

__all__ = ["Array", "Design"]
