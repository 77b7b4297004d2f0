import io

import numpy as np
import pytest

from cnn_model.errors import InputError

pytestmark = pytest.mark.filterwarnings("error")

BINARY = [[1, -1, -1], [1, 1, -1]]
GREY = [[0.5, -1, 0], [0.25, 1, -0.75]]


def saved(array, version=None):
    file = io.BytesIO()
    np.lib.format.write_array(file, np.asanyarray(array), version)
    return file.getvalue()


@pytest.mark.parametrize(
    ("content", "values"),
    [
        (saved(np.array(BINARY) > 0), BINARY),
        (saved(np.array(BINARY, np.int8)), BINARY),
        (saved(np.array([[1, 0, 0], [1, 1, 0]], np.uint8)), BINARY),
        (saved(np.array([[0, 255, 51]], np.uint8)), [[1, -1, 0.6]]),
        (saved(np.array(GREY, ">f4")), GREY),
        (saved(np.asfortranarray(GREY)), GREY),
        (saved(GREY, (2, 0)), GREY),
        (saved(GREY, (3, 0)), GREY),
    ],
    ids=range(8),
)
def test_an_array_keeps_its_size_and_values(read, content, values):
    board = read(content)
    assert (board.values.tolist(), board.rule, board.boundary) == (values, None, None)


def test_an_array_is_placed_on_a_dead_background(read):
    board = read(saved(np.array([[51]], np.uint8)), size=(3, 2))
    assert board.values.tolist() == [[-1, -1, -1], [-1, 0.6, -1]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (saved(np.zeros((2, 2, 3))), "shape"),
        (saved(np.zeros((0, 3))), "shape"),
        (saved(np.array([[None]])), "holds object"),
        (saved([[np.nan]]), "floats must lie"),
        (saved([[0, 2]]), "integers must be"),
        (saved(GREY)[:-1], "cut short"),
        (saved(GREY)[:20], "damaged"),
        (saved(GREY).replace(b"(2, 3)", b"(2, 3 "), "damaged"),
        (saved(GREY).replace(b"(2, 3), }        ", b"(99999, 99999), }"), r"2\^28"),
    ],
    ids=range(9),
)
def test_refusals(read, content, message):
    with pytest.raises(InputError, match=f"pattern.dat: .*{message}"):
        read(content)
