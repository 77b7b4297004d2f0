"""`find_design`: the smallest design that reaches a frame rate.

Routing takes far longer than mapping, so designs are routed in order of their mapped size, and the
first that is fast enough ends the search. Two assumptions spare most of the others: more lanes or
stages never make a design smaller, and they never raise its clock by much.
"""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from cnn_hdl.designs.design import Design, manifest_of
from cnn_hdl.designs.lanes import MAX_LANES
from cnn_hdl.interface.manifest import FrameManifest, VideoManifest
from cnn_hdl.interface.program_manifest import ProgramManifest
from cnn_hdl.program.pipeline import MAX_STAGES
from cnn_hdl.synthesis.devices import Device, device_named
from cnn_hdl.synthesis.flow import checked_output, keep
from cnn_hdl.synthesis.frames import FrameWork, Raster
from cnn_hdl.synthesis.job import Job, Synthesis, blank_result, with_versions
from cnn_model import InputError
from cnn_model.arguments import check_callback, check_instance
from cnn_model.fixed import whole
from cnn_model.support.atomic import PathLike
from cnn_model.support.processes import scratch_folder

_BEYOND_ANY_CHIP_MHZ = 500
_CLOCK_SPREAD = 1.25  # how far above the best clock so far another design's might be


class Candidate(NamedTuple):
    """A design that a search mapped. Its `synthesis` has a clock only if it was routed too."""

    lanes: int
    stages: int
    design: Design
    synthesis: Synthesis


@dataclass(frozen=True, kw_only=True)
class Search:
    """What `find_design` found. `best` is None if no design reaches the rate."""

    best: Candidate | None
    candidates: list[Candidate]  # those that were mapped, by lanes and then stages
    ceiling_mhz: float  # no design that needs a higher clock was routed


class _Shape(NamedTuple):
    lanes: int
    stages: int

    def holds(self, other: "_Shape") -> bool:
        return self.lanes >= other.lanes and self.stages >= other.stages


def find_design(
    make: Callable[..., Design],
    device: str,
    *,
    fps: float,
    lanes: Iterable[int] | None = None,
    stages: Iterable[int] | None = None,
    seed: int = 1,
    speed_grade: int | None = None,
    dsps: bool = True,
    steps: int | None = None,
    generations: int | None = None,
    rounds: int | None = None,
    raster: Raster | None = None,
    output: PathLike | None = None,
    overwrite: bool = False,
    progress: Callable[[str], None] | None = None,
) -> Search:
    """Find the design of fewest logic cells that reaches `fps` frames a second on a chip.

    `make()` gives a stream or a frame engine, and `make(lanes=..., stages=...)` its variants, as
    `partial(Frame, network, width=640, height=480)` does. `lanes` and `stages` list the values to
    try, in place of the usual ones. Only a template's frame engine has its stages varied, since
    they are part of what any other design computes.

    `output` gets the best design's files, and `progress` a line before each run of a tool. The
    other arguments are those of `synthesise`.
    """
    check_callback(progress, "progress")
    chip = device_named(device, speed_grade, dsps)
    if fps is None:
        raise InputError("--search needs a rate to reach; give --fps")
    blank = blank_result(chip, seed, fps)
    if chip.family.router is None:
        raise InputError(f"{chip.name} gives no clock figure, so --search needs another device")
    if not callable(make):
        raise InputError("find_design takes a function that makes designs, such as a partial")
    first = make()
    check_instance(first, Design)
    work, like = FrameWork.of(first, steps, generations, rounds, raster), manifest_of(first)
    assert isinstance(like, VideoManifest)
    has_free_stages = isinstance(like, FrameManifest) and not isinstance(like, ProgramManifest)
    if stages is None:
        stages = _usual_stages(work.steps) if has_free_stages else [like.stages]
    elif not has_free_stages:
        raise InputError("only a template's frame engine can have its stages searched")
    depths = _counts(stages, "stages", MAX_STAGES)
    widths = _usual_lanes(like.width) if lanes is None else _counts(lanes, "lanes", MAX_LANES)

    def variant(shape: _Shape) -> Design:
        return make(**shape._asdict()) if has_free_stages else make(lanes=shape.lanes)

    if lanes is not None:  # the caller's own are refused aloud
        for width in widths:
            variant(_Shape(width, depths[0]))
    shapes = [_Shape(width, depth) for width in widths for depth in depths]
    least_mhz = {shape: fps * work.least_clocks(like, *shape) / 1e6 for shape in shapes}
    checked_output(output, first, True, overwrite)
    with scratch_folder() as folder:
        blank = with_versions(replace(blank, raster=work.raster), chip)
        searcher = _Searcher(variant, work, chip, blank, folder, least_mhz, progress or _quiet)
        best = searcher.smallest()
        if best is not None:
            job = searcher.jobs[best]
            keep(job.folder, checked_output(output, job.design, True, overwrite))
    tried = {s: Candidate(*s, job.design, job.result) for s, job in sorted(searcher.jobs.items())}
    return Search(
        best=None if best is None else tried[best],
        candidates=list(tried.values()),
        ceiling_mhz=searcher.ceiling_mhz,
    )


def _quiet(line: str) -> None:
    pass


@dataclass
class _Searcher:
    variant: Callable[[_Shape], Design]
    work: FrameWork
    chip: Device
    blank: Synthesis
    folder: Path
    open_shapes: dict[_Shape, float]  # with the least MHz that each can need
    progress: Callable[[str], None]

    def __post_init__(self) -> None:
        self.jobs: dict[_Shape, Job] = {}

    @property
    def ceiling_mhz(self) -> float:
        return _CLOCK_SPREAD * max(self._clocks) if self._clocks else _BEYOND_ANY_CHIP_MHZ

    def smallest(self) -> _Shape | None:
        best = None
        while (shape := self._next()) is not None:
            if best is not None and self._least_cells(shape) >= self._least_cells(best):
                break
            if shape not in self.jobs:
                self._map(shape)
                continue
            self.progress(f"routing {_described(shape)}")
            self.jobs[shape].route()
            del self.open_shapes[shape]
            if self.jobs[shape].result.ok:
                best = shape
        return best

    @property
    def _clocks(self) -> list[float]:
        return [mhz for job in self.jobs.values() if (mhz := job.result.fmax_mhz)]

    def _next(self) -> _Shape | None:
        """The one that may be smallest. But a first clock rules out so many that it goes first."""
        ceiling, too_large = self.ceiling_mhz, [s for s in self.jobs if not self._fits(s)]
        hopeful = [
            shape
            for shape, mhz in self.open_shapes.items()
            if mhz <= ceiling and not any(map(shape.holds, too_large))
        ]
        mapped = [shape for shape in hopeful if shape in self.jobs]
        return min(
            mapped if mapped and not self._clocks else hopeful,
            key=lambda shape: (self._least_cells(shape), shape.lanes * shape.stages),
            default=None,
        )

    def _fits(self, shape: _Shape) -> bool:
        return self.jobs[shape].result.fits

    def _least_cells(self, shape: _Shape) -> int:
        """Its own once it is mapped, and until then the most of any design that it holds."""
        known = [shape] if shape in self.jobs else filter(shape.holds, self.jobs)
        areas = (self.jobs[each].result.area for each in known)
        return max((area.logic_cells for area in areas if area), default=0)

    def _map(self, shape: _Shape) -> None:
        design = None
        with suppress(InputError):  # such as lanes that do not fill bytes
            design = self.variant(shape)
        if design is None:
            del self.open_shapes[shape]
            return
        result = replace(self.blank, clocks_per_frame=self.work.clocks(design))
        self.open_shapes[shape] = result.required_mhz or 0
        if self.open_shapes[shape] <= self.ceiling_mhz:
            self.progress(f"mapping {_described(shape)}")
            folder = self.folder / f"{shape.lanes}x{shape.stages}"
            self.jobs[shape] = Job(design, self.chip, folder, result)


def _described(shape: _Shape) -> str:
    return f"--lanes {shape.lanes} with {shape.stages} stage(s)"


def _counts(given: Iterable[int], name: str, most: int) -> list[int]:
    if not isinstance(given, Iterable) or not (counts := {whole(n, name, 1, most) for n in given}):
        raise InputError(f"{name} must list the numbers to try, such as [1, 2, 4]")
    return sorted(counts)


def _usual_lanes(width: int) -> list[int]:
    """Those that divide a line, and the powers of two, up to a line of whole bytes."""
    most = min(-(-width // 8) * 8, MAX_LANES)
    return [n for n in range(1, most + 1) if width % n == 0 or n.bit_count() == 1]


def _usual_stages(steps: int) -> list[int]:
    """1, 2, 3, 4, 6, 8, 12 and so on, each cut to the fewest that need no more passes."""
    steps = max(steps, 1)
    ladder = (base << shift for base in (1, 3) for shift in range(MAX_STAGES.bit_length()))
    passes = {-(-steps // stages) for stages in ladder if stages <= MAX_STAGES}
    return sorted({-(-steps // count) for count in passes})
