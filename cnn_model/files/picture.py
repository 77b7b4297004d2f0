"""Boards as pictures, in which black is +1. Pillow is slow to import, so it is loaded lazily."""

from __future__ import annotations

import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from typing import TYPE_CHECKING, Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from cnn_model.board import MAX_CELLS, Board
from cnn_model.errors import InputError, warn
from cnn_model.files import netpbm, tiff
from cnn_model.files.pattern import Pattern
from cnn_model.files.source import blaming

if TYPE_CHECKING:
    from PIL.Image import Image

ENLARGED = b"dtcnn: enlarged"  # the comment in a GIF whose pixels are not cells

# Left to itself, Pillow would take some text for a picture, and hand PostScript to another program.
_SIGNATURES = {
    "PNG": rb"\x89PNG",
    "GIF": rb"GIF8[79]a",
    "JPEG": rb"\xff\xd8\xff",
    "BMP": rb"BM....\0\0",
    "TIFF": rb"II[*+]\0|MM\0[*+]",
    "WEBP": rb"RIFF....WEBP",
    "AVIF": rb"....ftypavi[fs]",
    "PPM": rb"P[1-6]\s+[#0-9]",
}
_OPTIONAL_DECODERS = "WEBP", "AVIF"
_PNG_SHALLOW_WHITES = {"1": 1, "L;2": 3, "L;4": 15}  # by Pillow's name for the layout
_PNG_DEEP_COLOUR = "RGB;16B"
_DETOURS = {"LAB": "RGB", "La": "LA"}  # for the modes that Pillow cannot take straight to grey


def format_of(head: bytes) -> str | None:
    matches = (kind for kind, start in _SIGNATURES.items() if re.match(start, head, re.DOTALL))
    return next(matches, None)


def read(file: BinaryIO, name: str, kind: str) -> Pattern:
    from PIL import ImageOps

    file = file if file.seekable() else BytesIO(file.read())
    with blaming(name), _decoding(name, kind), _open(file, kind) as image:
        _check_still(image, file)
        if kind == "PNG" and "transparency" in image.info:
            _match_transparent_colour(image)
        maximum = _maximum(image)
        ImageOps.exif_transpose(image, in_place=True)
        board = _board(image, maximum)
    return Pattern(name, board.size, lambda: board, board_size=board.size)


def write(file: BinaryIO, board: Board, kind: str) -> None:
    """One pixel to a cell, so that the picture can be read back as a board."""
    from PIL import Image

    Image.fromarray(greys(board)).save(file, kind)


def write_pbm(file: BinaryIO, board: Board) -> None:
    file.write(b"P4\n%d %d\n" % board.size + np.packbits(board.alive, axis=1).tobytes())


def greys(board: Board) -> NDArray[np.uint8]:
    """0 for +1 and 255 for -1. The value 0, which is not alive, rounds to the lighter side."""
    return np.rint((1 - board.values) * 127.5).astype(np.uint8)


@contextmanager
def _decoding(name: str, kind: str) -> Iterator[None]:
    """Put our limit in place of Pillow's, and our errors and warnings in place of its own."""
    from PIL import Image

    usual_limit = Image.MAX_IMAGE_PIXELS
    Image.MAX_IMAGE_PIXELS = MAX_CELLS // 2  # it warns past this, and refuses past twice this
    try:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("ignore")
            warnings.simplefilter("always", UserWarning)
            yield
    except (InputError, MemoryError):
        raise
    except Image.DecompressionBombError:
        raise InputError(
            "the picture is past the limit of 2^28 cells on a board; shrink or crop it"
        ) from None
    except Exception:  # a damaged file can make a decoder raise anything
        raise InputError(
            f"this {kind} picture is damaged, cut short or of a rare kind; save it again as PNG"
        ) from None
    finally:
        Image.MAX_IMAGE_PIXELS = usual_limit
    if caught:
        warn(f"{name} may be damaged: {caught[0].message}")


def _open(file: BinaryIO, kind: str) -> Image:
    import PIL.features
    import PIL.Image

    if kind in _OPTIONAL_DECODERS and kind.lower() not in PIL.features.get_supported_modules():
        raise InputError(
            f"this is {kind}, which this Pillow ({PIL.__version__}) cannot read; "
            "upgrade Pillow, or save the picture as PNG"
        )
    return tiff.open_picture(file) if kind == "TIFF" else PIL.Image.open(file, formats=[kind])


def _check_still(image: Image, file: BinaryIO) -> None:
    if image.format == "PPM" and netpbm.has_another_picture(image, file):
        raise InputError("this has several pictures; save the one you want in a file of its own")
    # A camera's JPEG (MPO) has previews and depth maps after the photograph itself.
    if image.format != "MPO" and getattr(image, "is_animated", False):
        raise InputError("this has several frames or pages; save the one you want as PNG")
    if image.info.get("comment") == ENLARGED:
        raise InputError("this is an enlarged animation; write the board as .png to read it back")


def _match_transparent_colour(image: Any) -> None:
    """Pillow brings a PNG's pixels to 8 bits, but not the colour that they are compared with."""
    *_, layout = image.tile[0]
    if layout == _PNG_DEEP_COLOUR:
        raise InputError(
            "16-bit RGB PNG with a transparent colour is not read; "
            "save it with an alpha channel, or with 8 bits"
        )
    if white := _PNG_SHALLOW_WHITES.get(layout):
        image.info["transparency"] = (image.info["transparency"] & white) * 255 // white


def _maximum(image: Any) -> int:
    """The value of white in the file. Call this first: Pillow drops it on loading the pixels."""
    if image.format == "PPM" and image.mode in ("L", "I"):
        return netpbm.maximum(image)
    if image.mode.startswith("I"):
        return (1 << image.tag_v2[tiff.BITS][0]) - 1 if image.format == "TIFF" else 65535
    return 255


def _board(image: Any, maximum: int) -> Board:
    if image.mode in _DETOURS:
        image = image.convert(_DETOURS[image.mode])
    if image.mode.startswith("I"):  # converting would clip these at 255
        grey = np.asarray(image, np.int32)
        if image.format == "TIFF" and image.tag_v2.get(tiff.PHOTOMETRIC) == tiff.WHITE_IS_ZERO:
            grey = maximum - grey  # Pillow inverts only TIFFs of up to 8 bits
        if "transparency" in image.info:
            grey = np.where(grey == image.info["transparency"], maximum, grey)
    elif image.has_transparency_data:
        grey, alpha = np.moveaxis(np.asarray(image.convert("RGBA").convert("LA")), 2, 0)
        maximum = 255 * 255
        grey = maximum - np.multiply(255 - grey, alpha, dtype=np.int32)
    else:
        grey = np.asarray(image.convert("L"), np.int16)
    if image.format == "PPM" and maximum not in (255, 65535):
        # Pillow has stretched the greys to 8 or 16 bits, with rounding.
        stretch = (255 if maximum < 255 else 65535) / maximum
        grey = np.rint(grey / stretch).astype(grey.dtype)
    return Board(maximum - 2 * grey, maximum)
