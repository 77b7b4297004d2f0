"""Programs on an ECP5 at full size. Name parts to run only those.

It needs the extra `fpga` and Verilator, and takes about a quarter of an hour.
"""

import sys

import numpy as np
from PIL import Image, ImageDraw

from cnn_hdl import Design, Frame, Stream, Synthesis, synthesise
from cnn_model import Network, load_program, load_template
from cnn_sim import verify

DEVICE = "ecp5-25k"
CAMERA = {"width": 1920, "height": 1080, "pixels": "grey8"}


def built(design: Design, *, route: bool = True, grade: int = 6) -> Synthesis:
    result = synthesise(design, DEVICE, route=route, speed_grade=grade)
    assert result.fits, result.reason
    print(
        f"{design.top}: {result.area}" + (f", {result.fmax_mhz} MHz" if route else ""), flush=True
    )
    return result


def lut4(result: Synthesis) -> int:
    assert result.area is not None
    return result.area.lut4


def outline() -> None:
    program = load_program("outline")
    for grade in (6, 8):
        whole = built(Stream(program, **CAMERA), grade=grade)
        rate = (whole.cell_generations_per_second or 0) / 1e6
        print(f"{rate:.1f} Mpixel/s at speed grade {grade}, with the blanking")
    cores = [
        Stream(Network(load_template("diffuse")), stages=2, **CAMERA),
        Stream(Network(load_template("gradient"), bias=program.parameters["level"]), **CAMERA),
        Stream(Network(load_template("despeckle")), **CAMERA),
    ]
    apart = sum(lut4(built(core, route=False)) for core in cores)
    print(f"{lut4(whole) / apart:.1%} of the {apart:,} LUT4 of three separate cores")


def text_picture(side: int = 512) -> np.ndarray:
    """Lines of bold letters, with strokes about 10 pixels wide."""
    image = Image.new("L", (side, side))
    words = "Sphinx of\nblack quartz,\njudge my\nvow. 2468\nQUICK FOX"
    ImageDraw.Draw(image).text((12, 0), words, 255, font_size=80, spacing=16, stroke_width=2)
    return np.asarray(image) > 127


def skeleton() -> None:
    design, picture = (
        Frame(load_program("skeleton"), width=512, height=512, lanes=64),
        text_picture(),
    )
    report = verify(design, picture, simulator="verilator")
    print(f"{picture.sum():,} black pixels thin to {report.population[-1]:,}")
    print(f"The run takes {report.clocks:,} clocks")
    mhz = built(design).fmax_mhz or 0
    print(f"{(report.clocks or 0) / mhz / 1e3:.2f} ms")


if __name__ == "__main__":
    for part in (outline, skeleton):
        if part.__name__ in sys.argv or not sys.argv[1:]:
            part()
