import io
import struct
import sys
import zlib
from fractions import Fraction

import numpy as np
import pytest
from PIL import Image

from cnn_model.errors import InputError
from support import run_tool

pytestmark = pytest.mark.filterwarnings("error")

GREYS = Image.fromarray(np.uint8([[0, 51, 255]]))
DEEP = Image.fromarray(np.uint16([[0, 256, 65535]]))
ORIENTATION = 274


def saved(image, kind="PNG", **options):
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def pixels(mode, *values):
    return Image.frombytes(mode, (len(values) // len(mode), 1), bytes(values))


def with_palette():
    image = pixels("P", 0, 1, 2)
    image.putpalette([255, 255, 255, 0, 0, 0, 51, 51, 51])
    return image


def png_claiming(width, height):
    content = saved(GREYS)
    header = b"IHDR" + struct.pack(">II", width, height) + content[24:29]
    return content[:12] + header + struct.pack(">I", zlib.crc32(header)) + content[33:]


PICTURES = {
    **{kind: (saved(GREYS, kind), [0, 51, 255], 255) for kind in ("PNG", "GIF", "BMP", "TIFF")},
    "WebP": (saved(GREYS, "WEBP", lossless=True), [0, 51, 255], 255),
    "JPEG": (saved(pixels("L", 64, 64), "JPEG", quality=100), [64, 64], 255),
    "camera": (saved(pixels("L", 0), "MPO", save_all=True, append_images=[GREYS]), [0], 255),
    "nearly black": (saved(pixels("L", 0, 1)), [0, 1], 255),
    "colour": (saved(pixels("RGB", 255, 0, 0, 0, 255, 0, 0, 0, 255)), [76, 150, 29], 255),
    "CMYK": (saved(pixels("CMYK", 0, 0, 0, 255, 0, 0, 0, 0), "TIFF"), [0, 255], 255),
    "1-bit": (saved(Image.fromarray(np.array([[False, True]]))), [0, 1], 1),
    "palette": (saved(with_palette()), [255, 0, 51], 255),
    "clear in a palette": (saved(with_palette(), "GIF", transparency=1), [255, 255, 51], 255),
    "clear grey": (saved(GREYS, transparency=0), [255, 51, 255], 255),
    "alpha": (saved(pixels("LA", 0, 0, 0, 255, 0, 51, 51, 51)), [25, 0, 20, 21], 25),
    "16-bit": (saved(DEEP), [0, 256, 65535], 65535),
    "16-bit TIFF": (saved(DEEP, "TIFF"), [0, 256, 65535], 65535),
    "16-bit, 0 white": (saved(DEEP, "TIFF", tiffinfo={262: 0}), [65535, 65279, 0], 65535),
    "16-bit, clear": (saved(DEEP, transparency=256), [0, 65535, 65535], 65535),
    "PBM": (b"P1\n# 1 is black\n2 1\n1 0", [0, 1], 1),
    "PGM": (b"P5 3 1 255\n\0\x33\xff", [0, 51, 255], 255),
    "PGM to 2": (b"P2 3 1 2 0 1 2", [0, 1, 2], 2),
    "PGM to 1000": (b"P5 2 1 1000\n\0\1\3\xe8", [1, 1000], 1000),
    "PGM to 65535": (b"P5 2 1 65535\n\1\0\xff\xff", [256, 65535], 65535),
}


@pytest.mark.parametrize("kind", PICTURES)
def test_values_are_exact(read, kind):
    content, greys, maximum = PICTURES[kind]
    board = read(content)
    values = [[Fraction(level, board.full_scale) for level in row] for row in board.levels.tolist()]
    assert values == [[1 - Fraction(2 * grey, maximum) for grey in greys]]


@pytest.mark.parametrize("kind", ["PNG", "TIFF", "JPEG"])
@pytest.mark.parametrize(
    ("orientation", "expected"), [(1, "O.. ..."), (3, "... ..O"), (6, ".O .. .."), (8, ".. .. O.")]
)
def test_exif_rotation(read, rows, kind, orientation, expected):
    exif = Image.Exif()
    exif[ORIENTATION] = orientation
    image = Image.fromarray(np.uint8([[0, 255, 255], [255, 255, 255]]))
    assert rows(read(saved(image, kind, exif=exif))) == expected


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (png_claiming(16385, 16384), r"2\^28"),
        (b"P5 1000000 1000000 255\n", r"2\^28"),
        (png_claiming(16384, 16384)[:45], "damaged"),  # within our limit, though not Pillow's
        (saved(GREYS)[:45], "damaged"),
        (b"P5 3 1 255\n\0", "cut short"),
        (saved(GREYS, save_all=True, append_images=[pixels("L", 9, 9, 9)]), "several frames"),
        (saved(GREYS, "TIFF", save_all=True, append_images=[GREYS]), "several frames or pages"),
        (saved(GREYS.convert("F"), "TIFF"), "no set white"),
        (saved(GREYS.convert("I"), "TIFF"), "no set white"),
    ],
    ids=range(9),
)
def test_refusals(read, content, message):
    limit = Image.MAX_IMAGE_PIXELS
    with pytest.raises(InputError, match=f"pattern.dat: .*{message}"):
        read(content)
    assert limit == Image.MAX_IMAGE_PIXELS


def test_pillow_is_not_imported_until_it_is_needed():
    run_tool(sys.executable, "-c", "import sys, cnn_model; assert 'PIL' not in sys.modules")
