"""Load each `.tem` file of a folder, and check those that have an answer from outside.

The folder, given as the argument, holds files of the SZTAKI template library. They are not part of
this project. Each check goes through the command line, with the flags that it prints.
"""

import subprocess
import sys
import tempfile
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from cnn_model import InputError, load_template

MALFORMED = ("EDGEA", "ADCONT", "ADCONTC", "RETINA_1")
NAMED_CAUSES = ("templates with delays", "scripts")
SHAPE = 20, 24
RING = np.array([[1, 1, 1], [1, 0, 1], [1, 1, 1]])
FINE = "--signal-frac 14"


class Outcome(NamedTuple):
    error: float
    allowed: float
    measure: str


class Runner:
    """Runs one file with `dtcnn run`, and remembers the flags."""

    def __init__(self, path: Path) -> None:
        self._path = path.resolve()
        self.flags: list[str] = []

    def __call__(self, flags: str, picture: np.ndarray, **others: np.ndarray) -> np.ndarray:
        flags += "".join(f" --{name.replace('_', '-')} {name}.npy" for name in others)
        self.flags.append(flags)
        with tempfile.TemporaryDirectory() as folder:
            for name, array in {"input": picture, **others}.items():
                np.save(Path(folder, name), array)
            command = [sys.executable, "-m", "dtcnn", "run", str(self._path), "input.npy"]
            command += [*flags.split(), "-o", "result.npy"]
            done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
            if done.returncode:
                raise InputError(done.stderr.strip())
            return np.load(Path(folder, "result.npy"))


def cells(density: float, seed: int = 0) -> np.ndarray:
    return np.random.default_rng(seed).random(SHAPE) < density


def noise() -> np.ndarray:
    return np.random.default_rng(0).integers(-128, 129, SHAPE) / 128


def smooth() -> np.ndarray:
    rows, cols = ((np.arange(n) + 0.5) * np.pi / n for n in SHAPE)
    return 0.5 * np.outer(np.cos(rows), np.cos(2 * cols))


def life(alive: np.ndarray, generations: int) -> np.ndarray:
    for _ in range(generations):
        count = ndimage.correlate(alive.astype(int), RING, mode="constant")
        alive = (count == 3) | (alive & (count == 2))
    return alive


def wrong_cells(got: np.ndarray, expected: np.ndarray) -> Outcome:
    return Outcome(int((got != expected).sum()), 0, "wrong cells")


def distance(got: np.ndarray, expected: np.ndarray, allowed: float) -> Outcome:
    return Outcome(np.abs(got - expected).max(), allowed, "largest error")


def life_dt(run: Runner) -> Outcome:
    got = run("--output-function sign --steps-per-generation 2 --generations 10", cells(0.4))
    return wrong_cells(got > 0, life(cells(0.4), 10))


def life_1(run: Runner) -> Outcome:
    first, second = (run(f"--steps 3 --layer {layer}", cells(0.4)) > 0 for layer in (1, 2))
    return wrong_cells(first & ~second, life(cells(0.4), 1))


def trace(run: Runner) -> Outcome:
    objects = cells(0.35)
    marks = objects & cells(0.05, seed=1)
    got = run("--layer 1 --start 1=second", objects, initial=marks)
    return wrong_cells(got > 0, ndimage.binary_propagation(marks, np.ones((3, 3)), objects))


def d_median(run: Runner) -> Outcome:
    got = run("--time-step 0.015625 --steps 384", noise())
    return distance(got, ndimage.median_filter(noise(), 3, mode="nearest"), 8 / 128)


def d_aniso(run: Runner) -> Outcome:
    picture = expected = np.sign(smooth()) / 2 + noise() / 8
    for _ in range(16):  # Perona and Malik's explicit scheme
        p = np.pad(expected, 1, "edge")
        slopes = np.array([p[:-2, 1:-1], p[2:, 1:-1], p[1:-1, :-2], p[1:-1, 2:]]) - expected
        expected = expected + (np.maximum(0, 1 - 4 * np.abs(slopes)) * slopes).sum(axis=0) / 8
    got = run(f"--time-step 0.125 {FINE} --weight-frac 16 --steps 16", picture)
    return distance(got, expected, 0.001)


def poisson(run: Runner) -> Outcome:
    source = -ndimage.laplace(smooth(), mode="nearest")
    got = run(f"--time-step 0.125 {FINE}", np.zeros(SHAPE), bias_map=source)
    return distance(got, smooth(), 0.005)


def interp(run: Runner) -> Outcome:
    free = cells(0.7)
    picture = np.where(free, 0, smooth())

    def biharmonic(surface: np.ndarray) -> np.ndarray:
        return ndimage.laplace(ndimage.laplace(np.pad(surface, 2)))[2:-2, 2:-2][free]

    units = np.eye(free.size)[free.ravel()].reshape(-1, *SHAPE)
    expected = picture.copy()
    expected[free] = np.linalg.solve(np.array([*map(biharmonic, units)]).T, -biharmonic(picture))
    return distance(run(f"--time-step 0.015625 {FINE}", picture, mask=free), expected, 0.01)


ORACLES: dict[str, Callable[[Runner], Outcome]] = {
    check.__name__.upper(): check
    for check in (life_dt, life_1, trace, d_median, d_aniso, poisson, interp)
}


def loads_or_is_rightly_refused(path: Path) -> bool:
    try:
        load_template(str(path))
    except InputError as error:
        message = str(error).replace(str(path), path.name)
        is_right = path.stem.upper() in MALFORMED or any(each in message for each in NAMED_CAUSES)
        print(f"{'refused' if is_right else 'WRONG':8}{message}")
        return is_right
    return True


def meets_oracle(path: Path) -> bool:
    run = Runner(path)
    try:
        error, allowed, measure = ORACLES[path.stem.upper()](run)
    except InputError as failure:
        print(f"{'WRONG':8}{path.name}: {failure}")
        return False
    verdict = "agrees" if error <= allowed else "WRONG"
    print(f"{verdict:8}{path.name}: {measure} {error:.3g}, at most {allowed:g}")
    print("".join(f"{'':10}{flags}\n" for flags in run.flags), end="")
    return error <= allowed


if __name__ == "__main__":
    if len(sys.argv) != 2 or not Path(sys.argv[1]).is_dir():
        sys.exit(f"usage: python {sys.argv[0]} FOLDER")
    warnings.simplefilter("ignore")
    paths = sorted(path for path in Path(sys.argv[1]).iterdir() if path.suffix.lower() == ".tem")
    loaded = [loads_or_is_rightly_refused(path) for path in paths]
    met = [meets_oracle(path) for path in paths if path.stem.upper() in ORACLES]
    print(f"{len(paths)} files; {sum(met)} of the {len(ORACLES)} oracles met")
    sys.exit(not paths or not all(loaded + met))
