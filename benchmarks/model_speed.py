"""The golden model beside its peers. It needs bgolly, and `pip install opencv-python-headless`."""

import os
import re
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from measure import best_times, print_machine

from cnn_model import Board, Network, load_template, random_board, write_board

LIFE = Network(load_template("life"), boundary="wrap")
DTCNN = [sys.executable, "-m", "dtcnn"]


def four_rolls(cells: np.ndarray, generations: int) -> list[int]:
    population = [np.count_nonzero(cells)]
    for _ in range(generations):
        rows = cells + np.roll(cells, 1, 0) + np.roll(cells, -1, 0)
        nine = rows + np.roll(rows, 1, 1) + np.roll(rows, -1, 1)
        cells = ((nine == 3) | ((nine == 4) & cells.view(bool))).view(np.uint8)
        population.append(np.count_nonzero(cells))
    return population


def compare(title: str, work: int, jobs: dict, rounds: int = 7) -> None:
    """Print each job's rate, and how many times faster the first is than the second."""
    times = best_times(jobs, rounds)
    rates = ", ".join(f"{name} {work / t:.2g} cells/s ({t:.3f} s)" for name, t in times.items())
    first, second = times.values()
    print(f"{title}: {rates}: {second / first:.2f} times", flush=True)


def life_against_numpy() -> None:
    board = random_board((1000, 1000), 0.2, seed=1)
    ours = partial(LIFE.run, board, generations=1000, threads=1)
    theirs = partial(four_rolls, board.alive.view(np.uint8), 1000)
    assert ours().population == theirs()
    compare("Life, 1000x1000", 10**9, {"dtcnn": ours, "NumPy": theirs})


def process_against_bgolly() -> None:
    board = random_board((1000, 1000), 0.2, seed=1)
    with tempfile.TemporaryDirectory() as folder:
        soup = Path(folder, "soup.rle")
        write_board(soup, Board(board.levels, rule="B3/S23", boundary="wrap"))
        cached = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}  # as after an ordinary install
        run = partial(subprocess.check_output, text=True, env=cached)
        ours = partial(run, [*DTCNN, "run", "life", soup, "--generations=1000", "--threads=1"])
        golly = ["bgolly", "-a", "QuickLife", "-m", "1000"]
        counts = (re.findall(r"[\d,]+", out)[-1] for out in (ours(), run([*golly, soup])))
        assert len(set(counts)) == 1
        theirs = partial(run, [*golly, "-q", "-q", soup])
        compare("The whole process", 10**9, {"dtcnn": ours, "bgolly": theirs})


def diffuse_against_opencv(steps: int = 200) -> None:
    picture = np.random.default_rng(1).integers(0, 256, (1080, 1920), np.uint8)
    weights = np.array([[0.1, 0.15, 0.1], [0.15, 0, 0.15], [0.1, 0.15, 0.1]], np.float32)
    start = (1 - picture / 127.5).astype(np.float32)
    cv2.setNumThreads(1)

    def theirs() -> np.ndarray:
        old, new = start.copy(), np.empty_like(start)
        for _ in range(steps):
            cv2.filter2D(old, -1, weights, dst=new, borderType=cv2.BORDER_REPLICATE)
            old, new = np.clip(new, -1, 1, out=new), old
        return old

    ours = partial(Network(load_template("diffuse")).run, picture, steps=steps, threads=1)
    assert np.abs(ours().values - theirs()).mean() < 0.02
    compare(
        f"diffuse, 1920x1080, {steps} steps",
        picture.size * steps,
        {"dtcnn": ours, "OpenCV": theirs},
    )


def two_threads() -> None:
    run = partial(LIFE.run, random_board((8192, 8192), 0.2), generations=4000)
    jobs = {"two threads": partial(run, threads=2), "one": partial(run, threads=1)}
    compare("Life, 8192x8192", 8192**2 * 4000, jobs, rounds=3)


def ten_times_the_cells() -> None:
    boards = {f"{side}x{side}": random_board((side, side), 0.2) for side in (1000, 3163)}
    jobs = {name: partial(LIFE.run, b, generations=1000, threads=1) for name, b in boards.items()}
    small, large = (t / boards[name].levels.size for name, t in best_times(jobs, 7).items())
    print(f"A cell costs {large / small:.2f} times as much at 3163x3163 as at 1000x1000")


def peak_memory() -> None:
    command = [*DTCNN, "run", "life", "--random=0.2", "--size=10000x10000", "--json"]
    for generations in (100, 1000):
        print(f"Life, 10000x10000, {generations} generations: {peak(command, generations)} MB")


def peak(command: list[str], generations: int) -> int:
    # A process of its own starts the run, since a child inherits its parent's high-water mark.
    starter = (
        "import resource, subprocess, sys; subprocess.check_output(sys.argv[1:]);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    arguments = [sys.executable, "-c", starter, *command, f"--generations={generations}"]
    return int(subprocess.check_output(arguments)) * 1024 // 10**6


PARTS = (
    life_against_numpy,
    process_against_bgolly,
    diffuse_against_opencv,
    two_threads,
    ten_times_the_cells,
    peak_memory,
)

if __name__ == "__main__":
    print_machine()
    for part in PARTS:
        if part.__name__ in sys.argv or not sys.argv[1:]:
            part()
