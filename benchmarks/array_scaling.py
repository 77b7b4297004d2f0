"""How the time to generate an array, and to simulate a cell, grows with the array."""

import statistics
import tempfile
import time
from functools import partial

from measure import best_times, print_machine

from cnn_hdl import Array
from cnn_model import Network, load_template, random_board
from cnn_sim import verify

LIFE = Network(load_template("life"), boundary="wrap")
STEPS = 200


def generate(side: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        Array(LIFE, width=side, height=side).write(folder)


def cell_step_seconds(side: int) -> tuple[float, float]:
    """The cost of a compared cell-step: in the run itself, and with all overheads shared out."""
    reached: dict[int, float] = {}

    def note(done: int, _: int | None) -> None:
        reached.setdefault(done, time.perf_counter())

    board, start = random_board((side, side), 0.2, seed=1), time.perf_counter()
    verify(Array(LIFE, width=side, height=side), board, steps=STEPS, progress=note)
    whole = time.perf_counter() - start
    first, *_, last = (step for step in reached if 0 < step < STEPS)
    return (reached[last] - reached[first]) / (last - first) / side**2, whole / STEPS / side**2


def main() -> None:
    print_machine()
    times = best_times({str(side): partial(generate, side) for side in (8, 256)}, rounds=7)
    small, large = times.values()
    print(f"generate: {small:.3f} s at 8x8, {large:.3f} s at 256x256, ratio {large / small:.2f}")
    rounds = [[cell_step_seconds(side) for side in (32, 100)] for _ in range(3)]
    for part, label in enumerate(("stepping and comparing", "all of verify")):
        small, large = (statistics.median(each[size][part] for each in rounds) for size in (0, 1))
        print(
            f"{label}: {1 / small:,.0f} cell-steps/s at 32x32, {1 / large:,.0f} at 100x100, "
            f"cost ratio {large / small:.2f}"
        )


if __name__ == "__main__":
    main()
