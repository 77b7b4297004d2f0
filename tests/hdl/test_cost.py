"""Designs at the ends of their ranges take little memory to make."""

import tracemalloc

import numpy as np
import pytest

from cnn_hdl import Array, Stream
from cnn_model import Network, load_template
from cnn_sim import verify

WIDE_FUNCTION = """
A = [[0, 30, 0], [30, 8, 30], [0, 0.3, 0]]
output = "f"
[functions.f]
points = [[-128, -1], [-3.1, -0.7], [0.3, 0.2], [100, 0.7], [128, 1]]
"""


def megabytes_to_make(make_design):
    tracemalloc.start()
    try:
        assert make_design().verilog
        return tracemalloc.get_traced_memory()[1] / 1e6
    finally:
        tracemalloc.stop()


def test_a_chain_of_the_most_lanes():
    network = Network(load_template("diffuse"))
    shape = {"width": 4096, "height": 64, "stages": 32, "lanes": 4096}
    assert megabytes_to_make(lambda: Stream(network, **shape)) < 30


@pytest.mark.heavy
def test_the_widest_output_function_at_the_finest_format(tmp_path):
    (tmp_path / "wide.toml").write_text(WIDE_FUNCTION)
    network = Network(load_template(tmp_path / "wide.toml"), signal_frac=14)
    assert megabytes_to_make(lambda: Array(network, width=4, height=4)) < 300
    grey = np.random.default_rng(0).uniform(-1, 1, (6, 6))
    assert verify(Array(network, width=6, height=6), grey, steps=3).match
