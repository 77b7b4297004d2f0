"""Binary pictures of 1920x1080, for the benchmarks of waves and programs."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont
from scipy import ndimage

WIDTH, HEIGHT = 1920, 1080
Cells = NDArray[np.bool_]


def text(size: int) -> Cells:
    """Bold letters, `size` pixels high, among specks."""
    image, font = Image.new("1", (WIDTH, HEIGHT)), ImageFont.load_default(size)
    words = "The quick brown fox jumps over the lazy dog. " * 8
    for row, top in enumerate(range(0, HEIGHT, size * 5 // 4)):
        ImageDraw.Draw(image).text((0, top), words[row:], 1, font, stroke_width=size // 24)
    return np.array(image) | (np.random.default_rng(0).random((HEIGHT, WIDTH)) < 0.002)


def blots() -> Cells:
    return ndimage.gaussian_filter(np.random.default_rng(1).normal(size=(HEIGHT, WIDTH)), 3) > 0.05


def thin_line() -> Cells:
    """The worst for a wave, which must walk from the blot to the line's far end."""
    cells = text(48)
    cells[530:550] = False
    cells[540], cells[535:545, :10] = True, True
    return cells
