"""Area and speed on an FPGA, from Yosys and nextpnr."""

from cnn_hdl.synthesis.area import Area
from cnn_hdl.synthesis.flow import synthesise
from cnn_hdl.synthesis.job import Synthesis
from cnn_hdl.synthesis.search import Candidate, Search, find_design

__all__ = ["Area", "Candidate", "Search", "Synthesis", "find_design", "synthesise"]
