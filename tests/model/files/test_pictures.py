import gzip
import io
import os
import struct
import sys
import zlib
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, features

from cnn_model.errors import InputError
from cnn_model.files import read_board
from support import run_tool

pytestmark = pytest.mark.filterwarnings("error")

GREYS = Image.fromarray(np.uint8([[0, 51, 255]]))
DEEP = Image.fromarray(np.uint16([[0, 256, 65535]]))
ORIENTATION = 274
RARE = Path(__file__).parents[2] / "data" / "pictures"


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


def grey_png(bits, row, clear):
    """One row, given as a byte. Pillow writes no grey PNG of 2 or 4 bits."""
    header = struct.pack(">IIBBBBB", 8 // bits, 1, bits, 0, 0, 0, 0)
    pixels = zlib.compress(bytes([0, row]))
    chunks = [b"IHDR" + header, b"tRNS" + struct.pack(">H", clear), b"IDAT" + pixels, b"IEND"]
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
        for chunk in chunks
    )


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
    "1-bit, clear black": (grey_png(1, 0b01010101, clear=0), [1] * 8, 1),
    "1-bit, clear white": (grey_png(1, 0b01010101, clear=1), [0, 1] * 4, 1),
    "2-bit, clear": (grey_png(2, 0b00011011, clear=1), [0, 3, 2, 3], 3),
    "4-bit, clear": (grey_png(4, 0x34, clear=3), [15, 4], 15),
    "clear colour": (saved(pixels("RGB", 0, 0, 1, 0, 0, 0), transparency=(0, 0, 1)), [1, 0], 1),
    "alpha": (saved(pixels("LA", 0, 0, 0, 255, 0, 51, 51, 51)), [25, 0, 20, 21], 25),
    "16-bit": (saved(DEEP), [0, 256, 65535], 65535),
    "16-bit TIFF": (saved(DEEP, "TIFF"), [0, 256, 65535], 65535),
    "16-bit, 0 white": (saved(DEEP, "TIFF", tiffinfo={262: 0}), [65535, 65279, 0], 65535),
    "16-bit, clear": (saved(DEEP, transparency=256), [0, 65535, 65535], 65535),
    "PBM": (b"P1\n# 1 is black\n2 1\n1 0", [0, 1], 1),
    "PGM": (b"P5 3 1 255\n\0\x33\xff", [0, 51, 255], 255),
    "PGM with pixels like a header": (b"P5 4 1 255\n\nP5 \n", [10, 80, 53, 32], 255),
    "PGM with a comment like a header": (b"P2 2 1 2 0 # P2 \n1\n", [0, 1], 2),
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


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize(
    "name",
    [
        "key_grey.png",
        "planes16.tif",
        "white_is_zero_plane.tif",
        "lab.tif",
        "lab_colours.tif",
        "big.tif",
        "premultiplied.tif",
    ],
)
def test_rare_kinds_are_read(read, name, pack):
    board = read(pack((RARE / name).read_bytes()))
    expected = np.load((RARE / name).with_suffix(".want.npy"))
    np.testing.assert_allclose(board.values, expected, atol=0.02)


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("key_rgb16.png", "16-bit RGB PNG with a transparent colour"),
        ("signed8.tif", "signed"),
        ("float64.tif", "floating-point"),
        ("lab16.tif", "16-bit CIELab"),
        ("alpha_plane.tif", "planes of grey and alpha"),
        ("lab_planes.tif", "planes of CIELab"),
    ],
)
def test_rare_kinds_are_refused_by_name(read, name, kind):
    with pytest.raises(InputError, match=kind):
        read((RARE / name).read_bytes())


@pytest.mark.parametrize("length", [6, 12, 70])
def test_a_tiff_that_ends_among_its_tags_is_called_damaged(read, length):
    with pytest.raises(InputError, match="damaged"):
        read(saved(GREYS, "TIFF")[:length])


@pytest.mark.parametrize("gap", [b"", b"\n"])
@pytest.mark.parametrize(
    "picture",
    [
        b"P1 2 1 1 0",
        b"P2 2 1 9 0 9\n",
        b"P3 1 1 9 0 4 9\n",
        b"P4 9 2\n\0\0\0\0",
        b"P5 2 1 255\n\0\1",
        b"P5 2 1 1000\n\0\1\0\2",
        b"P5 2 1 65535\n\0\1\0\2",
        b"P6 1 2 255\n\0\1\2\3\4\5",
        b"P6 1 1 65535\n\0\1\2\3\4\5",
    ],
)
def test_several_netpbm_pictures_are_refused(read, picture, gap):
    read(picture + gap)
    with pytest.raises(InputError, match="several pictures"):
        read(picture + gap + picture)


@pytest.mark.parametrize("kind", ["AVIF", "WEBP"])
def test_a_format_that_this_pillow_lacks_is_named(read, monkeypatch, kind):
    content = saved(pixels("L", 0), kind)
    assert read(content).alive.tolist() == [[True]]
    monkeypatch.delitem(features.modules, kind.lower())
    with pytest.raises(InputError, match=f"this is {kind}.*upgrade Pillow"):
        read(content)


def test_a_tiff_may_come_through_a_pipe():
    reader, writer = os.pipe()
    os.write(writer, saved(GREYS, "TIFF"))
    os.close(writer)
    assert read_board(f"/dev/fd/{reader}").values.tolist() == [[1, 0.6, -1]]
    os.close(reader)


def test_pillow_is_not_imported_until_it_is_needed():
    run_tool(sys.executable, "-c", "import sys, cnn_model; assert 'PIL' not in sys.modules")
