"""Each library program equals an oracle from SciPy or plain NumPy."""

from itertools import product

import numpy as np
import pytest
from scipy import ndimage

from cnn_model import load_program, program_names, template_names
from support import ROOT

EIGHT = np.ones((3, 3), bool)
# For each template in turn, the neighbourhoods whose centre it deletes.
SKELETON = [["00. 011 .1."], ["000 .1. 11.", "000 .1. .11"]]
CENTRE_POINT = [["0.. 011 0.."], ["000 01. 0.1"]]


def peeled(cells, templates):
    while True:
        before = cells
        for turns, patterns in product(range(4), templates):
            padded = np.pad(cells, 1)
            for pattern in patterns:
                grid = np.rot90([list(row) for row in pattern.split()], -turns)
                cells = (
                    cells
                    & ~ndimage.binary_hit_or_miss(padded, grid == "1", grid == "0")[1:-1, 1:-1]
                )
        if np.array_equal(cells, before):
            return cells


def holding(cells, marks, structure=EIGHT):
    labels, _ = ndimage.label(cells, structure)
    return cells & np.isin(labels, labels[marks & cells])


def taxicab(cells):
    return ndimage.distance_transform_cdt(np.pad(cells, 1), "taxicab")[1:-1, 1:-1]


def border_of(cells):
    return np.pad(np.zeros(np.subtract(cells.shape, 2), bool), 1, constant_values=True)


def outline(grey, level=-0.6):
    codes, weights = grey * 128, np.array([[26, 38, 26], [38, 0, 38], [26, 38, 26]])
    for _ in range(2):
        codes = np.rint(ndimage.correlate(codes, weights, mode="nearest") / 256)
    spread = ndimage.generic_filter(
        codes, lambda nine: abs(nine - nine[4]).sum(), 3, mode="nearest"
    )
    edges = 2 * spread + round(level * 256) >= 0
    return edges & (ndimage.correlate(edges.astype(int), EIGHT, mode="constant") > 1)


ORACLES = {
    "skeleton": lambda cells: peeled(cells, SKELETON),
    "centre-point": lambda cells: peeled(cells, CENTRE_POINT),
    "remove-small": lambda cells: holding(cells, taxicab(cells) > 2),
    "holes": lambda cells: ndimage.binary_fill_holes(cells) ^ cells,
    "clear-border": lambda cells: cells & ~holding(cells, border_of(cells)),
    "hysteresis": lambda grey: holding(grey > 0, grey > 0.5, None),
    "distance": lambda cells: np.minimum(taxicab(cells), 64) / 32 - 1,
    "outline": outline,
}


def picture_for(program, seed):
    """From noise to large blots, at widths on either side of a packed word's end."""
    rng = np.random.default_rng(seed)
    shape = rng.integers(8, 30), [17, 62, 63, 64, 65, 127][seed % 6]
    field = ndimage.gaussian_filter(rng.normal(size=shape), [0, 1, 2, 3][seed % 4])
    field = field / field.std() + rng.uniform(-0.3, 0.6)
    if program.inputs["picture"] == "binary":
        return field > 0
    return np.clip(np.rint(field * 40), -128, 128) / 128


def test_every_program_has_an_oracle_and_a_name_of_its_own():
    assert sorted(ORACLES) == program_names()
    assert not set(program_names()) & set(template_names())
    page = (ROOT / "docs/gallery.md").read_text()
    for name in program_names():
        assert load_program(name).name == name
        assert load_program(name).description in page


@pytest.mark.parametrize("engine", ["reference", "fast"])
@pytest.mark.parametrize("name", ORACLES)
def test_a_program_equals_its_oracle(name, engine):
    program = load_program(name)
    for seed in range(12):
        picture = picture_for(program, seed)
        expected = ORACLES[name](picture)
        expected = np.where(expected, 1, -1) if expected.dtype == bool else expected
        assert np.array_equal(program.run(picture, engine=engine).values, expected), seed


def test_a_skeleton_keeps_the_shapes_and_their_holes():
    def counts(cells):
        return ndimage.label(cells, EIGHT)[1], ndimage.label(~np.pad(cells, 1))[1]

    program = load_program("skeleton")
    for seed in range(12):
        cells = picture_for(program, seed)
        assert counts(program.run(cells).alive) == counts(cells)


@pytest.mark.parametrize("shape", [(1, 1), (1, 8), (5, 5), (6, 11), (12, 4)])
def test_a_rectangle_ends_as_its_centre(shape):
    cells = np.pad(np.ones(shape, bool), 2)
    (point,) = np.argwhere(load_program("centre-point").run(cells).alive)
    assert np.abs(point - ndimage.center_of_mass(cells)).max() <= 0.5


def test_distance_stops_growing_at_64():
    cells = np.ones((140, 140), bool)
    assert np.array_equal(load_program("distance").run(cells).values, ORACLES["distance"](cells))


def test_parameters_reach_the_calls_and_the_comparisons():
    grey = picture_for(load_program("outline"), 2)
    lines = load_program("outline", parameters={"level": -0.9}).run(grey).alive
    assert np.array_equal(lines, outline(grey, -0.9))
    assert not np.array_equal(lines, outline(grey))
    kept = load_program("hysteresis", parameters={"low": 0.25}).run(grey).alive
    assert np.array_equal(kept, holding(grey > 0.25, grey > 0.5, None))
