"""Does a torus stabilise faster and keep a higher density? Makes the plot of docs/study.md."""

import time

import numpy as np
from measure import ROOT, print_machine

from cnn_model import Network, Study, load_template, study
from cnn_model.studies import statistics
from cnn_model.studies.local_workers import local_workers
from cnn_model.studies.plot import plot_study
from cnn_model.studies.summary import Mean, summary_text

SIZE, BOARDS, GENERATIONS = (100, 100), 1000, 8000


def print_densities(result: Study) -> None:
    dead, wrap = (statistics.density(result, SIZE, each) for each in ("dead", "wrap"))
    difference = statistics.paired_difference(result, SIZE, "wrap")
    for generation in (100, 500, 1000, 2000, 3000, 4000, GENERATIONS):
        print(
            f"generation {generation}: dead {dead.mean[generation]:.5f}, "
            f"wrap {wrap.mean[generation]:.5f}, "
            f"difference {Mean.at(generation, difference).text('+')}"
        )
    print(f"the torus is first the sparser at generation {np.argmax(difference.mean < 0)}")


if __name__ == "__main__":
    print_machine()
    began = time.perf_counter()
    with local_workers() as executor:
        result = study(
            Network(load_template("life")),
            sizes=[SIZE],
            density=0.2,
            generations=GENERATIONS,
            seed=1,
            runs=BOARDS,
            rng="r",
            executor=executor,
        )
    print(f"{BOARDS} paired boards in {time.perf_counter() - began:.0f} s\n")
    print(summary_text(result), end="\n\n")
    print_densities(result)
    plot_study(result, ROOT / "docs" / "images" / "border-study.png")
