"""Formal proofs: that a design computes the plain arithmetic, and of a stream's handshakes."""

from cnn_hdl.proof.proving import DEFAULT_TIMEOUT, ProofTimeoutError, prove, telling_size
from cnn_hdl.proof.report import CounterExample, Proof

__all__ = [
    "DEFAULT_TIMEOUT",
    "CounterExample",
    "Proof",
    "ProofTimeoutError",
    "prove",
    "telling_size",
]
