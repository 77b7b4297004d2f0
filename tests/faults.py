"""Faults to plant in generated arithmetic, and the model's own answer to a counter-example."""

import re

import numpy as np

from cnn_model import Network
from cnn_model.arithmetic import reference
from cnn_model.language.template import Template
from cnn_model.network import system_of

# A net that is the sum of two words, and nothing else.
ADDER = r"assign (\w+) = ([^;?+]+ \+ [^;?+]+);"


def dense(**options):
    """Nine unlike weights, which add up to more than 1 so that clipping has a part too."""
    weights = np.array([[37, -90, 21], [59, 101, -13], [-75, 44, 27]]) / 256
    template = Template(A=weights.tolist(), z=0.125, input="grey", boundary="zero-flux")
    return Network(template, **options)


def rewrite(path, pattern, new):
    """Plant a fault at the first match, and make sure that it took."""
    text = path.read_text()
    changed = re.sub(pattern, new, text, count=1)
    assert changed != text
    path.write_text(changed)


def off_by_one(path):
    rewrite(path, ADDER, r"assign \1 = \2 + 1'd1;")


def wrong_tie(path):
    rewrite(path, r"(tie\w*) \? 1'd0", r"\1 ? 1'd1")


def narrow_wire(path):
    """The first adder loses its highest bit."""
    name = re.search(ADDER, path.read_text())[1]
    top = int(re.search(rf"\[(\d+):0\] +{name}\b", path.read_text())[1])
    rewrite(path, ADDER, rf"wire [{top - 1}:0] narrow = \2; assign \1 = narrow;")


def replayed(network, failure, steps=1):
    """What the model makes of a counter-example's neighbourhood."""
    planes = {
        plane: np.array([[code or 0 for code in row] for row in codes])
        for plane, codes in failure.neighbourhoods.items()
    }
    y = reference.run(system_of(network), planes, steps)["y"]
    return y[len(y) // 2, len(y) // 2]
