"""How well and how fast `learn` does, always judged on pictures that it did not learn from.

    python benchmarks/learning.py [binary] [grey] [feedback] [large] [--seeds N] [--timeout S]

Targets come from scipy.ndimage or plain counting. Times are CPU seconds on one thread.
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # idle threads spin, and would count as CPU time

import argparse
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pictures
from matplotlib.cbook import get_sample_data
from measure import print_machine
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage

from cnn_model import Learned, Network, learn, load_template, write_board

Array = NDArray[Any]
RING = np.array([[1, 1, 1], [1, 0, 1], [1, 1, 1]])
# Each 3x3 neighbourhood in a row. Their centres are at [1, 1::3].
EVERY = np.hstack((np.arange(512)[:, None] >> np.arange(9) & 1).reshape(-1, 3, 3)).astype(bool)


def timed(pairs: list[tuple[Array, Array]], **options: Any) -> tuple[Learned, float]:
    start = time.process_time()
    return learn(pairs, **options), time.process_time() - start


def neighbours(cells: Array) -> Array:
    return ndimage.correlate(cells.astype(int), RING, mode="constant")


def random_rule(rng: np.random.Generator) -> Callable[[Array], Array]:
    weights, z = rng.integers(-16, 16, (3, 3)), rng.integers(-16, 16)
    return lambda cells: ndimage.correlate(2 * cells - 1, weights, mode="constant", cval=-1) >= -z


def binary() -> None:
    rng = np.random.default_rng(0)
    rules = [
        lambda cells: cells & (neighbours(cells) < 8),  # edge
        lambda cells: cells & (neighbours(cells) <= 3),  # corner
        ndimage.binary_erosion,
        *(random_rule(rng) for _ in range(20)),
    ]
    learn([(EVERY, EVERY)])  # start-up
    for side, wrong_share in ((96, 0), (96, 0.05), (64, 0.05)):
        misses, times = [], []
        for rule in rules:
            cells = rng.random((side, side)) < 0.5
            target = rule(cells) ^ (rng.random(cells.shape) < wrong_share)
            learned, seconds = timed([(cells, target)], bits=5)
            differs = Network(learned.template).run(EVERY).alive != rule(EVERY)
            misses.append(int(differs[1, 1::3].sum()))
            times.append(seconds)
        print(
            f"{side}x{side}, {wrong_share:.0%} of labels wrong: {misses.count(0)} of {len(rules)} "
            f"right on all 512, at worst {max(misses)} wrong; median {np.median(times):.2f} s, "
            f"slowest {max(times):.2f} s"
        )
    cells = rng.random((96, 96)) < 0.5
    life = (neighbours(cells) == 3) | cells & (neighbours(cells) == 2)
    learned, seconds = timed([(cells, life)])
    print(f"Life: possible = {learned.possible}, {seconds:.2f} s")


def photograph() -> Image.Image:
    return Image.open(get_sample_data("grace_hopper.jpg", asfileobj=False)).convert("L")


def gaussian(values: Array, sigma: float = 1) -> Array:
    return ndimage.gaussian_filter(values, sigma, mode="constant", cval=-1, radius=2).clip(-1, 1)


def grey() -> None:
    """Beside least squares, rounded at the finest scale that holds it.

    The tuned peer is rounded and clipped at whichever scale suits it best, with z fitted after.
    """
    top, bottom = np.split(1 - np.asarray(photograph()) / 127.5, 2)
    windows = sliding_window_view(np.pad(top, 2, constant_values=-1), (5, 5)).reshape(-1, 25)
    for sigma, bits in ((1, 4), (1, 5), (1, 6), (0.8, 5), (1.2, 5), (1.5, 5)):
        wanted = gaussian(top, sigma)
        learned, seconds = timed([(top, wanted)], radius=2, bits=bits)
        real = np.linalg.lstsq(np.c_[windows, np.ones(top.size)], wanted.ravel())[0]

        def rms(template: Any, values: Array = bottom, sigma: float = sigma) -> float:
            got = Network(template).run(values).values
            return float(np.sqrt(np.mean((got - gaussian(values, sigma)) ** 2)))

        top_code, tuned = 2 ** (bits - 1) - 1, []
        for shift in range(bits - 1, bits + 4):
            codes = np.rint(real[:-1] * 2**shift)
            weights = codes.clip(-top_code - 1, top_code) / 2**shift
            rounded = replace(learned.template, B=weights.reshape(5, 5), z=real[-1], weight_frac=12)
            if codes.max() <= top_code:
                plain = rounded
            tuned.append(replace(rounded, z=np.mean(wanted.ravel() - windows @ weights)))
        ours, peers = rms(learned.template), (plain, min(tuned, key=lambda each: rms(each, top)))
        print(
            f"Gaussian of sigma {sigma}, {bits} bits: RMS {ours:.4f} in {seconds:.1f} s; rounded, "
            "and tuned: " + ", ".join(f"{rms(p):.4f} (ratio {ours / rms(p):.2f})" for p in peers)
        )


def spreading(name: str, side: int, rng: np.random.Generator) -> tuple[Array, Array, Array | None]:
    """An input, its target, and the initial picture if there is one."""
    density = {"fill-holes": 0.5, "shadow": 0.06, "recall": 0.35}[name]
    cells = rng.random((side, side)) < density
    if name == "fill-holes":
        return cells, ndimage.binary_fill_holes(cells), None
    if name == "shadow":
        return cells, np.logical_or.accumulate(cells[:, ::-1], axis=1)[:, ::-1], None
    marks = cells & (rng.random(cells.shape) < 0.06)
    return cells, ndimage.binary_propagation(marks, np.ones((3, 3)), cells), marks


def feedback(seeds: int, timeout: float) -> None:
    for name in ("fill-holes", "shadow", "recall"):
        fitted, general, times = 0, 0, []
        for seed in range(seeds):
            rng = np.random.default_rng(seed)
            examples = [spreading(name, 14, rng) for _ in range(4)]
            marks = [each[2] for each in examples] if name == "recall" else None
            pairs = [each[:2] for each in examples]
            learned, seconds = timed(
                pairs, feedback=True, initial=marks, seed=seed, timeout=timeout
            )
            network = Network(learned.template)
            fitted += learned.exact
            general += learned.exact and all(
                np.array_equal(network.run(cells, initial=second).alive, target)
                for cells, target, second in (spreading(name, 32, rng) for _ in range(10))
            )
            times.append(seconds)
        print(
            f"{name}: {fitted} of {seeds} seeds fit, {general} exact on ten new 32x32 pictures; "
            f"median {np.median(times):.1f} s, slowest {max(times):.1f} s"
        )


def large() -> None:
    """The whole command on PNG files. The new picture is the input upside down."""
    rng = np.random.default_rng(0)
    size = pictures.WIDTH, pictures.HEIGHT
    cells = rng.random(size[::-1]) < 0.5
    values = 1 - np.asarray(photograph().resize(size)) / 127.5
    values = np.rint((values + rng.normal(0, 0.05, values.shape)).clip(-1, 1) * 128) / 128

    def majority(cells: Array) -> Array:
        return ndimage.correlate(cells.astype(int), np.ones((5, 5), int), mode="constant") > 12

    jobs = {
        "edge": (cells, lambda cells: cells & (neighbours(cells) < 8), 0, []),
        "5x5 majority, 5% of labels wrong": (cells, majority, 0.05, ["--radius", "2"]),
        "5x5 Gaussian": (values, gaussian, 0, ["--radius", "2"]),
        "5x5 Gaussian above 0, at radius 1": (values, lambda values: gaussian(values) > 0, 0, []),
        "hole filling": (pictures.text(48), ndimage.binary_fill_holes, 0, ["--feedback"]),
    }
    for name, (given, rule, wrong_share, flags) in jobs.items():
        target = rule(given)
        if wrong_share:
            target ^= rng.random(target.shape) < wrong_share
        with tempfile.TemporaryDirectory() as folder:
            files = [Path(folder, each) for each in ("in.png", "target.png", "learned.toml")]
            write_board(files[0], given)
            write_board(files[1], target)
            command = [sys.executable, "-m", "dtcnn", "learn", *files[:2], "-o", files[2], *flags]
            start = time.perf_counter()
            child = subprocess.Popen([*command, "--json"], stdout=subprocess.PIPE)
            report, usage = json.load(child.stdout), os.wait4(child.pid, 0)[2]
            elapsed = time.perf_counter() - start
            got = Network(load_template(files[2])).run(given[::-1])
        wanted = rule(given[::-1])
        if wanted.dtype == bool:
            error = f"{np.count_nonzero(got.alive != wanted):,} cells wrong"
        else:
            error = f"RMS {np.sqrt(np.mean((got.values - wanted) ** 2)):.4f}"
        print(
            f"1920x1080, {name}: {usage.ru_utime + usage.ru_stime:.1f} s ({elapsed:.1f} s by the "
            f"clock), {usage.ru_maxrss / 1024:.0f} MB, {error}, timed out: {report['timed_out']}"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["binary", "grey", "feedback", "large"])
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--timeout", type=float, default=10)
    arguments = parser.parse_args()
    parts = {"binary": binary, "grey": grey, "large": large}
    parts["feedback"] = lambda: feedback(arguments.seeds, arguments.timeout)
    print_machine()
    for part in arguments.parts:
        parts[part]()
