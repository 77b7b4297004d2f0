"""The line that a torus's first stage sees, when the lanes do not divide the width."""

import pytest

from clock_by_clock import in_myhdl
from cnn_hdl.chain.layout import Layout
from cnn_hdl.chain.seam import Seam
from cnn_hdl.emit.block import block_for, signals_for

BITS, LINES = 6, 3


def torus(width, lanes, reach):
    planes = {"loaded_planes": {"y": BITS}, "updated": ["y"], "result": "y"}
    shape = {"width": width, "height": LINES, "lanes": lanes, "stages": reach, "radius": 1}
    return Layout(**shape, **planes, boundary="wrap", gaps=False)


@pytest.mark.parametrize("reach", [1, 2, 5, 12])
@pytest.mark.parametrize(("width", "lanes"), [(3, 2), (5, 4), (7, 4), (7, 3), (9, 8), (19, 5)])
def test_every_pixel_within_reach_wraps_round(width, lanes, reach):
    """Each pixel is its own number, and each spare lane is 0."""
    layout = torus(width, lanes, reach)
    seam, margin = Seam(layout, "seam"), layout.halo[1]
    clocks = [{"restart": 1}]
    for row in range(LINES):
        for beat in range(-margin, layout.beats + margin):
            first = beat % layout.beats * lanes
            pixels = (1 + row * width + col for col in range(first, min(first + lanes, width)))
            clocks.append({"restart": 0, "y_in": sum(p << BITS * n for n, p in enumerate(pixels))})
    clocks += [{"y_in": 0}] * seam.latency
    beats = in_myhdl(block_for(seam.module), signals_for(seam.module), ["y_out"], clocks)
    seen = [
        beat["y_out"] >> BITS * lane & (1 << BITS) - 1
        for beat in beats[1 + seam.latency :]
        for lane in range(lanes)
    ]
    for row in range(LINES):
        start = (row * layout.line_beats + margin) * lanes
        expected = [1 + row * width + col % width for col in range(-reach, width + reach)]
        assert seen[start - reach : start + width + reach] == expected


@pytest.mark.parametrize(("lanes", "beats"), [(1, 12), (8, 2), (64, 1), (100, 1), (256, 0)])
def test_the_halo_is_no_wider_than_the_stages_reach(lanes, beats):
    assert torus(256, lanes, reach=12).halo == (12, beats)
