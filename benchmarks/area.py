"""The manual's table of area and speed, as Markdown. Name some rows, or none for all of them."""

import statistics
import sys
from functools import cached_property
from pathlib import Path

import numpy as np

from cnn_hdl import Array
from cnn_hdl.synthesis import Area, Synthesis, synthesise
from cnn_model import Network, load_template, random_board
from cnn_model.language.rule import Rule
from cnn_sim import verify

DEVICE = "ice40-hx8k"
RANDOM_RULES, RANDOM_SIDE = 20, 8
COLUMNS = ["Design", "Size", "LUT4", "LUT4 a cell", "Logic cells a cell", "MHz", "G cell-gen/s"]


class PlainLife(Array):
    """The baseline's Verilog, which has the ports of fused Life."""

    def __init__(self, width: int, height: int) -> None:
        super().__init__(on_torus("life"), width=width, height=height, fuse=True)

    def resized(self, width: int, height: int) -> "PlainLife":
        return PlainLife(width, height)

    @property
    def top(self) -> str:
        return "plain_life"

    @cached_property
    def verilog(self) -> dict[str, str]:
        source = Path(__file__).with_name("plain_life.v")
        text = source.read_text().replace("WIDTH = 16", f"WIDTH = {self.width}")
        return {source.name: text.replace("HEIGHT = 16", f"HEIGHT = {self.height}")}


def on_torus(template: str) -> Network:
    return Network(load_template(template), boundary="wrap")


def array(template: str, side: int, *, fuse: bool = True) -> Array:
    return Array(on_torus(template), width=side, height=side, fuse=fuse)


def checked(design: Array, *, route: bool) -> tuple[Area, Synthesis]:
    """A broken design synthesises smallest, so each netlist has to match the model."""
    result = synthesise(design, DEVICE, route=route)
    if result.area is None or not result.fits:
        sys.exit(f"{design.top} does not fit: {result.reason}")
    board = random_board((design.width, design.height), 0.4, seed=1)
    verify(design, board, generations=8, netlist=True)
    return result.area, result


def routed_row(label: str, design: Array) -> tuple[list[str], Synthesis]:
    area, result = checked(design, route=True)
    cells = design.width * design.height
    return [
        label,
        f"{design.width}x{design.height}",
        f"{area.lut4:,}",
        f"{area.lut4 / cells:.2f}",
        f"{area.logic_cells / cells:.2f}",
        f"{result.fmax_mhz:.0f}",
        f"{result.cell_generations_per_second / 1e9:.1f}",
    ], result


def random_row() -> tuple[list[str], Synthesis]:
    def spread(counts: list[int]) -> str:
        each = [count / RANDOM_SIDE**2 for count in counts]
        return f"{min(each):.2f} to {max(each):.2f}, median {statistics.median(each):.2f}"

    draws = np.random.default_rng(0).random((RANDOM_RULES, 2, 9)) < 0.5
    rules = [Rule(*(frozenset(np.flatnonzero(half).tolist()) for half in draw)) for draw in draws]
    runs = [checked(array(str(rule), RANDOM_SIDE), route=False) for rule in rules]
    lut4 = spread([area.lut4 for area, _ in runs])
    logic_cells = spread([area.logic_cells for area, _ in runs])
    label, size = f"{RANDOM_RULES} random rules, fused", f"{RANDOM_SIDE}x{RANDOM_SIDE}"
    return [label, size, "", lut4, logic_cells, "", ""], runs[0][1]


ROWS = {
    "baseline": lambda: routed_row("Life, plain Verilog with `+`", PlainLife(16, 16)),
    "life": lambda: routed_row("Life, fused", array("life", 32)),
    "B36/S23": lambda: routed_row("B36/S23, fused", array("B36/S23", 16)),
    "B3678/S34678": lambda: routed_row("B3678/S34678, fused", array("B3678/S34678", 16)),
    "B2/S": lambda: routed_row("B2/S, fused", array("B2/S", 16)),
    "random": random_row,
    "two-step": lambda: routed_row("Life, two steps", array("life", 16, fuse=False)),
}


def print_row(cells: list[str]) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def main(names: list[str]) -> None:
    if not set(names) <= set(ROWS):
        sys.exit(f"usage: area.py [ROW ...], where the rows are {', '.join(ROWS)}")
    print_row(COLUMNS)
    print_row(["---"] * len(COLUMNS))
    for name in names or ROWS:
        cells, result = ROWS[name]()
        print_row(cells)
    tools = " and ".join(f"{tool} {version}" for tool, version in result.tools.items())
    print(f"\nEach is a torus on {DEVICE}, by {tools}, with seed {result.seed}.")


if __name__ == "__main__":
    main(sys.argv[1:])
