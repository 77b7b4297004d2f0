"""What a network's stream and its frame engine have in common as designs."""

from abc import abstractmethod
from functools import cached_property
from inspect import signature
from typing import Any, Self

from cnn_hdl.chain.layout import Layout, layout_for
from cnn_hdl.designs.lanes import checked_lanes, lanes_at
from cnn_hdl.designs.network_design import NetworkDesign
from cnn_hdl.designs.run_time import RunTime
from cnn_hdl.designs.settable import Settable, sizes_for
from cnn_hdl.designs.video_ends import VideoEnds
from cnn_hdl.interface.manifest import Tap
from cnn_hdl.interface.pixels import PixelFormat
from cnn_hdl.interface.port_styles import style_named
from cnn_hdl.logic.module import Module
from cnn_hdl.program.pipeline import MAX_STAGES
from cnn_model import Network, Program
from cnn_model.analysis.settling import ends_binary
from cnn_model.fixed import whole

_PICTURES = {
    "input": "the picture u",
    "second": "the initial y",
    "bias_map": "the bias map",
    "mask": "the mask",
}


class Streaming(NetworkDesign):
    def __new__(cls, network: object = None, **options: Any) -> Any:
        kind = cls._kind_for(isinstance(network, Program), bool(options.get("programmable")))
        return super().__new__(kind) if issubclass(kind, cls) else kind(network, **options)

    @classmethod
    @abstractmethod
    def _kind_for(cls, is_a_program: bool, programmable: bool) -> Any:
        """The class that makes such a design."""

    def __init__(
        self,
        network: Network | Program,
        *,
        width: int,
        height: int,
        fuse: bool = False,
        stages: int = 1,
        lanes: int = 1,
        pixels: str = "code",
        ports: str = "plain",
        name: str | None = None,
        resizable: bool = False,
        programmable: bool = False,
        fix_parameters: bool = False,
        weight_bits: int | None = None,
        memories: int | None = None,
        instructions: int | None = None,
    ) -> None:
        """A chain of `stages`, each of which takes `lanes` pixels a clock.

        `pixels` is what `tdata` carries: "code" for signed codes, "grey8" for 8-bit video, or
        "bit". A program takes the network's place, and then decides the stages itself.

        `ports` is "plain" for `clk` and `rst`, or "axi" for `aclk`, an active-low `aresetn`, and
        AXI4-Lite's `awprot` and `arprot`.

        Registers set the size if it is `resizable`, a program's parameters unless `fix_parameters`,
        and the template, with weights of `weight_bits` (16), if it is `programmable`. A
        programmable frame engine takes any program that fits its `memories` (6) and its
        `instructions` (128).
        """
        assert not isinstance(network, Program)
        self._run_time = RunTime(
            resizable=bool(resizable),
            programmable=bool(programmable),
            fix_parameters=bool(fix_parameters),
            weight_bits=weight_bits,
            memories=memories,
            instructions=instructions,
        )
        self._run_time.check(self.architecture, is_a_program=False)
        super().__init__(network, width=width, height=height, fuse=fuse, name=name)
        self.stages = whole(stages, "stages", 1, MAX_STAGES)
        self._port_style = style_named(ports)
        self._format = PixelFormat(pixels, network.format.signal_frac)
        self.lanes = checked_lanes(lanes, self.width, self._format)
        self._check()
        self._ends = VideoEnds(
            system=self._datapath.system if programmable else self._system,
            loaded=self._encodings,
            result=self._encodings[self._system.result],
            called=_PICTURES,
            format=self._format,
            width=self.width,
            height=self.height,
            lanes=self._port_lanes,
            word_lanes=self.lanes,
            prefix=self._prefix,
            style=self._port_style,
            sizes=self._settable.sizes,
            has_a_mode=bool(programmable),
        )
        self._ends.check_bits(lambda: ends_binary(self._system, self._only_length))

    # Otherwise help() and notebooks would show the bare parameters of __new__.
    __new__.__signature__ = signature(__init__)  # type: ignore[attr-defined]

    def resized(self, width: int, height: int) -> Self:
        lanes = lanes_at(width, self.lanes, self.width, self._format)
        options: dict[str, Any] = {
            "fuse": self.fuse,
            "name": self.name,
            "stages": self.stages,
            "pixels": self._format.kind,
            "ports": self._port_style.name,
            **vars(self._run_time),
        }
        return type(self)(self.network, width=width, height=height, lanes=lanes, **options)

    def _common_fields(self) -> dict[str, Any]:
        return super()._common_fields() | {
            **self._ends.manifest_fields(),
            "stages": self.stages,
            "lanes": self.lanes,
            "taps": self._built[1],
            "arithmetic": [kind.arithmetic for kind in self._stage_kinds],
            "line_beats": self._layout.line_beats,
            "halo": self._layout.halo,
        }

    @property
    def _only_length(self) -> int | None:
        """The steps of every run, if the design has no choice."""
        return None

    @property
    @abstractmethod
    def _layout(self) -> Layout: ...

    @property
    @abstractmethod
    def _port_lanes(self) -> int: ...

    def _check(self) -> None:
        """Refuse what this architecture cannot do."""

    @abstractmethod
    def _build(self) -> tuple[Module, list[Tap]]:
        """The top module, and a tap for each stage."""

    @cached_property
    def _built(self) -> tuple[Module, list[Tap]]:
        return self._build()

    @cached_property
    def _settable(self) -> Settable:
        size = self.width, self.height
        resizable = self._run_time.resizable
        sizes = sizes_for([self._layout], *size, self.lanes) if resizable else None
        return Settable(size=size, sizes=sizes)

    def _layout_with(self, **own: Any) -> Layout:
        size = {"width": self.width, "height": self.height, "lanes": self.lanes}
        return layout_for(
            self._datapath, self.stages, **size, resizable=self._run_time.resizable, **own
        )

    @property
    def _module(self) -> Module:
        return self._built[0]

    def _flags(self) -> list[str]:
        own = f"--arch {self.architecture} --stages {self.stages} --lanes {self.lanes}"
        return [*super()._flags(), own, f"--pixels {self._format.kind}", *self._run_time.flags()]
