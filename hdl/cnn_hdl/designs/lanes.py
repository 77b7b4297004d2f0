"""How many pixels a video design takes in a clock."""

from cnn_hdl.interface.pixels import PixelFormat
from cnn_model import InputError
from cnn_model.fixed import whole

MAX_LANES = 4096

_MOST_PORT_LANES = 8
_BYTE = 8


def checked_lanes(lanes: int, width: int, format: PixelFormat) -> int:
    """Bits fill whole bytes, even if a line is shorter than that."""
    if format.kind != "bit":
        return whole(lanes, f"lanes at width {width}", 1, min(width, MAX_LANES))
    most = min(-(-width // _BYTE) * _BYTE, MAX_LANES)
    if whole(lanes, f"lanes at width {width}", 1, most) % _BYTE:
        raise InputError(
            f"--pixels bit puts 8 pixels in a byte, so --lanes {lanes} must be 8, 16, ..."
        )
    return lanes


def lanes_at(width: int, lanes: int, old_width: int, format: PixelFormat) -> int:
    """For a design at another width: a whole row if it had that, else as many as still fit."""
    row = -(-width // _BYTE) * _BYTE if format.kind == "bit" else width
    return row if lanes == old_width else min(lanes, row)


def store_port_lanes(lanes: int, format: PixelFormat) -> int:
    """A frame engine's ports are narrower than its words: up to 8 pixels, or 8 bytes of bits."""
    unit = _BYTE if format.kind == "bit" else 1
    return max(n * unit for n in range(1, _MOST_PORT_LANES + 1) if lanes % (n * unit) == 0)
