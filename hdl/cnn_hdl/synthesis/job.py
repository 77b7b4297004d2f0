"""One design's way through the tools, and the figures that come of it."""

import math
from dataclasses import dataclass, replace
from numbers import Real
from pathlib import Path

from cnn_hdl.designs.design import Design
from cnn_hdl.synthesis.area import Area, measure_area
from cnn_hdl.synthesis.devices import Device
from cnn_hdl.synthesis.fit import Fit
from cnn_hdl.synthesis.harness import harness_cells, write_harnessed
from cnn_hdl.synthesis.mapping import NETLIST, mapping_files
from cnn_hdl.synthesis.placement import CONFIGURATION, PLACEMENT_FILES, NoRoomError, place_and_route
from cnn_hdl.tools import tool_version
from cnn_model import InputError
from cnn_model.fixed import whole

_TARGET_MHZ = 200
_ROUTED = "routed"


@dataclass(frozen=True, kw_only=True)
class Synthesis:
    """`area` is None for a design that was judged too large without being mapped."""

    device: str
    speed_grade: int | None
    seed: int
    tools: dict[str, str]
    harness_cells: int
    area: Area | None = None
    fmax_mhz: float | None = None
    cell_generations_per_second: int | None = None
    clocks_per_frame: int | None = None
    raster: tuple[int, int] | None = None  # of a stream's source, which those clocks allow for
    frames_per_second: float | None = None
    required_fps: float | None = None
    skipped: tuple[str, ...] = ()  # what the tools could not check
    reason: str | None = None  # why it does not fit
    size_that_fits: tuple[int, int] | None = None

    @property
    def fits(self) -> bool:
        """Whether the chip can hold it. If not, `reason` says why."""
        return self.reason is None

    @property
    def ok(self) -> bool:
        """Whether it fits, and reaches the frame rate if one was required."""
        return self.fits and (self.frames_per_second or 0) >= (self.required_fps or 0)

    @property
    def luts(self) -> int | None:
        """How many of the device's own LUTs it takes, whatever their number of inputs."""
        return self.area.luts if self.area else None

    @property
    def dsps(self) -> int | None:
        """How many of the device's multipliers it takes."""
        return self.area.dsps if self.area else None

    @property
    def required_mhz(self) -> float | None:
        """The clock that would just give the required frame rate."""
        if self.required_fps is None or self.clocks_per_frame is None:
            return None
        return self.required_fps * self.clocks_per_frame / 1e6


def blank_result(chip: Device, seed: int, fps: float | None) -> Synthesis:
    """What is known before any design is."""
    if whole(seed, "the seed", 0) >= 1 << 31:
        raise InputError(f"the seed must be below 2^31, not {seed}")
    if fps is not None and (
        isinstance(fps, bool) or not isinstance(fps, Real) or not 0 < fps < math.inf
    ):
        raise InputError(f"fps must be a number above 0, not {fps!r}")
    return Synthesis(
        device=chip.name,
        speed_grade=chip.speed_grade,
        seed=seed,
        tools={},
        harness_cells=0,
        required_fps=None if fps is None else float(fps),
    )


def with_versions(result: Synthesis, chip: Device) -> Synthesis:
    tools = ["yosys", chip.router.tool] if chip.family.router else ["yosys"]
    return replace(result, tools={tool: tool_version(tool) for tool in tools})


def foreseen_files(design: Design, route: bool) -> list[str]:
    names = [*mapping_files(len(design.verilog)), *PLACEMENT_FILES]
    if route:
        names += [f"{_ROUTED}/{name}" for name in (NETLIST, CONFIGURATION, *PLACEMENT_FILES)]
    return names


class Job:
    """Maps a design in `folder`, which `route` can go on from. Each step adds to `result`."""

    def __init__(self, design: Design, chip: Device, folder: Path, result: Synthesis) -> None:
        self.design, self.folder, self._chip = design, folder, chip
        self.result = replace(result, harness_cells=harness_cells(design, chip))
        self._fit = Fit(design, chip, folder / "trials")
        if (need := self._fit.hopeless()) is None:
            area = measure_area(design, chip, folder)
            self.result, need = replace(self.result, area=area), self._fit.measured(design, area)
        self._share = need.share
        if need.share > 1:
            self.result = replace(self.result, reason=str(need))
        elif chip.family.router is None:
            self._skip(f"placing, routing and timing, as {chip.name} has only Yosys's area figures")

    def route(self) -> None:
        chip, routed, result = self._chip, self.folder / _ROUTED, self.result
        pins = write_harnessed(self.design, self.folder / NETLIST, chip, routed)
        dsps = result.area.dsps if result.area else 0
        try:
            mhz = place_and_route(
                chip, routed, seed=result.seed, target_mhz=_TARGET_MHZ, pins=pins, dsps=dsps
            )
        except NoRoomError as error:
            self.result = replace(result, reason=str(error))
            return
        mhz, clocks = round(mhz, 2), result.clocks_per_frame
        self.result = replace(
            result,
            fmax_mhz=mhz,
            cell_generations_per_second=round(mhz * 1e6 * self.design.generations_per_clock),
            frames_per_second=mhz * 1e6 / clocks if clocks else None,
        )
        if result.dsps and not chip.router.times_dsps:
            self._skip(
                f"paths through the DSPs, which {chip.router.tool} cannot time, "
                "so the true clock may be lower; with --no-dsp, every path is timed"
            )

    def size_that_fits(self) -> tuple[int, int] | None:
        """For a design that does not. One that only failed to route gets more room."""
        if self._share > 1:
            return self._fit.smaller_size(self._share)
        return self._fit.smaller_size(self._share, fill=0.8 * self._share)

    def _skip(self, what: str) -> None:
        self.result = replace(self.result, skipped=(*self.result.skipped, what))
