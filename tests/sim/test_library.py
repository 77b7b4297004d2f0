"""Each library template's array in Icarus, against the model at every step."""

import numpy as np
import pytest

from cnn_hdl import Array
from cnn_model import Network, load_template, template_names
from cnn_sim import verify
from library_cases import library_case

WIDTH, HEIGHT = 7, 5


@pytest.mark.parametrize("name", template_names())
def test_the_array_matches_the_model(name):
    network = Network(load_template(name))
    picture, others = library_case(name, WIDTH, HEIGHT)
    report = verify(Array(network, width=WIDTH, height=HEIGHT), picture, **others)
    assert np.array_equal(report.board.values, network.run(picture, **others).values)
    start = network.run(picture, steps=0, **others)
    moved = len(set(report.population)) > 1 or not np.array_equal(report.board.values, start.values)
    assert moved, "the case gives the template nothing to do"
