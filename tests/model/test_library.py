"""Each library template, run with no length given, against SciPy or plain NumPy."""

import re

import numpy as np
import pytest
from scipy import ndimage

from cnn_model import Network, load_template, template_names
from library_cases import CASES, SCALE, library_case
from support import ROOT, all_neighbourhoods, count_neighbours

pytestmark = pytest.mark.filterwarnings("error::cnn_model.DtcnnWarning")

SQUARE = np.ones((3, 3), bool)
RING = np.array([[1, 1, 1], [1, 0, 1], [1, 1, 1]])
RISING = np.eye(3)[::-1]
UP_AND_DOWN = np.array([[1], [0], [1]])
LARGE_SIZES = [(32, 32), (45, 20), (17, 38)]
SIZES = [(1, 1), (1, 9), (9, 1), (7, 5), *LARGE_SIZES]


def black_among(picture, neighbours=RING):
    return ndimage.correlate(picture.astype(int), neighbours, mode="constant")


def over_each_window(picture, function):
    """`function` gets the centre minus each of the nine pixels."""
    return ndimage.generic_filter(picture, lambda w: function(w[4] - w), 3, mode="nearest")


def dots_for_runs(picture):
    runs = np.array([ndimage.label(row)[1] for row in picture])
    from_right = np.arange(picture.shape[1])[::-1]
    return (from_right % 2 == 0) & (from_right < 2 * runs[:, None])


# Each takes the picture, then the second picture if there is one, and gives the black pixels.
EXACT = {
    "and": lambda p, q: p & q,
    "connected-components": dots_for_runs,
    "corner": lambda p: p & (black_among(p) <= 3),
    "despeckle": lambda p: p & (black_among(p) > 0),
    "diagonal-line": lambda p: ndimage.binary_hit_or_miss(p, RISING, np.diag([1, 0, 1])),
    "difference": lambda p, q: q & ~p,
    "dilate": ndimage.binary_dilation,
    "edge": lambda p: p & ~ndimage.binary_erosion(p, SQUARE),
    "erode": ndimage.binary_erosion,
    "fill-holes": ndimage.binary_fill_holes,
    "gradient": lambda p: over_each_window(p, lambda d: np.abs(d).sum()) > 4.8,
    "grey-edge": lambda p: over_each_window(p, np.sum) > 0.5,
    "isolated-pixels": lambda p: p & (black_among(p) == 0),
    "junction": lambda p: p & (black_among(p) >= 3),
    "local-maxima": lambda p: (
        p > ndimage.maximum_filter(p, footprint=RING, mode="constant", cval=-1)
    ),
    "not": lambda p: ~p,
    "or": lambda p, q: p | q,
    "recall": lambda p, q: ndimage.binary_propagation(q, SQUARE, p),
    "remove-vertical": lambda p: p & (black_among(p, UP_AND_DOWN) == 0),
    "shadow": lambda p: np.logical_or.accumulate(p[:, ::-1], axis=1)[:, ::-1],
    "shift-east": lambda p: ndimage.shift(p, (0, 1), order=0),
    "threshold": lambda p: p > 0,
    "vertical-shadow": lambda p: np.broadcast_to(p.any(axis=0), p.shape),
}


def is_a_gaussian_blur(picture, result):
    expected = ndimage.gaussian_filter(picture, np.sqrt(0.7 * 8), mode="reflect")
    assert np.abs(result.values - expected).max() < 0.03


def is_a_halftone(picture, result):
    error = ndimage.gaussian_filter(result.values - picture, 2)
    assert result.settled
    assert np.sqrt(np.mean(error**2)) < 0.11
    assert np.mean(np.abs(result.values) < 1) < 0.01


def is_life(picture, result):
    assert np.array_equal(result.values, 2.0 * count_neighbours(picture, result.steps // 2) - 1)
    assert result.settled or result.period


def is_a_root_of_the_median(picture, result):
    grey = np.abs(result.values) < 1
    clear = ~ndimage.binary_dilation(grey, SQUARE)
    median = ndimage.median_filter(result.values, 3, mode="constant", cval=-1)
    assert result.settled
    assert grey.mean() < 0.005
    assert np.array_equal(result.values[clear], median[clear])
    # A blank picture is a root too, but not one that follows the input.
    majority = ndimage.uniform_filter(2.0 * picture - 1, 5, mode="constant", cval=-1)
    assert np.mean((result.alive == (majority > 0))[np.abs(majority) > 0.25]) > 0.95


# These judge the result, as there is no one right answer or no set length.
PROPERTIES = {
    "diffuse": is_a_gaussian_blur,
    "halftone": is_a_halftone,
    "life": is_life,
    "smooth": is_a_root_of_the_median,
}


def run(name, picture, second=None, **options):
    return Network(load_template(name), **options).run(picture, initial=second)


def assert_exact(name, picture, second=None):
    expected = EXACT[name](picture) if second is None else EXACT[name](picture, second)
    result = run(name, picture, second)
    assert result.settled
    assert np.array_equal(result.values, np.where(expected, 1, -1))


def test_every_template_has_an_oracle_and_a_case():
    assert sorted([*EXACT, *PROPERTIES]) == sorted(CASES) == template_names()


def test_the_gallery_shows_every_template():
    page = (ROOT / "docs/gallery.md").read_text()
    assert sorted(re.findall(r"\(images/gallery/(.+?)\.png\)", page)) == template_names()
    assert [name for name in CASES if load_template(name).description not in page] == []


@pytest.mark.parametrize("name", EXACT)
def test_exact_templates(name):
    for seed, size in enumerate(SIZES):
        assert_exact(name, *library_case(name, *size, seed))


@pytest.mark.parametrize("name", PROPERTIES)
def test_templates_that_are_judged_by_a_property(name):
    for seed, size in enumerate(LARGE_SIZES):
        picture, _ = library_case(name, *size, seed)
        PROPERTIES[name](picture, run(name, picture))


@pytest.mark.parametrize("name", [n for n in EXACT if load_template(n).initial != "second"])
def test_all_512_neighbourhoods(name):
    cells = all_neighbourhoods()
    assert_exact(name, cells if load_template(name).input == "binary" else 2.0 * cells - 1)


@pytest.mark.parametrize("level", [-1, -0.5, 0, 77 / 256, 0.75, 1])
def test_the_bias_sets_the_threshold(level):
    every_code = np.arange(-SCALE, SCALE + 1)[None] / SCALE
    result = run("threshold", every_code, bias=-level)
    assert np.array_equal(result.values, np.where(every_code > level, 1, -1))


@pytest.mark.parametrize(
    ("name", "last_white"), [("grey-edge", 64), ("gradient", 614), ("local-maxima", 0)]
)
def test_one_code_decides(name, last_white):
    """The centre's differences from its neighbours add up to `last_white` codes, then one more."""
    for total, expected in [(last_white, -1), (last_white + 1, 1)]:
        picture = np.full((3, 3), -1.0 if name == "local-maxima" else -(total // 8) / SCALE)
        picture[1, 1] = 0
        picture[0, 0] = -(total - 7 * (total // 8)) / SCALE
        assert run(name, picture).values[1, 1] == expected


@pytest.mark.parametrize("level", [-1.0, -0.25, 1 / SCALE, 127 / SCALE])
def test_diffusion_keeps_a_flat_picture(level):
    assert np.all(run("diffuse", np.full((4, 6), level)).values == level)


def test_a_shadow_crosses_a_full_hd_row():
    picture = np.zeros((2, 1920), bool)
    picture[0, 0] = True
    assert_exact("shadow", picture)
