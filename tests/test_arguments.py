"""A wrong argument to the API is refused by name, and never with a raw exception."""

import numpy as np
import pytest
from PIL import Image

from cnn_hdl import Array, Stream, build_bitstream, find_design, prove, synthesise
from cnn_model import (
    InputError,
    Network,
    Template,
    check,
    load_template,
    random_board,
    study,
)
from cnn_sim import Scoreboard, verify, verify_on_board

TEMPLATE = load_template("life")
LIFE = Network(TEMPLATE)
BOARD = np.eye(4, dtype=bool)
DESIGN = Array(LIFE, width=4, height=4)

WRONG = {
    "must be a Template": [lambda: Network("life"), lambda: Network(LIFE)],
    "must be a Network": [
        lambda: Array(TEMPLATE, width=4, height=4),
        lambda: Stream("life", width=4, height=4),
        lambda: check(TEMPLATE),
        lambda: study(TEMPLATE, sizes=[(4, 4)], density=0.5, generations=1),
        lambda: Scoreboard(TEMPLATE, BOARD),
    ],
    "must be a Design": [
        lambda: verify(LIFE, BOARD),
        lambda: verify_on_board(TEMPLATE, BOARD, "none"),
        lambda: prove(LIFE),
        lambda: synthesise(LIFE, "ice40-hx8k"),
        lambda: build_bitstream(LIFE, "icebreaker", "none"),
    ],
    r"must be \(width, height\)": [
        lambda: random_board("80x48", 0.5),
        lambda: random_board(80, 0.5),
    ],
    "must be a path": [lambda: load_template(3), lambda: DESIGN.write(None)],
    "must be a function": [
        lambda: LIFE.run(BOARD, progress=True),
        lambda: verify(DESIGN, BOARD, progress=True),
        lambda: find_design(lambda: DESIGN, "ice40-hx8k", fps=1, progress=True),
    ],
    "must be a number": [lambda: random_board((4, 4), "half")],
    "must be one of": [lambda: synthesise(DESIGN, ["ice40-hx8k"])],
    "Pillow image": [lambda: LIFE.run(Image.new("1", (4, 4)))],
    "past the limit of 100,000 in a GIF": [
        lambda: verify(DESIGN, BOARD, generations=10**6, output="long.gif")
    ],
}


@pytest.mark.parametrize(
    ("words", "call"), [(words, call) for words, calls in WRONG.items() for call in calls]
)
def test_a_wrong_argument_is_named(words, call):
    with pytest.raises(InputError, match=words):
        call()


def test_functions_may_be_given_as_in_a_file():
    doubling = {"points": [[-0.5, -1], [0.5, 1]]}
    template = Template(B=[["f"]], functions={"f": doubling})
    result = Network(template).run([[-1.0, -0.25, 0.125]], steps=1)
    assert result.values.tolist() == [[-1, -0.5, 0.25]]
