"""What many tests share: data files, plain neighbour counting, and a way to run the command."""

import csv
import subprocess
from itertools import product
from pathlib import Path

import numpy as np

from cnn_model import Network, load_template

ROOT = Path(__file__).parent.parent
DATA = ROOT / "tests" / "data"
GUN = ROOT / "examples" / "gosper-gun.rle"
BOUNDARIES = ["dead", "wrap", "zero-flux", 1, 0]


def life(**options):
    return Network(load_template("life"), **options)


def network_of(case, **options):
    return Network(
        case.template,
        signal_frac=case.signal_frac,
        weight_frac=case.weight_frac,
        rounding=case.rounding,
        **options,
    )


def count_neighbours(alive, generations=1, boundary="dead", birth=(3,), survival=(2, 3)):
    """Life by counting. Beyond a constant boundary, only +1 is alive."""
    height, width = alive.shape
    for _ in range(generations):
        if boundary in ("wrap", "zero-flux"):
            padded = np.pad(alive, 1, "wrap" if boundary == "wrap" else "edge")
        else:
            padded = np.pad(alive, 1, constant_values=boundary == 1)
        around = [padded[r : r + height, c : c + width] for r in range(3) for c in range(3)]
        count = np.sum(around, axis=0) - alive
        alive = np.where(alive, np.isin(count, survival), np.isin(count, birth))
    return alive


def all_neighbourhoods():
    """A board of 16 by 32 tiles, in which each 3x3 neighbourhood is one tile."""
    tiles = (np.arange(512)[:, None] >> np.arange(9) & 1).astype(bool).reshape(16, 32, 3, 3)
    return tiles.transpose(0, 2, 1, 3).reshape(48, 96)


def neighbourhood_strip():
    """All 512 again, overlapping in three rows, which simulate much sooner than the tiles."""
    columns, unseen = [0, 0], set(product(range(8), repeat=3))
    while unseen:  # taking the largest that is new gives a de Bruijn sequence
        window = max(each for each in unseen if list(each[:2]) == columns[-2:])
        unseen.remove(window)
        columns.append(window[2])
    return (np.array(columns) >> np.arange(3)[:, None] & 1).astype(bool)


def random_cells(width, height, seed=0, density=0.4):
    return np.random.default_rng(seed).random((height, width)) < density


def read_cells(path):
    return np.array([[c == "O" for c in line] for line in Path(path).read_text().split()])


def border_populations(column):
    with (DATA / "reference" / "border-populations.csv").open() as file:
        return [int(row[column]) for row in csv.DictReader(file)]


def edit(path, old, new):
    """Plant a fault, and make sure that it took."""
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new, 1))


def break_life(folder):
    """In two-step Life, some counts fall in the wrong band."""
    if (in_rows := Path(folder, "life_band_row.v")).exists():
        edit(in_rows, "out_bit0 = ", "out_bit0 = bits_bit3 & ")
    else:
        edit(Path(folder, "life_band.v"), "out = 1", "out = 0")


def run_tool(*command, **options):
    """Fail with the tool's own words unless it succeeds."""
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout
