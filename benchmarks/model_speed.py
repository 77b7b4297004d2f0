"""The golden model beside its peers. It needs bgolly, and the `benchmarks` extra.

Name parts to run only those. `--beside REVISION` chooses the commit to compare Life with.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import cv2
import halide_peer
import numpy as np
from measure import ROOT, best_times, check_out, cpu_seconds, print_machine, seconds
from pictures import blots, text, thin_line
from scipy import ndimage

from cnn_model import Board, Network, load_template, random_board, write_board

FIRST_RELEASE = "1c56b39"
LIFE = Network(load_template("life"), boundary="wrap")
DTCNN = [sys.executable, "-m", "dtcnn"]
GREY = np.random.default_rng(1).integers(0, 256, (1080, 1920), np.uint8)

# For each side that it is sent, it gives the CPU seconds of a run, and the sum of its populations.
LIFE_TIMER = """
import sys, time
from cnn_model import Network, load_template, random_board
life = Network(load_template("life"), boundary="wrap")
for line in sys.stdin:
    board = random_board((int(line), int(line)), 0.2, seed=1)
    start = time.process_time()
    run = life.run(board, generations=1000, threads=1)
    print(time.process_time() - start, sum(run.population), flush=True)
"""


def four_rolls(cells: np.ndarray, generations: int) -> list[int]:
    population = [np.count_nonzero(cells)]
    for _ in range(generations):
        rows = cells + np.roll(cells, 1, 0) + np.roll(cells, -1, 0)
        nine = rows + np.roll(rows, 1, 1) + np.roll(rows, -1, 1)
        cells = ((nine == 3) | ((nine == 4) & cells.view(bool))).view(np.uint8)
        population.append(np.count_nonzero(cells))
    return population


def compare(
    title: str, work: int, jobs: dict, rounds: int = 7, timer: Callable = cpu_seconds
) -> None:
    """Print each job's rate, and how many times faster the first is than the second."""
    times = best_times(jobs, rounds, timer)
    rates = ", ".join(f"{name} {work / t:.2g} cells/s ({t:.3f} s)" for name, t in times.items())
    first, second = times.values()
    print(f"{title}: {rates}: {second / first:.2f} times", flush=True)


def life_against_numpy() -> None:
    board = random_board((1000, 1000), 0.2, seed=1)
    ours = partial(LIFE.run, board, generations=1000, threads=1)
    theirs = partial(four_rolls, board.alive.view(np.uint8), 1000)
    assert ours().population == theirs()
    compare("Life, 1000x1000", 10**9, {"dtcnn": ours, "NumPy": theirs})


def life_against_a_revision(revision: str) -> None:
    """Each is in a process of its own, and they take turns."""
    with ExitStack() as stack:
        folder = check_out(revision, stack.enter_context(tempfile.TemporaryDirectory()))
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        start = partial(subprocess.Popen, [sys.executable, "-c", LIFE_TIMER], **pipes)
        timers = {"dtcnn": start(cwd=ROOT), revision: start(cwd=folder)}
        for timer in timers.values():
            stack.enter_context(timer)

        def ask(timer: subprocess.Popen, side: int) -> list[str]:
            print(side, file=timer.stdin, flush=True)
            return timer.stdout.readline().split()

        for side in (1024, 1000):
            jobs = {name: partial(ask, timer, side) for name, timer in timers.items()}
            assert len({job()[1] for job in jobs.values()}) == 1
            compare(f"Life, {side}x{side}", side**2 * 1000, jobs, 50, lambda job: float(job()[0]))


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
    weights = np.array([[0.1, 0.15, 0.1], [0.15, 0, 0.15], [0.1, 0.15, 0.1]], np.float32)
    start = (1 - GREY / 127.5).astype(np.float32)
    cv2.setNumThreads(1)

    def theirs() -> np.ndarray:
        old, new = start.copy(), np.empty_like(start)
        for _ in range(steps):
            cv2.filter2D(old, -1, weights, dst=new, borderType=cv2.BORDER_REPLICATE)
            old, new = np.clip(new, -1, 1, out=new), old
        return old

    ours = partial(Network(load_template("diffuse")).run, GREY, steps=steps, threads=1)
    assert np.abs(ours().values - theirs()).mean() < 0.02
    compare(
        f"diffuse, 1920x1080, {steps} steps",
        GREY.size * steps,
        {"dtcnn": ours, "OpenCV": theirs},
    )


def filters_against_halide(steps: int = 200) -> None:
    """Halide starts from codes, and does not count the population."""
    peers = {"AVX2": (halide_peer.AVX2, False), "AVX2, by hand": (halide_peer.AVX2, True)}
    if "avx512bw" in Path("/proc/cpuinfo").read_text():
        peers["AVX-512, by hand"] = halide_peer.AVX512, True
    for name in ("diffuse", ROOT / "benchmarks" / "weights" / "dense-3x3.toml"):
        network = Network(load_template(name))
        ours = partial(network.run, GREY, steps=steps, threads=1)
        codes = network.run(GREY, steps=0).levels
        weights = np.rint(network.template.matrix("A").astype(float) * 256).astype(int)
        for label, (target, by_hand) in peers.items():
            runs = halide_peer.schedules(weights, target, by_hand=by_hand)
            trials = {run: partial(run, codes, 20) for run in runs}
            times = best_times(trials, 5, cpu_seconds)
            theirs = partial(min(times, key=times.get), codes, steps)
            assert np.array_equal(ours().levels, theirs())
            jobs = {"dtcnn": ours, f"Halide for {label}": theirs}
            compare(f"{Path(name).stem}, 1920x1080, {steps} steps", GREY.size * steps, jobs, 11)


def waves_against_scipy() -> None:
    """Both sides go from booleans to booleans."""
    fill_holes, recall = (Network(load_template(name)) for name in ("fill-holes", "recall"))
    for title, cells in {"text": text(48), "blots": blots(), "a thin line": thin_line()}.items():
        marks = ndimage.binary_erosion(cells, iterations=2)
        for name, run, theirs in (
            ("fill-holes", fill_holes.run, partial(ndimage.binary_fill_holes, cells)),
            (
                "recall",
                partial(recall.run, initial=marks),
                partial(ndimage.binary_propagation, marks, np.ones((3, 3)), cells),
            ),
        ):
            ours = partial(run, cells, threads=1)
            first = cpu_seconds(ours)
            result = ours()
            assert result.settled and np.array_equal(result.alive, theirs())
            jobs = {"dtcnn": lambda ours=ours: ours().alive, "SciPy": theirs}
            compare(
                f"{name} on {title}, {result.steps} steps, {first:.3f} s at first", cells.size, jobs
            )


def two_threads() -> None:
    run = partial(LIFE.run, random_board((8192, 8192), 0.2), generations=2000)
    jobs = {"two threads": partial(run, threads=2), "one": partial(run, threads=1)}
    compare("Life, 8192x8192", 8192**2 * 2000, jobs, rounds=3, timer=seconds)


def ten_times_the_cells() -> None:
    boards = {f"{side}x{side}": random_board((side, side), 0.2) for side in (1000, 3163)}
    jobs = {name: partial(LIFE.run, b, generations=1000, threads=1) for name, b in boards.items()}
    times = best_times(jobs, 7, cpu_seconds)
    small, large = (t / boards[name].levels.size for name, t in times.items())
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
    life_against_a_revision,
    process_against_bgolly,
    diffuse_against_opencv,
    filters_against_halide,
    waves_against_scipy,
    two_threads,
    ten_times_the_cells,
    peak_memory,
)

if __name__ == "__main__":
    parts = {part.__name__: part for part in PARTS}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(parts))
    parser.add_argument("--beside", default=FIRST_RELEASE, metavar="REVISION")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(parts):
        parser.error(f"no part is called {unknown.pop()}")
    parts["life_against_a_revision"] = partial(life_against_a_revision, arguments.beside)
    print_machine()
    for name in arguments.parts or parts:
        parts[name]()
