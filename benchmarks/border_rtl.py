"""The border experiment in RTL, in full, against the results from R."""

import csv
import sys
import time

import numpy as np
from measure import REFERENCE, print_machine

from cnn_hdl import Array
from cnn_model import Network, load_template, read_board
from cnn_sim import verify

SIZE = (100, 100)


def reproduces(boundary: str) -> bool:
    with (REFERENCE / "border-populations.csv").open() as file:
        population = [int(row[f"{boundary}100"]) for row in csv.DictReader(file)]
    start = read_board(REFERENCE / "start-100.cells", size=SIZE)
    final = read_board(REFERENCE / f"final-100-{boundary}.cells", size=SIZE)
    design = Array(Network(load_template("life"), boundary=boundary), width=100, height=100)
    began = time.perf_counter()
    report = verify(design, start, generations=1000)
    curve = report.population == population
    board = report.board is not None and np.array_equal(report.board.alive, final.alive)
    print(
        f"{boundary}: curve {'equal' if curve else 'DIFFERS'}, "
        f"final board {'equal' if board else 'DIFFERS'}, "
        f"{report.cells_compared:,} cells compared in {time.perf_counter() - began:.0f} s"
    )
    return curve and board


if __name__ == "__main__":
    print_machine()
    results = [reproduces(boundary) for boundary in sys.argv[1:] or ("wrap", "dead")]
    sys.exit(not all(results))
