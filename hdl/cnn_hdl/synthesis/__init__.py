"""Area and speed on an FPGA, from Yosys and nextpnr."""

from cnn_hdl.synthesis.area import Area
from cnn_hdl.synthesis.flow import Synthesis, synthesise

__all__ = ["Area", "Synthesis", "synthesise"]
