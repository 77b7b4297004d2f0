"""Opening a TIFF. Its tags are read first, since Pillow misreads or cannot name some kinds."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, BinaryIO

import numpy as np

from cnn_model.errors import InputError

if TYPE_CHECKING:
    from PIL.Image import Image

# Tag numbers, and in the third line some of the tags' values.
BITS, _COMPRESSION, PHOTOMETRIC, _SAMPLES = 258, 259, 262, 277
_STRIP_SIZES, _PLANAR, _TILE_SIZES, _SAMPLE_FORMAT = 279, 284, 325, 339
WHITE_IS_ZERO, _UNSIGNED, _IN_PLANES = 0, 1, 2
_BIG_TIFF = b"+"  # BigTIFF's version number; its header has 16 bytes, not 8

_COLOURS = {0: "grey", 1: "grey", 2: "RGB", 3: "palette", 5: "CMYK", 6: "YCbCr", 8: "CIELab"}
# Even through libtiff, Pillow loses the alpha of these, or the sign of a* and b*.
_MISREAD_IN_PLANES = {
    "LA": "grey and alpha",
    "La": "grey and alpha",
    "PA": "palette and alpha",
    "LAB": "CIELab",
}


def open_picture(file: BinaryIO) -> Image:
    from PIL import Image, TiffImagePlugin, UnidentifiedImageError

    tags = _first_directory(file)
    bits = int(np.max(tags.get(BITS, 1)))
    if bits > 16 or np.any(np.not_equal(tags.get(_SAMPLE_FORMAT, _UNSIGNED), _UNSIGNED)):
        raise InputError(
            "signed, 32-bit and floating-point pixels have no set white; "
            "save 8 or 16 unsigned bits, or floats in [-1, +1] as .npy"
        )
    in_planes = tags.get(_PLANAR) == _IN_PLANES
    # Pillow's own decoder takes each plane for plain bytes, whatever the tags say.
    usual, TiffImagePlugin.READ_LIBTIFF = TiffImagePlugin.READ_LIBTIFF, in_planes
    try:
        image = Image.open(file, formats=["TIFF"])
    except UnidentifiedImageError:
        if _STRIP_SIZES not in tags and _TILE_SIZES not in tags:
            raise  # the tags themselves are damaged
        colours = _COLOURS.get(tags[PHOTOMETRIC], f"photometric type {tags[PHOTOMETRIC]}")
        raise InputError(
            f"this kind of TIFF is not read ({bits}-bit {colours}, channels: "
            f"{tags.get(_SAMPLES, 1)}, compression: {tags.get(_COMPRESSION, 1)}); save it as PNG"
        ) from None
    finally:
        TiffImagePlugin.READ_LIBTIFF = usual
    if in_planes and (kind := _MISREAD_IN_PLANES.get(image.mode)):
        raise InputError(f"TIFF in separate planes of {kind} is not read; save it as PNG")
    return image


def _first_directory(file: BinaryIO) -> Any:
    from PIL.TiffImagePlugin import ImageFileDirectory_v2

    header = file.read(16)
    tags = ImageFileDirectory_v2(header if _BIG_TIFF in header[2:4] else header[:8])
    file.seek(tags.next)
    tags.load(file)
    file.seek(0)
    return tags
