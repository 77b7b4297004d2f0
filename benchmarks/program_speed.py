"""Library programs beside the same jobs in scikit-image and SciPy, at 1920x1080.

Each job starts from an array of booleans, ends with one, and runs on one thread. It needs
the `benchmarks` extra.
"""

from functools import partial

import numpy as np
from measure import best_times, cpu_seconds, print_machine
from pictures import Cells, blots, text, thin_line
from scipy import ndimage
from skimage.morphology import thin

from cnn_model import Program, load_program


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
            times = best_times(jobs, rounds=5, timer=cpu_seconds)
            print(
                f"{name} on {title}: {program.run(cells).steps} steps, {times[name]:.3f} s; "
                f"{rival} {times[rival]:.3f} s; {times[name] / times[rival]:.2f} times its time"
            )
