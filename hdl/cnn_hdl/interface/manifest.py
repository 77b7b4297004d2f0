"""The manifest: all that a bench, a proof or a driver needs to know of a design.

Each architecture has a class, which says how the design is reached and what runs it can make.
`to_json` and `from_json` keep to the format that `manifest.json` has on disk.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import accumulate
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from cnn_hdl.interface.arithmetic import Arithmetic
from cnn_hdl.interface.encoding import Encoding
from cnn_hdl.interface.pixels import PixelFormat
from cnn_hdl.interface.planes import StoredPlane
from cnn_hdl.interface.port_styles import PLAIN, PortStyle, style_with
from cnn_hdl.interface.settings import Settings
from cnn_hdl.logic.module import Port
from cnn_hdl.logic.names import checked_name
from cnn_model.arguments import check_choice
from cnn_model.errors import InputError
from cnn_model.fixed import Codes, whole

LATEST_FORMAT = 3
PORT_REVISION = 2  # what the video ports promise; docs/manifest.md lists each revision

Json = dict[str, Any]

_FORMAT_1_PLANES = {"y": StoredPlane(updated=True), "u": StoredPlane(updated=False)}


@dataclass(frozen=True, kw_only=True)
class Manifest:
    architecture: ClassVar[str]

    generator: str
    name: str | None
    top: str
    files: list[str]
    template: str
    width: int
    height: int
    boundary: str | None  # a program has none of its own
    steps_per_generation: int
    steps_per_clock: int  # that one clock of an array, or one stage, takes
    signal_frac: int
    weight_frac: int
    rounding: str
    weight_rounding: str
    ports: list[Port]
    port_style: PortStyle = PLAIN
    encodings: dict[str, Encoding]  # for each plane that is stored
    planes: dict[str, StoredPlane]  # the same planes
    result: str

    @property
    def format(self) -> int:
        """The earliest that can describe the design."""
        if self.port_style != PLAIN:  # a reader of the earlier formats takes clk and rst as given
            return 3
        is_plain = self.planes.keys() <= _FORMAT_1_PLANES.keys()
        return 1 if is_plain and self.weight_rounding == "nearest" else 2

    @property
    def updated(self) -> list[str]:
        return [name for name, plane in self.planes.items() if plane.updated]

    @property
    def fixed(self) -> list[str]:
        return [plane for plane in self.encodings if plane not in self.updated]

    @property
    def cells(self) -> int:
        return self.width * self.height

    @property
    def steps_in_a_pass(self) -> int:
        """How far a picture gets by going through all the logic once."""
        return self.steps_per_clock

    @property
    def only_length(self) -> int | None:
        """The steps of every run, if the design has no choice."""
        return None

    @property
    def loads_any_state(self) -> bool:
        """Or else it takes pictures, and starts as the template says."""
        return False

    @property
    def hides_layers(self) -> bool:
        """Whether there are some that the ports do not show."""
        return False

    def as_carried(self, codes: Codes) -> Codes:
        """The codes that arrive if these are sent through the ports."""
        return codes

    def sample_steps(self) -> list[int]:
        """Where to look at a short run, so that all of the design has had a part."""
        return [passes * self.steps_in_a_pass for passes in range(5)]

    def possible_length(self, steps: int | None) -> int | None:
        """`steps`, if the design can stop there. For None, its only length if it has one."""
        if steps is not None and steps % self.steps_per_clock:
            raise InputError(
                f"a fused design takes {self.steps_per_clock} steps at a time, "
                f"so it cannot stop at {steps}"
            )
        return steps

    def to_json(self) -> Json:
        stored = {
            "format": self.format,
            "generator": self.generator,
            "architecture": self.architecture,
            "name": self.name,
            "top": self.top,
            "files": list(self.files),
            "template": self.template,
            "width": self.width,
            "height": self.height,
            "boundary": self.boundary,
            "steps_per_generation": self.steps_per_generation,
            "steps_per_clock": self.steps_per_clock,
            "signal_frac": self.signal_frac,
            "weight_frac": self.weight_frac,
            "rounding": self.rounding,
            "reset_polarity": self.port_style.polarity,
            "ports": [
                {"name": p.name, "direction": p.direction, "width": p.width, "meaning": p.meaning}
                for p in self.ports
            ],
            "encodings": {plane: each.to_json() for plane, each in self.encodings.items()},
        }
        if self.format == 1:
            return stored
        planes = {name: each._asdict() | self._way_in(name) for name, each in self.planes.items()}
        return stored | {
            "weight_rounding": self.weight_rounding,
            "planes": planes,
            "result": self.result,
        }

    def _way_in(self, plane: str) -> Json:
        """How a plane is loaded."""
        raise NotImplementedError

    @classmethod
    def from_json(cls, stored: Json) -> Self:
        """Checks everything that goes on to a tool or a bench."""
        manifest = cls(**cls._fields_in(stored))
        if manifest.result not in manifest.updated:
            raise InputError(f"the result {manifest.result!r} is not a plane that is updated")
        for plane in manifest.updated:
            if not len(manifest.encodings[plane].codes):
                raise InputError(f"the encoding of {plane} is empty")
        style, names = manifest.port_style, {port.name for port in manifest.ports}
        if not {style.clock, style.reset} <= names:
            raise InputError(
                f"reset_polarity is {style.polarity}, "
                f"so the ports must include {style.clock} and {style.reset}"
            )
        return manifest

    @classmethod
    def _fields_in(cls, stored: Json) -> Json:
        files = stored["files"]
        if not isinstance(files, list) or not all(isinstance(name, str) for name in files):
            raise InputError("files must be a list of names")
        described = ("generator", "name", "template", "boundary", "weight_frac", "rounding")
        return {
            **{key: stored.get(key) for key in (*described, "steps_per_generation")},
            "weight_rounding": stored.get("weight_rounding", "nearest"),
            "planes": _planes(stored),
            "result": stored["result"] if stored["format"] > 1 else "y",
            **_counts(stored, "width", "height", "signal_frac", "steps_per_clock"),
            "top": checked_name(stored["top"]),
            "files": files,
            "ports": [_port(port) for port in stored["ports"]],
            "encodings": {
                checked_name(plane): Encoding.from_json(each)
                for plane, each in stored["encodings"].items()
            },
        }


@dataclass(frozen=True, kw_only=True)
class ArrayManifest(Manifest):
    """Rows of stored words shift in and out."""

    architecture = "array"

    reset: dict[str, int]  # each plane's word after a reset
    # "cells" has cell n of a plane P on the net P[n], and "rows" has row n on P_bit0[n] and so on.
    layout: str = "cells"

    @property
    def loads_any_state(self) -> bool:
        return True

    @property
    def shifts(self) -> dict[str, str]:
        """The port that shifts each plane."""
        return {plane: shift_port(plane, plane in self.updated) for plane in self.encodings}

    def to_json(self) -> Json:
        return super().to_json() | {"reset": dict(self.reset), "layout": self.layout}

    def _way_in(self, plane: str) -> Json:
        out = f"{plane}_out" if plane in self.updated else None
        return {"shift": self.shifts[plane], "in": f"{plane}_in", "out": out}

    @classmethod
    def _fields_in(cls, stored: Json) -> Json:
        reset = {plane: whole(word, "a reset word", 0) for plane, word in stored["reset"].items()}
        layout = stored.get("layout", "cells")
        check_choice(layout, "the layout", ("cells", "rows"))
        return super()._fields_in(stored) | {"reset": reset, "layout": layout}


class Tap(NamedTuple):
    """The nets at which a bench watches the output of a stage."""

    restart: str
    advance: str
    planes: dict[str, str]
    lag: int  # advances from a restart to the picture's first beat


@dataclass(frozen=True, kw_only=True)
class VideoManifest(Manifest):
    """Pictures come and go as AXI4-Stream video, and pass through a chain of stages."""

    stages: int
    lanes: int
    port_revision: int = PORT_REVISION
    pixels: PixelFormat
    pictures: int  # in each input pixel
    picture_names: list[str]  # from the lowest. Format 1 does not say
    port_lanes: int
    taps: list[Tap]
    line_beats: int  # in a row as the stages see it
    halo: tuple[int, int]  # the rows and beats that a torus repeats on each side
    registers: dict[str, int] = field(default_factory=dict)  # addresses
    settings: Settings | None = None
    arithmetic: list[Arithmetic] | None = None  # each kind of stage. Older manifests do not say

    @property
    def format(self) -> int:
        return max(super().format, 2 if self.pixels.kind == "bit" or self.settings else 1)

    @property
    def beats(self) -> int:
        """In a row of the picture, as the stages take it."""
        return -(-self.width // self.lanes)

    @property
    def stacked(self) -> int:
        """How many pictures stand one below another in a frame that comes in."""
        return len(self.picture_names) if self.settings and self.settings.store else 1

    def frame_of(self, pictures: Mapping[str, Codes]) -> Codes:
        """The codes to send for these inputs, by line, column and field of the pixel."""
        given = list(pictures.values())
        if self.settings is not None and self.settings.programmable is not None:
            given = [pictures.get(name, given[0]) for name in self.picture_names]
        if self.stacked > 1:
            return np.concatenate(given)[..., None]
        return np.stack(given[: self.pictures], axis=-1)

    def at_size(self, width: int, height: int) -> Self:
        """A resizable design, as it is once it has been given this size."""
        line_beats = width // self.lanes + 2 * self.halo[1]
        return replace(self, width=width, height=height, line_beats=line_beats)

    @property
    def _growth(self) -> tuple[int, int]:
        assert self.settings is not None and self.settings.resizing is not None
        return self.settings.resizing.growth

    @property
    def steps_in_a_pass(self) -> int:
        return self.stages * self.steps_per_clock

    @property
    def hides_layers(self) -> bool:
        return len(self.updated) > 1

    @property
    def lag(self) -> int:
        """Of the whole chain, in beats."""
        return self.taps[-1].lag

    def as_carried(self, codes: Codes) -> Codes:
        return self.pixels.from_port(self.pixels.to_port(codes))

    def _way_in(self, plane: str) -> Json:
        start, names = self.planes[plane].start, self.picture_names
        return {"low_bit": names.index(start) * self.pixels.bits if start in names else None}

    def to_json(self) -> Json:
        links = [
            {"restart": tap.restart, "advance": tap.advance, **tap.planes, "lag": tap.lag}
            for tap in self.taps
        ]
        kinds = self.arithmetic
        return super().to_json() | {
            "stages": self.stages,
            "lanes": self.lanes,
            "port_revision": self.port_revision,
            "video": {
                "pixels": self.pixels.kind,
                "bits": self.pixels.bits,
                "pictures": self.pictures,
                "lanes": self.port_lanes,
                **({"order": self.picture_names} if self.format > 1 else {}),
            },
            "taps": {"links": links, "line_beats": self.line_beats, "halo": list(self.halo)},
            **({"registers": dict(self.registers)} if self.registers else {}),
            **({"settings": self.settings.to_json(self.registers)} if self.settings else {}),
            **({} if kinds is None else {"arithmetic": [k.to_json(self.encodings) for k in kinds]}),
        }

    @classmethod
    def _fields_in(cls, stored: Json) -> Json:
        video, taps = stored["video"], stored["taps"]
        rows, beats = (whole(count, "a tap's offset", 0) for count in taps["halo"])
        if len(taps["links"]) != cls._taps_due(stored):
            raise InputError("there must be one tap for each stage")
        addresses = {
            name: whole(at, "an address", 0) for name, at in stored.get("registers", {}).items()
        }
        settings = (
            Settings.from_json(stored["settings"], addresses) if "settings" in stored else None
        )
        if (kinds := stored.get("arithmetic")) is not None:
            kinds = [Arithmetic.from_json(each, stored["encodings"]) for each in kinds]
        return super()._fields_in(stored) | {
            **_counts(stored, "stages", "lanes"),
            "port_style": style_with(stored.get("reset_polarity", PLAIN.polarity)),
            "picture_names": video["order"] if stored["format"] > 1 else [],
            **_counts(video, "pictures"),
            **_counts(taps, "line_beats"),
            "port_revision": whole(stored.get("port_revision", 1), "port_revision", 1),
            "pixels": PixelFormat(video["pixels"], stored["signal_frac"]),
            "port_lanes": whole(video["lanes"], "lanes", 1),
            "taps": [_tap(link, cls._tapped_planes(stored)) for link in taps["links"]],
            "halo": (rows, beats),
            "registers": addresses,
            "settings": settings,
            "arithmetic": kinds,
        }

    @classmethod
    def _taps_due(cls, stored: Json) -> int:
        return whole(stored["stages"], "stages", 1)

    @classmethod
    def _tapped_planes(cls, stored: Json) -> list[str]:
        return [name for name, plane in _planes(stored).items() if plane.updated]


@dataclass(frozen=True, kw_only=True)
class StreamManifest(VideoManifest):
    """Revision 1 of the ports does not state its timing, which is then 0 here."""

    architecture = "stream"

    blanking: int
    latency: int

    @property
    def only_length(self) -> int:
        return self.steps_in_a_pass

    @property
    def lag(self) -> int:
        return max(super().lag, self.blanking - 1)

    def at_size(self, width: int, height: int) -> Self:
        change = self._growth[0] * (width // self.lanes - self.beats)
        sized = super().at_size(width, height)
        return replace(sized, blanking=self.blanking + change, latency=self.latency + change)

    def sample_steps(self) -> list[int]:
        return [self.only_length]

    def possible_length(self, steps: int | None) -> int:
        if steps not in (None, self.only_length):
            raise InputError(
                f"a stream of {self.stages} stage(s) takes {self.only_length} step(s), not {steps}"
            )
        return self.only_length

    def to_json(self) -> Json:
        return super().to_json() | {"blanking": self.blanking, "latency": self.latency}

    @classmethod
    def _fields_in(cls, stored: Json) -> Json:
        return super()._fields_in(stored) | _timing(stored, "blanking", "latency")


@dataclass(frozen=True, kw_only=True)
class FrameManifest(VideoManifest):
    """AXI4-Lite registers start the runs. `pass_clocks` is 0 for revision 1 of the ports."""

    architecture = "frame"

    pass_clocks: int
    group: int  # stages in each, counted from the last

    @property
    def format(self) -> int:
        return 3 if self.group < self.stages else super().format

    @property
    def middle_counts(self) -> range:
        """The steps of a short pass that enters at each group but the last."""
        return range(self.group + 1, self.stages, self.group)

    def working_stages(self, count: int) -> list[int]:
        """Those that take a pass's `count` steps, from 0.

        It enters at the latest group that leaves enough, and the last group's first ones rest.
        """
        entry = max(self.stages - -(-count // self.group) * self.group, 0)
        last_group, resting = self.stages - self.group, self.stages - entry - count
        return [*range(entry, last_group), *range(last_group + resting, self.stages)]

    @property
    def lag(self) -> int:
        return self.pass_clocks - self.beats * self.height if self.settings else super().lag

    def at_size(self, width: int, height: int) -> Self:
        clocks = self.pass_clocks + self.clocks_gained(self._growth, width, height)
        return replace(super().at_size(width, height), pass_clocks=clocks)

    def clocks_gained(self, growth: tuple[int, int], width: int, height: int) -> int:
        """By a pass, from the present size to this one."""

        def clocks(beats: int, rows: int) -> int:
            return beats * rows + growth[0] * beats + growth[1] * rows

        return clocks(width // self.lanes, height) - clocks(self.beats, self.height)

    def sample_steps(self) -> list[int]:
        """The second run has a full pass and a short one, and any others enter at other groups."""
        counts = accumulate((0, 1, self.stages + 1, *self.middle_counts))
        return [count * self.steps_per_clock for count in counts]

    def to_json(self) -> Json:
        grouped = {"group": self.group} if self.group < self.stages else {}
        return super().to_json() | {"pass_clocks": self.pass_clocks} | grouped

    @classmethod
    def _fields_in(cls, stored: Json) -> Json:
        if "registers" not in stored:
            raise KeyError("registers")
        fields = super()._fields_in(stored) | _timing(stored, "pass_clocks")
        stages = fields["stages"]
        return fields | {"group": whole(stored.get("group", stages), "group", 1, stages)}


def shift_port(plane: str, updated: bool) -> str:
    """The planes that a step changes move together, and each of the others alone."""
    return "shift" if updated else f"{plane}_shift"


def _planes(stored: Json) -> dict[str, StoredPlane]:
    if stored["format"] == 1:
        return {name: _FORMAT_1_PLANES[name] for name in stored["encodings"]}
    return {name: StoredPlane.from_json(stored["planes"][name]) for name in stored["encodings"]}


def _counts(holder: Mapping[str, Any], *keys: str) -> dict[str, int]:
    return {key: whole(holder[key], key, 1) for key in keys}


def _timing(stored: Json, *keys: str) -> dict[str, int]:
    return _counts(stored, *keys) if stored.get("port_revision", 1) > 1 else dict.fromkeys(keys, 0)


def _port(port: Json) -> Port:
    width = whole(port["width"], "a port's width", 1)
    if port["direction"] not in ("input", "output"):
        raise InputError(f"a port's direction cannot be {port['direction']!r}")
    return Port(checked_name(port["name"]), port["direction"], width)


def _tap(link: Json, planes: list[str]) -> Tap:
    nets = {plane: checked_name(link[plane]) for plane in planes}
    lag = whole(link["lag"], "a tap's offset", 0)
    return Tap(checked_name(link["restart"]), checked_name(link["advance"]), nets, lag)
