"""Library programs beside the same jobs in scikit-image and SciPy, at 1920x1080.

Each job starts from an array of booleans, ends with one, and runs on one thread. It needs
scikit-image.
"""

from functools import partial

import numpy as np
from measure import best_times, print_machine
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont
from scipy import ndimage
from skimage.morphology import thin

from cnn_model import Program, load_program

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


def remove_small(cells: Cells) -> Cells:
    labels, count = ndimage.label(cells, np.ones((3, 3)))
    kept = np.zeros(count + 1, bool)
    kept[labels[ndimage.binary_erosion(cells, iterations=2)]] = True
    return kept[labels]


def in_model(program: Program, cells: Cells) -> Cells:
    return program.run(cells, threads=1).alive


if __name__ == "__main__":
    print_machine()
    letters = {"text, 48 high": text(48), "text, 160 high": text(160)}
    others = {"blots": blots(), "a line 1920 long": thin_line()}
    for name, rival, job, pictures in (
        ("skeleton", "skimage thin", thin, letters),
        ("remove-small", "scipy.ndimage", remove_small, letters | others),
    ):
        program = load_program(name)
        for title, cells in pictures.items():
            if job is remove_small:  # thin peels in another order, so its lines differ
                assert np.array_equal(in_model(program, cells), job(cells))
            jobs = {name: partial(in_model, program, cells), rival: partial(job, cells)}
            times = best_times(jobs, rounds=5)
            print(
                f"{name} on {title}: {program.run(cells).steps} steps, {times[name]:.3f} s; "
                f"{rival} {times[rival]:.3f} s; {times[name] / times[rival]:.2f} times its time"
            )
