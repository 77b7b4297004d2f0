"""Each library template, run with no length given, against SciPy or plain NumPy."""

import re

import numpy as np
import pytest
from scipy import fft, ndimage

from cnn_model import DtcnnWarning, Network, check, load_template, program_names, template_names
from library_cases import CASES, SCALE, library_case, smooth_surface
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


# Each takes the picture, then any other picture, and gives the black pixels.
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
    "masked-wave": lambda p, mask: ndimage.binary_dilation(p, iterations=0, mask=mask),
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


def is_the_median(picture, result):
    expected = ndimage.median_filter(picture, 3, mode="nearest")
    assert np.abs(result.values - expected).max() <= 1 / SCALE


def perona_malik(picture, steps):
    for _ in range(steps):
        change = np.zeros_like(picture)
        for axis in (0, 1):
            slope = np.diff(picture, axis=axis)
            flux = slope * np.maximum(0, 1 - 4 * np.abs(slope))
            change += np.diff(flux, axis=axis, prepend=0, append=0)
        picture = picture + change / 8
    return picture


def grey_levels_from_perona_malik(picture, result):
    return np.sqrt(np.mean((result.values - perona_malik(picture, 16)) ** 2)) * 255 / 2


def is_perona_malik_diffusion(picture, result):
    assert grey_levels_from_perona_malik(picture, result) < 0.5
    middle = picture.shape[1] // 2
    assert np.mean(result.values[:, middle] - result.values[:, middle - 1]) > 0.75
    assert result.values[:, :middle].std() < picture[:, :middle].std() / 3


def fastest_growing_wavelength():
    """Of the reaction and diffusion that the template's comment states, along a row."""
    numbers = np.linspace(0.01, np.pi, 1000)
    reaction, diffusion = np.array([[2, -3], [3, -4]]) / 16, np.diag([1, 6]) / 16
    steps = np.eye(2) + reaction + (2 * np.cos(numbers) - 2)[:, None, None] * diffusion
    return 2 * np.pi / numbers[np.abs(np.linalg.eigvals(steps)).max(axis=1).argmax()]


def is_a_turing_pattern(_, result):
    """Cosines are the waves of a picture with zero-flux edges."""
    power = fft.dctn(result.values, norm="ortho") ** 2
    numbers = np.hypot(*np.meshgrid(*(np.pi * np.arange(n) / n for n in result.size)))
    wavelength = 2 * np.pi / np.average(numbers, weights=power)
    assert result.values.std() > 0.7
    assert wavelength == pytest.approx(fastest_growing_wavelength(), rel=0.08)


# These judge the result, as there is no one right answer or no set length.
PROPERTIES = {
    "anisotropic": is_perona_malik_diffusion,
    "diffuse": is_a_gaussian_blur,
    "halftone": is_a_halftone,
    "life": is_life,
    "life-layers": is_life,
    "median": is_the_median,
    "smooth": is_a_root_of_the_median,
    "turing": is_a_turing_pattern,
}


def run(name, picture, others=None, **options):
    return Network(load_template(name), **options).run(picture, **others or {})


def assert_exact(name, picture, others=None):
    expected = EXACT[name](picture, *(others or {}).values())
    result = run(name, picture, others)
    assert result.settled
    assert np.array_equal(result.values, np.where(expected, 1, -1))


def test_every_template_has_an_oracle_and_a_case():
    assert sorted([*EXACT, *PROPERTIES, "poisson"]) == sorted(CASES) == template_names()


def test_the_gallery_shows_every_template():
    page = (ROOT / "docs/gallery.md").read_text()
    assert sorted(re.findall(r"\(images/gallery/(.+?)\.png\)", page)) == sorted(
        template_names() + program_names()
    )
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


@pytest.mark.parametrize("name", [n for n in EXACT if not library_case(n, 1, 1)[1]])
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


@pytest.mark.parametrize("name", ["anisotropic", "life-layers", "median", "poisson", "turing"])
def test_a_general_network_survives_its_own_word_length(name):
    assert check(Network(load_template(name))).ok


def test_life_in_layers_on_all_512_neighbourhoods():
    cells = all_neighbourhoods()
    result = Network(load_template("life-layers")).run(cells, generations=1)
    assert np.array_equal(result.alive, count_neighbours(cells))


@pytest.mark.parametrize("steps", [1, 2, 7])
def test_a_masked_wave_moves_one_pixel_a_step(steps):
    seeds, others = library_case("masked-wave", 45, 20)
    result = Network(load_template("masked-wave")).run(seeds, steps=steps, **others)
    assert np.array_equal(result.alive, ndimage.binary_dilation(seeds, iterations=steps, **others))


@pytest.mark.parametrize("codes", [(-128, 128), range(-3, 4), (-128, -127, 0, 1, 2, 126, 128)])
def test_the_median_of_far_and_of_equal_pixels(codes):
    """The first take it the longest, and the others make it chatter."""
    picture = np.random.default_rng(0).choice(codes, (64, 64)) / SCALE
    is_the_median(picture, run("median", picture))


def test_anisotropic_diffusion_needs_its_ninth_bit():
    picture, _ = library_case("anisotropic", 32, 32)
    with pytest.warns(DtcnnWarning, match="asks for F = 9"):
        coarse = run("anisotropic", picture, signal_frac=8)
    assert grey_levels_from_perona_malik(picture, coarse) > 0.5


@pytest.mark.parametrize(("side", "mean"), [(8, 0.25), (16, -0.25), (32, 0.125)])
def test_poisson_finds_the_surface_with_a_given_laplacian(side, mean):
    surface = smooth_surface(np.random.default_rng(side), (side, side))
    sources = -ndimage.laplace(surface, mode="nearest")
    result = run("poisson", np.full(surface.shape, mean), {"bias_map": sources})
    assert result.settled
    assert np.abs(result.values - mean - surface).max() < 0.5 * side**2 / 2**14


def test_turing_forms_from_faint_noise_and_from_a_smooth_picture():
    faint = 0.4 + np.random.default_rng(0).uniform(-0.02, 0.02, (48, 64))
    for picture in (faint, library_case("halftone", 64, 48)[0]):
        is_a_turing_pattern(picture, run("turing", picture))
    with pytest.warns(DtcnnWarning, match="asks for F = 11"):
        assert run("turing", faint, signal_frac=8).values.std() < 0.1
