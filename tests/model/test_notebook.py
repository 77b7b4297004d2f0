"""What boards, runs and templates show in a notebook."""

from base64 import b64decode
from html.parser import HTMLParser
from io import BytesIO

import numpy as np
import pytest
from PIL import Image

from cnn_model import Board, Template, load_template, template_names
from support import life


class Page(HTMLParser):
    """What a browser would make of an object's HTML."""

    def __init__(self, shown):
        super().__init__()
        self.tags, self.words, self.cells, self.image = [], "", [], None
        self.feed(shown._repr_html_())

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        if tag == "img":
            self.image = b64decode(dict(attributes)["src"].removeprefix("data:image/png;base64,"))

    def handle_data(self, data):
        self.words += data
        if self.tags[-1] in ("td", "th"):
            self.cells.append(data)


def pixels_of(board):
    return np.asarray(Image.open(BytesIO(board._repr_png_())))


def test_a_small_board_is_enlarged_in_sharp_squares():
    board = Board(np.array([[2, -2, 0], [1, 2, -1]]), 2)
    assert np.array_equal(
        pixels_of(board), np.kron([[0, 255, 128], [64, 0, 191]], np.ones((24, 24)))
    )
    assert (Page(board).image, Page(board).words) == (board._repr_png_(), "3x2 cells")


def test_a_large_board_is_averaged_down():
    levels = np.full((1081, 1921), -1, np.int8)
    levels[::3], levels[:, -1] = 1, 1
    expected = np.full((361, 641), 170)
    expected[-1] = expected[:, -1] = 0  # the last blocks have one row, or one column
    assert np.array_equal(pixels_of(Board(levels)), expected)
    assert Page(Board(levels)).words == "1921x1081 cells, shown at 1:3"


@pytest.mark.parametrize(
    ("cells", "steps", "ending"),
    [
        ([[0, 0, 0], [0, 0, 0], [0, 0, 0]], None, "Settled after 2 steps"),
        ([[0, 0, 0], [1, 1, 1], [0, 0, 0]], None, "Repeats every 2 generations, after 4 steps"),
        ([[0, 0, 0], [1, 1, 1], [0, 0, 0]], 1, "Stopped after 1 step"),
    ],
)
def test_a_run_says_how_it_ended(cells, steps, ending):
    assert Page(life().run(cells, steps=steps)).words == f"3x3 cells. {ending}."


def test_a_template_shows_each_layers_matrices():
    page = Page(load_template("life-layers"))
    assert page.cells == [
        *["from.life", *["0.3"] * 9],
        *["from.life", *["-0.6"] * 4, "0", *["-0.6"] * 4],
        *["from.enough", "1", "from.few", "1"],
    ]
    assert "rule = B3/S23" in page.words
    assert "Layer few: z = -0.8, initial = -1, output = sign" in page.words


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("anisotropic", "v times the line through (-0.25, 0), (0, -1), (0.25, 0), with v = centre"),
        ("median", "pull(v) = 0 at 0, else 0.28125 to 0, else -0.28125, with v = own y"),
        ("poisson", "bias_map = 1"),
        ("masked-wave", "mask = true"),
    ],
)
def test_a_template_shows_its_functions_and_maps(name, words):
    assert words in Page(load_template(name)).words


def test_every_template_of_the_library_shows():
    templates = map(load_template, template_names())
    assert [each.name for each in templates if each.description not in Page(each).words] == []


def test_text_stays_text():
    words = '<script>a & "b"</script>'
    functions = {words: {"points": [[0, 1]]}}
    template = Template(
        name=words, description=f"{words}\udce9", A=[[words]], output=words, functions=functions
    )
    assert "script" not in Page(template).tags
    assert Page(template).words.count(words) == 5
    assert template._repr_html_().isascii()
