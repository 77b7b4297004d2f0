"""Whether a design fits a chip, if possible without mapping it, and what size would."""

import math
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from cnn_hdl.designs.design import Design
from cnn_hdl.synthesis.area import Area, measure_area
from cnn_hdl.synthesis.devices import Device
from cnn_hdl.synthesis.harness import harness_cells
from cnn_hdl.synthesis.mapping import memory_bits
from cnn_model import InputError

_BEYOND_DOUBT = 1.25  # an estimate above this share of the chip is not checked by mapping
_TRIAL_CELLS = 1500  # logic cells that map in a few seconds


@dataclass(frozen=True)
class Need:
    """What a design and its harness ask of a chip."""

    device: Device
    logic_cells: float
    brams: float
    estimated: bool
    flip_flops: int = 0
    dsps: int = 0

    @property
    def share(self) -> float:
        """The share of the chip's scarcest resource that is needed; 1 is all of it."""
        amount, _, available = self._scarcest
        return amount / available

    @property
    def _scarcest(self) -> tuple[float, str, int]:
        device = self.device
        harness = " with its harness" if device.family.router else ""
        resources = (
            (self.logic_cells, f"logic cells{harness}", device.logic_cells),
            (self.flip_flops, f"flip-flops{harness}", device.flip_flops),
            (self.brams, "block RAMs", device.brams),
            (self.dsps, "DSPs", device.dsps),
        )
        return max((each for each in resources if each[2]), key=lambda each: each[0] / each[2])

    def __str__(self) -> str:
        amount, what, available = self._scarcest
        two_digits = float(f"{amount:.2g}")
        figure = f"about {two_digits:,.0f}" if self.estimated else f"{amount:,.0f}"
        return f"it needs {figure} {what}, and the chip has {available:,}"


class Fit:
    """Judges one design, and smaller ones of its kind, on one chip. Trials run in `folder`."""

    def __init__(self, design: Design, device: Device, folder: Path) -> None:
        self._design, self._device, self._folder = design, device, folder
        self._trials: dict[tuple[int, int], Area] = {}

    def measured(self, design: Design, area: Area) -> Need:
        harness = harness_cells(design, self._device)
        logic_cells, flip_flops = area.logic_cells + harness, area.flip_flops + harness
        return Need(self._device, logic_cells, area.brams, False, flip_flops, area.dsps)

    def hopeless(self) -> Need | None:
        """An estimate, if it is too far past the chip to be worth mapping the design."""
        need = self._extrapolated(self._design) or self._memory_alone(self._design)
        return need if need and need.share > _BEYOND_DOUBT else None

    def smaller_size(self, share: float, fill: float = 0.9) -> tuple[int, int] | None:
        """A size of like shape that takes about `fill` of the chip. The design takes `share`."""
        design, power = self._design, 0.5  # first assume that cost grows with the area
        while smaller := _shrunk(design, (fill / share) ** power):
            need = (
                self._extrapolated(smaller)
                or self._memory_alone(smaller)
                or self.measured(smaller, self._trial(smaller))
            )
            if need.share <= 1.05 * fill:
                return smaller.width, smaller.height
            if need.share > 0.99 * share and power == 1:
                break  # the size is not what matters
            design, share, power = smaller, need.share, 1  # then with the side, as line buffers do
        return None

    def _extrapolated(self, design: Design) -> Need | None:
        """An estimate from small trials, for a much larger design with logic for each cell."""
        small = _corner(design, 4)
        if small is None or _cells(design) < 4 * _cells(small):
            return None
        rates = [each.generations_per_clock / _cells(each) for each in (small, design)]
        if not math.isclose(*rates):
            return None
        per_cell = max(self._trial(small).logic_cells, 1) / _cells(small)
        logic_cells = per_cell * _cells(design)
        side = min(max(round(math.sqrt(_TRIAL_CELLS / per_cell) / 2) * 2, 6), 16)
        if logic_cells > self._device.logic_cells / 3 and (large := _corner(design, side)):
            logic_cells = self._from_two_trials(small, large, design)
        return Need(self._device, logic_cells + harness_cells(design, self._device), 0, True)

    def _from_two_trials(self, small: Design, large: Design, design: Design) -> float:
        """Extrapolate linearly in square roots, which allows for cheaper cells at the edges."""
        x0, x1, x = (math.sqrt(_cells(each)) for each in (small, large, design))
        y0, y1 = (math.sqrt(self._trial(each).logic_cells) for each in (small, large))
        return (y1 + (x - x1) * (y1 - y0) / (x1 - x0)) ** 2

    def _memory_alone(self, design: Design) -> Need | None:
        """An estimate, if the memories are larger than all that the chip can store."""
        device = self._device
        bits = memory_bits(design.verilog.values(), design.top, self._folder / "memories")
        in_luts = device.logic_cells << device.family.lut_inputs
        if bits <= device.brams * device.family.bram_bits + in_luts:
            return None
        return Need(device, 0, bits / device.family.bram_bits, True)

    def _trial(self, design: Design) -> Area:
        size = design.width, design.height
        if size not in self._trials:
            folder = self._folder / f"{design.width}x{design.height}"
            self._trials[size] = measure_area(design, self._device, folder)
        return self._trials[size]


def _cells(design: Design) -> int:
    return design.width * design.height


def _corner(design: Design, side: int) -> Design | None:
    with suppress(InputError):
        return design.resized(min(design.width, side), min(design.height, side))
    return None


def _shrunk(design: Design, scale: float) -> Design | None:
    """The next smaller size that is allowed. Even widths come first, as cells pair up."""
    width, height = (max(int(side * scale), 1) for side in (design.width, design.height))
    widest = max(width - width % 2, 1)
    for narrower in range(widest, 0, -1):
        if narrower * height < _cells(design):
            with suppress(InputError):
                return design.resized(narrower, height)
    return None
