"""Checks generated Verilog against the golden model, with cocotb."""

from cnn_sim.report import Mismatch, MismatchError, Report
from cnn_sim.verification import verify

__all__ = ["Mismatch", "MismatchError", "Report", "verify"]
