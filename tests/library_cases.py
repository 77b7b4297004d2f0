"""Seeded pictures, of any size, that give each library template something to do."""

import numpy as np
from scipy import ndimage

SCALE = 128  # grey values are codes of the default format, so an oracle sees what the model sees


def library_case(name, width, height, seed=0):
    """(picture, the other pictures as keywords of a run).

    Binary pictures are booleans, and grey ones floats.
    """
    return CASES[name](np.random.default_rng(seed), (height, width))


def noise(density, motif=None):
    """A motif, in rows of # and ., stands for a feature that small boards would rarely hold."""

    def case(rng, shape):
        picture = rng.random(shape) < density
        if motif:
            stamp(picture, np.array([[c == "#" for c in row] for row in motif.split()]))
        return picture, {}

    return case


def stamp(picture, motif):
    """One cell in from the top left, and cut off where the picture ends."""
    window = picture[1 : 1 + motif.shape[0], 1 : 1 + motif.shape[1]]
    window[:] = motif[: window.shape[0], : window.shape[1]]


def one_pixel_a_line(axis):
    """On average, so that some lines are empty."""
    return lambda rng, shape: (rng.random(shape) < 1 / (shape[axis] + 1), {})


def two_pictures(rng, shape):
    return rng.random(shape) < 0.5, {"initial": rng.random(shape) < 0.5}


def marked_shapes(rng, shape):
    picture, _ = noise(0.3, "#.. .#. .#.")(rng, shape)
    marks = picture & (rng.random(shape) < 0.05)
    stamp(marks, np.array([[True]]))
    return picture, {"initial": marks}


def grey_noise(rng, shape):
    """Half of the pixels take one of five levels, which makes ties and full contrast common."""
    fine = rng.integers(-SCALE, SCALE + 1, shape) / SCALE
    coarse = rng.integers(-2, 3, shape) / 2
    return np.where(rng.random(shape) < 0.5, fine, coarse), {}


def clouds(rng, shape):
    blurred = ndimage.gaussian_filter(rng.normal(size=shape), min(shape) / 12)
    return np.round(blurred / np.abs(blurred).max() * SCALE) / SCALE, {}


def seeds_in_a_maze(rng, shape):
    """Some of the seeds lie on walls."""
    seeds, _ = noise(0.02, "#.")(rng, shape)
    mask, _ = noise(0.6, "##")(rng, shape)
    return seeds, {"mask": mask}


def noisy_step(rng, shape):
    step = np.where(np.arange(shape[1]) < shape[1] // 2, -0.4, 0.4) * np.ones(shape)
    return np.round((step + rng.normal(0, 0.05, shape)) * SCALE) / SCALE, {}


def smooth_surface(rng, shape):
    """Of mean 0."""
    surface = ndimage.gaussian_filter(rng.normal(size=shape), 1.5)
    surface -= surface.mean()
    return surface / max(2 * np.abs(surface).max(), 1e-9)


def sources(rng, shape):
    surface = smooth_surface(rng, shape)
    guess = rng.uniform(-0.1, 0.1, shape)
    return guess - guess.mean(), {"bias_map": -ndimage.laplace(surface, mode="nearest")}


CASES = {
    "and": two_pictures,
    "anisotropic": noisy_step,
    "connected-components": noise(0.5),
    "corner": noise(0.5),
    "despeckle": noise(0.25, "... .#. ..."),
    "diagonal-line": noise(0.5, "..# .#. #.."),
    "difference": two_pictures,
    "diffuse": grey_noise,
    "dilate": noise(0.15),
    "edge": noise(0.8, "### ### ###"),
    "erode": noise(0.8),
    "fill-holes": noise(0.45, ".#. #.# .#."),
    "gradient": grey_noise,
    "grey-edge": grey_noise,
    "halftone": clouds,
    "isolated-pixels": noise(0.25, "... .#. ..."),
    "junction": noise(0.4, "#.# .#. .#."),
    "life": noise(0.4),
    "life-layers": noise(0.4),
    "local-maxima": grey_noise,
    "masked-wave": seeds_in_a_maze,
    "median": grey_noise,
    "not": noise(0.5),
    "or": two_pictures,
    "poisson": sources,
    "recall": marked_shapes,
    "remove-vertical": noise(0.4),
    "shadow": one_pixel_a_line(axis=1),
    "shift-east": noise(0.5),
    "smooth": noise(0.65),
    "threshold": grey_noise,
    "turing": grey_noise,
    "vertical-shadow": one_pixel_a_line(axis=0),
}
