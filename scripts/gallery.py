"""Make docs/gallery.md and its images, by running all that the library has on drawn pictures.

Usage: .venv/bin/python scripts/gallery.py
"""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw
from scipy import ndimage

from cnn_model import Network, load_program, load_template, read_board

ROOT = Path(__file__).resolve().parent.parent
IMAGES = ROOT / "docs/images/gallery"
WIDTH, HEIGHT = 48, 36  # of a binary picture, in cells
PANEL_WIDTH = 192  # in pixels
FRAME, GAP = 1, 8

Picture = NDArray[Any]

INTRODUCTION = """\
# The template library

<!-- Made by scripts/gallery.py. Edit that, not this. -->

Give any of these names as `TEMPLATE`:

```
dtcnn run fill-holes drawing.png -o filled.png
dtcnn run recall drawing.png --initial marks.png -o marked.png
dtcnn run masked-wave seeds.png --mask maze.png -o reached.png
dtcnn run poisson guess.npy --bias-map sources.npy -o solution.npy
```

Black is +1 and white is -1. Each image shows the input, then the second picture, mask or bias map
if the template takes one, then the output. A template runs until the picture settles, unless its
note says otherwise, and the steps are those of the run shown. Beyond the border lies white, except
that `anisotropic`, `diffuse`, `gradient`, `grey-edge`, `median`, `poisson` and `turing` repeat the
nearest pixel.

The numbers of every template but `life` and `turing` come from the cellular wave computing
library of SZTAKI, Budapest. `fill-holes`, `shadow`, `vertical-shadow`, `recall`, `and`, `or`,
`difference`, `threshold`, `grey-edge`, `gradient` and `local-maxima` are variants, changed
so that fixed point leaves no pixel undecided. `median` has a weaker pull, and none between equal
pixels, so that it chatters less. `masked-wave` is `dilate` with its B moved to A.

The tests compare each template with SciPy or plain NumPy at its own format. That is F = 7 and
C = 8, unless its note gives another F. All agree exactly on the quantised picture, except
`diffuse`, `smooth`, `halftone`, `median`, `anisotropic`, `poisson` and `turing`, whose notes say
how near they come.

The [programs](#programs) at the end join several templates.
"""

PROGRAMS = """\
## Programs

A [program](programs.md) goes wherever a template does, and `dtcnn show NAME` prints it. The tests
compare each with SciPy or plain NumPy, and all agree exactly.
"""


@dataclass(frozen=True)
class Example:
    name: str
    picture: Picture
    others: dict[str, Picture] = field(default_factory=dict)  # as keywords of the run
    note: str = ""
    generations: int | None = None
    gain: int = 1  # for pictures that would be too faint to see


def canvas() -> tuple[Image.Image, ImageDraw.ImageDraw]:
    image = Image.new("1", (WIDTH, HEIGHT))
    return image, ImageDraw.Draw(image)


def shapes() -> Picture:
    """A closed ring, a block with holes, a triangle and an open ring."""
    image, draw = canvas()
    draw.ellipse((3, 2, 19, 18), outline=1, width=4)
    draw.rectangle((26, 3, 43, 14), fill=1)
    draw.rectangle((30, 7, 32, 10), fill=0)
    draw.rectangle((37, 7, 39, 10), fill=0)
    draw.polygon([(6, 32), (24, 32), (15, 23)], fill=1)
    draw.arc((29, 19, 43, 33), 35, 325, fill=1, width=3)
    return np.array(image)


def marks() -> Picture:
    image, draw = canvas()
    draw.rectangle((4, 9, 5, 10), fill=1)
    draw.rectangle((14, 28, 15, 29), fill=1)
    return np.array(image)


def islands() -> Picture:
    """Small and far apart, so that their shadows do not merge."""
    image, draw = canvas()
    draw.ellipse((8, 3, 16, 11), fill=1)
    draw.polygon([(22, 21), (30, 21), (26, 15)], fill=1)
    draw.rectangle((37, 26, 42, 31), fill=1)
    return np.array(image)


def strokes() -> Picture:
    image, draw = canvas()
    draw.line((3, 8, 24, 8), fill=1)
    draw.line((13, 2, 13, 32), fill=1)
    draw.line((3, 26, 13, 26), fill=1)
    draw.line((19, 32, 44, 7), fill=1)
    draw.line((26, 13, 44, 31), fill=1)
    return np.array(image)


def disc(centre: int) -> Picture:
    rows, cols = np.indices((HEIGHT, WIDTH))
    return np.hypot(rows - HEIGHT // 2, cols - centre) < 12.5


def specks(density: float) -> Picture:
    return np.random.default_rng(1).random((HEIGHT, WIDTH)) < density


def still_life() -> Picture:
    """A shaded ball and two blocks, before a wall that darkens to the right."""
    y, x = np.indices((2 * HEIGHT, 2 * WIDTH)) / 2
    picture = -0.95 + 1.1 * x / WIDTH
    ball = np.hypot(x - 15, y - 18) < 12
    picture[ball] = np.minimum(1, np.hypot(x - 19, y - 14) / 9 - 0.6)[ball]
    picture[(abs(x - 38) < 6) & (abs(y - 26) < 6)] = -1
    picture[(abs(x - 38) < 3) & (abs(y - 26) < 3)] = 1
    picture[(abs(x - 38) < 6) & (abs(y - 10) < 5)] = 0.5
    return picture


def hills() -> Picture:
    rows, cols = np.indices((HEIGHT, WIDTH))
    tops = [(8, 9, 2.0), (11, 27, 1.3), (26, 16, 1.6), (27, 37, 2.0), (6, 41, 1.0)]
    heights = [h * np.exp(-np.hypot(rows - r, cols - c) / 5) for r, c, h in tops]
    return np.max(heights, axis=0) - 1


def maze() -> Picture:
    """One winding corridor, and a room that it does not reach."""
    image, draw = canvas()
    draw.line([(5, 9), (5, 4), (42, 4), (42, 14), (14, 14), (14, 31), (42, 31)], fill=1, width=4)
    draw.rectangle((3, 8, 7, 32), fill=1)
    draw.rectangle((22, 20, 43, 25), fill=1)
    return np.array(image)


def seed() -> Picture:
    image, draw = canvas()
    draw.rectangle((4, 30, 5, 31), fill=1)
    return np.array(image)


def salted(picture: Picture) -> Picture:
    chance = np.random.default_rng(2).random(picture.shape)
    return np.select([chance < 0.05, chance > 0.95], [-1, 1], picture)


def grainy(picture: Picture) -> Picture:
    return np.clip(picture + np.random.default_rng(3).normal(0, 0.07, picture.shape), -1, 1)


def charges() -> Picture:
    """Two of each sign, so that their mean is 0."""
    points = np.zeros((HEIGHT, WIDTH))
    points[[10, 26, 10, 24], [12, 36, 32, 16]] = 2, 2, -2, -2
    return ndimage.gaussian_filter(points, 2)


def blobs() -> Picture:
    """Solid, and of several sizes. Two touch the border."""
    image, draw = canvas()
    draw.rectangle((5, 4, 15, 12), fill=1)
    draw.ellipse((22, 6, 34, 18), fill=1)
    draw.polygon([(6, 30), (22, 30), (14, 19)], fill=1)
    draw.ellipse((40, 2, 52, 12), fill=1)
    draw.rectangle((29, 28, 38, 36), fill=1)
    draw.rectangle((40, 19, 42, 21), fill=1)
    return np.array(image)


def fading_strokes() -> Picture:
    """Three lines on a grainy ground. The middle one never gets dark."""
    y, x = np.indices((2 * HEIGHT, 2 * WIDTH)) / 2
    picture = np.full(y.shape, -0.7)
    for row, darkness in ((8, 0.9 - x / 70), (18, 0.25 + 0 * x), (28, 0.2 + x / 70)):
        line = (abs(y - row - 3 * np.sin(x / 4)) < 1.5) & (abs(x - WIDTH / 2) < 21)
        picture[line] = darkness[line]
    return grainy(picture)


def programs() -> list[Example]:
    return [
        Example("skeleton", shapes()),
        Example("centre-point", blobs(), note="A shape with a hole ends as a ring."),
        Example("remove-small", blobs() | specks(0.03)),
        Example("holes", shapes()),
        Example("clear-border", blobs()),
        Example("distance", blobs(), note="Shown 8 times as strong.", gain=8),
        Example("hysteresis", fading_strokes(), note="`low` is 0 and `high` is 0.5."),
        Example(
            "outline",
            grainy(still_life()),
            note="`level` is -0.6, and nearer to 0 it finds fainter edges.",
        ),
    ]


def sections() -> dict[str, list[Example]]:
    gun = read_board(ROOT / "examples/gosper-gun.rle", size=(WIDTH, HEIGHT), at=(3, 3)).alive
    dusty = shapes() | specks(0.03)
    return {
        "Neighbourhoods in binary pictures": [
            Example("edge", shapes()),
            Example("corner", shapes()),
            Example("dilate", shapes()),
            Example("erode", shapes()),
            Example("despeckle", dusty),
            Example("isolated-pixels", dusty),
            Example("junction", strokes()),
            Example("diagonal-line", strokes()),
            Example("remove-vertical", strokes()),
            Example("shift-east", shapes()),
        ],
        "Waves across binary pictures": [
            Example(
                "fill-holes",
                shapes(),
                note="The wave moves one pixel a step, so a long maze may need `--steps`.",
            ),
            Example(
                "recall",
                shapes(),
                {"initial": marks()},
                note="A mark on white also recalls any shape that it touches.",
            ),
            Example(
                "masked-wave",
                seed(),
                {"mask": maze()},
                note="Shown after 90 steps. Left to settle, it fills all that it can reach.",
                generations=90,
            ),
            Example("shadow", islands()),
            Example("vertical-shadow", islands()),
            Example("connected-components", shapes()),
        ],
        "Logic": [
            Example("not", shapes()),
            *(
                Example(name, disc(18), {"initial": disc(30)})
                for name in ("and", "or", "difference")
            ),
        ],
        "Grey pictures": [
            Example(
                "threshold",
                still_life(),
                note="A pixel exactly at t turns white if C is 8 or more, and black otherwise.",
            ),
            Example(
                "grey-edge",
                still_life(),
                note="Black where 8 times the pixel exceeds its neighbours' sum by over 0.5.",
            ),
            Example(
                "gradient",
                still_life(),
                note="That takes a strong edge. `--bias -1` lowers the limit to 1.",
            ),
            Example(
                "local-maxima",
                hills(),
                note="A flat top is no maximum, nor is one that quantising flattens.",
            ),
            Example(
                "diffuse",
                still_life(),
                note="It stops after 8 steps, within 0.03 of the Gaussian. More steps blur more.",
            ),
            Example(
                "median",
                salted(still_life()),
                note="It stops after 256 steps, at most 1/128 from SciPy's `median_filter`.",
            ),
            Example(
                "anisotropic",
                grainy(still_life()),
                note="It stops after 16 steps. A difference of 0.25 is an edge. F is 9, which "
                "keeps a noisy step within 0.004 RMS of the same scheme in floats.",
            ),
            Example(
                "smooth",
                disc(24) ^ specks(0.15),
                note="A 3x3 median would leave the result as it is, but for pixels whose "
                "neighbours cancel. Those can stay grey: about 3 in 10,000 on noise.",
            ),
            Example(
                "halftone",
                still_life(),
                note="Blurred with a sigma of 2, output and input differ by 0.06 to 0.1 RMS. "
                "Under 1% of pixels stay grey, as does all of a flat area within "
                "one code of mid-grey. Flat tones beyond ±0.65 come out solid.",
            ),
        ],
        "Equations": [
            Example(
                "poisson",
                np.full((HEIGHT, WIDTH), 1 / 255),
                {"bias_map": charges()},
                note="The input is a first guess, and sets the mean. The map, shown 12 times as "
                "strong, must have a mean of 0. F is 14, and rounding stops it up to about "
                "n²/32,768 short on a picture n pixels across: 0.03 at 32, and 0.5 at 128.",
                gain=12,
            ),
            Example(
                "turing",
                grainy(still_life()),
                note="It stops after 600 steps, within 8% of the wavelength that linear theory "
                "gives. F is 11, at which noise of ±0.02 is enough. A flat picture only fades.",
            ),
        ],
        "Life": [
            Example(
                "life",
                gun,
                note="Shown after 90 generations. See [Life in two steps](life.md).",
                generations=90,
            ),
            Example(
                "life-layers",
                gun,
                note="Shown after 45 generations, of two steps each.",
                generations=45,
            ),
        ],
    }


def panel(picture: Picture) -> Picture:
    """Grey levels, enlarged and framed."""
    darkness = picture if picture.dtype == bool else (picture + 1) / 2
    zoom = PANEL_WIDTH // picture.shape[1]
    grey = np.round(255 * (1.0 - darkness)).astype(np.uint8)
    return np.pad(grey.repeat(zoom, 0).repeat(zoom, 1), FRAME, constant_values=160)


def write_strip(path: Path, pictures: list[Picture]) -> None:
    spaced = [np.pad(panel(p), ((0, 0), (0, GAP)), constant_values=255) for p in pictures]
    Image.fromarray(np.hstack(spaced)[:, :-GAP]).save(path, optimize=True)


def show(example: Example) -> str:
    """Write the example's image, and return its row of the table."""
    name, template = example.name, load_template(example.name)
    network = Network(template)
    result = network.run(example.picture, generations=example.generations, **example.others)
    others = [p if p.dtype == bool else example.gain * p for p in example.others.values()]
    write_strip(IMAGES / f"{name}.png", [example.picture, *others, result.values])
    return row(example, template.description, result.steps)


def show_program(example: Example) -> str:
    program = load_program(example.name)
    result = program.run(example.picture)
    shown = np.minimum(example.gain * (result.values + 1) - 1, 1)
    write_strip(IMAGES / f"{example.name}.png", [example.picture, shown])
    return row(example, program.description, result.steps)


def row(example: Example, description: str, steps: int) -> str:
    name, text = example.name, f"{description} {example.note}".strip()
    return f"| `{name}` | ![{name}](images/gallery/{name}.png) | {steps} | {text} |"


def main() -> None:
    IMAGES.mkdir(parents=True, exist_ok=True)
    lines = [INTRODUCTION]
    for title, examples in sections().items():
        lines += [f"## {title}", "", "| Template | Pictures | Steps | Does |", "|---|---|---|---|"]
        lines += [*map(show, examples), ""]
    lines += [PROGRAMS, "| Program | Pictures | Steps | Does |", "|---|---|---|---|"]
    lines += [*map(show_program, programs()), ""]
    (ROOT / "docs/gallery.md").write_text("\n".join(lines), encoding="utf-8")


if __name__ == "__main__":
    main()
