"""How many clocks a frame of video takes.

In a stream, that is its beats and the pause after them, or its source's raster if that is longer.
A frame engine loads a picture, runs and sends the result, one after another.
"""

from dataclasses import dataclass, replace

from cnn_hdl.designs.design import Design, manifest_of
from cnn_hdl.designs.lanes import store_port_lanes
from cnn_hdl.designs.program_design import ProgramDesign, lowered_of
from cnn_hdl.frame.control import PLANNING_CLOCKS
from cnn_hdl.interface.manifest import FrameManifest, StreamManifest, VideoManifest
from cnn_hdl.interface.program_manifest import ProgramFrameManifest
from cnn_hdl.program.instructions import Branch, instructions_for
from cnn_hdl.program.operations import Lowered
from cnn_model import InputError, Network, Program
from cnn_model.analysis.settling import settling
from cnn_model.fixed import whole
from cnn_model.network import asked_length, system_of

_TURNAROUND_CLOCKS = 32  # at least the latency of both ports, and of an engine's changes of state
# The totals of CTA-861's formats at 60 frames a second: 1080p60 is 2200 x 1125 x 60 = 148.5 MHz.
_USUAL_RASTERS = {
    (640, 480): (800, 525),
    (1280, 720): (1650, 750),
    (1920, 1080): (2200, 1125),
    (3840, 2160): (4400, 2250),
}

Raster = tuple[int, int]  # a frame's columns and rows, with its blanking


class NoFrameRateError(InputError):
    """The design has no frames, or nothing says how long one takes."""


@dataclass(frozen=True)
class FrameWork:
    """What a design does to each frame. It holds as well at other lanes and stages."""

    steps: int = 1  # of a network, in the design's own unit: generations, if it is fused
    visits: tuple[int, ...] = ()  # to each of a program's instructions
    raster: Raster | None = None  # of a stream's source

    @classmethod
    def of(
        cls,
        design: Design,
        steps: int | None = None,
        generations: int | None = None,
        rounds: int | None = None,
        raster: Raster | None = None,
    ) -> "FrameWork":
        raster = _raster(design, raster)
        return replace(cls._run(design, steps, generations, rounds), raster=raster)

    @classmethod
    def _run(
        cls, design: Design, steps: int | None, generations: int | None, rounds: int | None
    ) -> "FrameWork":
        manifest, subject = manifest_of(design), design.network
        if isinstance(design, ProgramDesign):
            if (steps, generations) != (None, None):
                who = "a program" if isinstance(subject, Program) else "here the template's file"
                raise InputError(f"{who} sets its own steps; --rounds counts its open loops")
            is_engine = isinstance(manifest, ProgramFrameManifest)
            if rounds is not None and not is_engine:
                raise InputError("a stream has no open loop, so it takes no --rounds")
            return cls(visits=_visits(lowered_of(design), rounds) if is_engine else ())
        assert isinstance(subject, Network)
        if rounds is not None:
            raise InputError("--rounds is for a program; a template takes --steps")
        asked = asked_length(subject.template, steps, generations)
        if not isinstance(manifest, VideoManifest):
            mend = "give --arch stream or --arch frame"
            if asked is not None:
                raise InputError(f"an array's figures do not depend on a run's length; {mend}")
            raise NoFrameRateError(f"an array has no frames of video; {mend}")
        length = manifest.possible_length(asked)
        length = _usual_length(subject) if length is None else length
        return cls(steps=-(-length // manifest.steps_per_clock))

    def clocks(self, design: Design) -> int:
        """From one frame's start to the next one's, if source, sink and software keep up."""
        manifest = manifest_of(design)
        if isinstance(manifest, StreamManifest):
            own = _words(manifest, manifest.lanes) + manifest.blanking
            return max(own, self._raster_clocks(manifest.lanes))
        assert isinstance(manifest, FrameManifest)
        if isinstance(manifest, ProgramFrameManifest):
            course = zip(self.visits, manifest.instructions, strict=True)
            run = sum(visits * each.clocks for visits, each in course) + manifest.closing_clocks
        else:
            run = self._passes(manifest, manifest.stages) * manifest.pass_clocks + PLANNING_CLOCKS
        return run + _transfers(manifest, manifest.lanes)

    def least_clocks(self, like: VideoManifest, lanes: int, stages: int) -> int:
        """A lower bound on `clocks` for a design that has not been made: its beats alone."""
        if isinstance(like, StreamManifest):
            return max(_words(like, lanes), self._raster_clocks(lanes))
        return self._passes(like, stages) * _words(like, lanes) + _transfers(like, lanes)

    def _raster_clocks(self, lanes: int) -> int:
        return -(-self.raster[0] * self.raster[1] // lanes) if self.raster else 0

    def _passes(self, manifest: VideoManifest, stages: int) -> int:
        if isinstance(manifest, ProgramFrameManifest):
            course = zip(self.visits, manifest.instructions, strict=True)
            return sum(visits for visits, each in course if each.has_a_pass)
        return -(-self.steps // stages)


def _raster(design: Design, given: Raster | None) -> Raster | None:
    size = design.width, design.height
    if not isinstance(manifest_of(design), StreamManifest):
        if given is not None:
            raise InputError("only a stream keeps pace with a --raster; give --arch stream")
        return None
    if given is None:
        return _USUAL_RASTERS.get(size)
    if not isinstance(given, tuple | list) or len(given) != 2:
        raise InputError(f"the raster must be columns and rows, as (2200, 1125), not {given!r}")
    columns, rows = (whole(side, "a side of the raster", 1) for side in given)
    if columns < design.width or rows < design.height:
        raise InputError(
            f"the raster {columns}x{rows} is the picture with its blanking, "
            f"so it must be at least {design.width}x{design.height}"
        )
    return columns, rows


def _words(manifest: VideoManifest, lanes: int) -> int:
    return -(-manifest.width // lanes) * manifest.height


def _transfers(manifest: VideoManifest, lanes: int) -> int:
    """An engine's load and send. Its ports take several beats for each word of its store."""
    beats = _words(manifest, lanes) * lanes // store_port_lanes(lanes, manifest.pixels)
    return (manifest.stacked + 1) * beats + _TURNAROUND_CLOCKS


def _usual_length(network: Network) -> int:
    """The template's own, else all the steps that it can need, else a rule's one generation."""
    template = network.template
    if template.steps:
        return template.steps
    if (known := settling(system_of(network))) is not None:
        return known.steps
    if template.rule is not None:
        return template.steps_per_generation
    raise NoFrameRateError(
        f"the picture decides how long {template.name!r} runs, so a frame rate needs --steps; "
        "`dtcnn run` says how many a picture takes"
    )


def _visits(lowered: Lowered, rounds: int | None) -> tuple[int, ...]:
    """How often a run comes to each instruction, if each open loop goes round `rounds` times."""
    instructions = instructions_for(lowered)
    if rounds is not None:
        rounds = whole(rounds, "rounds", 1)
    visits = [1] * len(instructions)
    for last, each in enumerate(instructions):
        if each.branch in (Branch.REPEAT, Branch.AGAIN):
            count = each.count if each.branch == Branch.REPEAT else rounds
            if count is None:
                raise NoFrameRateError(
                    f"the picture decides how often {each.statement.text!r} goes round, "
                    "so a frame rate needs --rounds"
                )
            for number in range(each.to, last + 1):
                visits[number] *= count
    return tuple(visits)
