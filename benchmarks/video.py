"""The stream and the frame engine at full size. Name parts to run only those.

It needs the extra `fpga` and Verilator. All of it takes about an hour.
"""

import csv
import hashlib
import sys
import time
from functools import partial

import numpy as np
from measure import REFERENCE

from cnn_hdl import Design, Frame, Stream, Synthesis, synthesise
from cnn_model import Network, load_template, random_board
from cnn_sim import verify

SPEED_GRADE = 8
# SHA-256 of R's boards after 1000 generations, at a byte for each cell.
FINAL = {
    "wrap": "a76e9a89ab6a872ab1c6861e1558a8745b48874de6d7f374e7c8e0537ed0022c",
    "dead": "77a218a85d8c38ea0b43e4a6876f6777e270a102896e2fbe13ee52dd76676976",
}


def blur(stages: int, width: int = 1920, height: int = 1080, lanes: int = 1) -> Stream:
    network = Network(load_template("diffuse"))
    return Stream(network, width=width, height=height, stages=stages, lanes=lanes, pixels="grey8")


def life(side: int, stages: int, boundary: str = "wrap", pixels: str = "code") -> Frame:
    network = Network(load_template("life"), boundary=boundary)
    size = {"width": side, "height": side}
    return Frame(network, **size, stages=stages, lanes=side, fuse=True, pixels=pixels)


def built(design: Design, device: str, fps: float | None = None) -> Synthesis:
    grade = SPEED_GRADE if device.startswith("ecp5") else None
    result = synthesise(design, device, speed_grade=grade, fps=fps)
    assert result.fits, result.reason
    print(f"{design.top} on {device}, grade {grade}: {result.area}, {result.fmax_mhz:.1f} MHz")
    return result


def stream_picture() -> None:
    picture = np.random.default_rng(1).integers(0, 256, (1080, 1920), np.uint8)
    print(f"{verify(blur(8), picture, simulator='verilator').cells_compared:,} cells match")


def stream_speed() -> None:
    rate = built(blur(8), "ecp5-25k").cell_generations_per_second or 0
    print(f"{rate / 8 / 1e6:.1f} Mpixel/s, with the pause between frames")


def stream_4k() -> None:
    result = built(blur(8, 3840, 2160, lanes=4), "ecp5-45k", fps=60)
    print(f"{result.frames_per_second:.1f} frames a second; 60 need {result.required_mhz} MHz")
    assert result.ok


def stream_area() -> None:
    for stages in (1, 2):
        built(blur(stages), "ice40-hx8k")


def frame_experiment(boundary: str) -> None:
    with (REFERENCE / "border-populations.csv").open() as file:
        population = [int(row[f"{boundary}1000"]) for row in csv.DictReader(file)]
    board = random_board((1000, 1000), 0.2, seed=1, rng="r")
    report = verify(life(1000, 3, boundary), board, generations=1000, simulator="verilator")
    assert report.population == population
    assert report.board is not None
    assert hashlib.sha256(report.board.alive.tobytes()).hexdigest() == FINAL[boundary]
    print(f"the curve and the final hash are R's; the run took {report.clocks:,} clocks")


def frame_speed(side: int, stages: int, device: str, pixels: str = "code") -> None:
    design, generations = life(side, stages, pixels=pixels), 3 * stages
    mhz = built(design, device).fmax_mhz or 0
    board = random_board((side, side), 0.2)
    clocks = verify(design, board, generations=generations, simulator="verilator").clocks or 0
    rate = side**2 * generations / clocks
    print(
        f"{rate:.0f} cell-generations a clock in simulation, so {rate * mhz / 1e3:.0f} G a second"
    )


PARTS = {
    "stream-picture": stream_picture,
    "stream-speed": stream_speed,
    "stream-4k": stream_4k,
    "stream-area": stream_area,
    "frame-wrap": partial(frame_experiment, "wrap"),
    "frame-dead": partial(frame_experiment, "dead"),
    "frame-speed": partial(frame_speed, 1000, 3, "ecp5-45k"),
    "frame-small": partial(frame_speed, 256, 14, "ecp5-25k", "bit"),
}

if __name__ == "__main__":
    for name in sys.argv[1:] or PARTS:
        began = time.perf_counter()
        PARTS[name]()
        print(f"  ({name}, {time.perf_counter() - began:.0f} s)", flush=True)
