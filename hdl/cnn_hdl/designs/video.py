"""What a network's stream and its frame engine have in common as designs."""

from abc import abstractmethod
from functools import cached_property
from typing import Any, ClassVar, Self

from cnn_hdl.chain.chain import Chain
from cnn_hdl.chain.layout import Layout, layout_for
from cnn_hdl.designs.network_design import NetworkDesign
from cnn_hdl.designs.program_design import ProgramDesign
from cnn_hdl.designs.video_ends import VideoEnds, checked_lanes, lanes_at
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
    _for_a_program: ClassVar[type[ProgramDesign]]

    def __new__(cls, network: object = None, **options: Any) -> Any:
        if isinstance(network, Program):
            return cls._for_a_program(network, **options)
        return super().__new__(cls)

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
    ) -> None:
        """A chain of `stages`, each of which takes `lanes` pixels a clock.

        `pixels` is what `tdata` carries: "code" for signed codes, "grey8" for 8-bit video, or
        "bit". A program takes the network's place, and then decides the stages itself.

        `ports` is "plain" for `clk` and `rst`, or "axi" for `aclk`, an active-low `aresetn`, and
        AXI4-Lite's `awprot` and `arprot`.
        """
        assert not isinstance(network, Program)
        super().__init__(network, width=width, height=height, fuse=fuse, name=name)
        self.stages = whole(stages, "stages", 1, MAX_STAGES)
        self._port_style = style_named(ports)
        self._format = PixelFormat(pixels, network.format.signal_frac)
        self.lanes = checked_lanes(lanes, self.width, self._format)
        self._check()
        self._ends = VideoEnds(
            system=self._system,
            loaded=self._encodings,
            result=self._encodings[self._system.result],
            called=_PICTURES,
            format=self._format,
            width=self.width,
            height=self.height,
            lanes=self._port_lanes,
            prefix=self._prefix,
            style=self._port_style,
        )
        self._ends.check_bits(lambda: ends_binary(self._system, self._only_length))

    def resized(self, width: int, height: int) -> Self:
        lanes = lanes_at(width, self.lanes, self.width, self._format)
        options: dict[str, Any] = {
            "fuse": self.fuse,
            "name": self.name,
            "stages": self.stages,
            "pixels": self._format.kind,
            "ports": self._port_style.name,
        }
        return type(self)(self.network, width=width, height=height, lanes=lanes, **options)

    def _common_fields(self) -> dict[str, Any]:
        return super()._common_fields() | {
            **self._ends.manifest_fields(),
            "stages": self.stages,
            "lanes": self.lanes,
            "taps": self._built[1],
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

    @abstractmethod
    def _check(self) -> None:
        """Refuse what this architecture cannot do."""

    @abstractmethod
    def _build(self) -> tuple[Module, list[Tap]]:
        """The top module, and a tap for each stage."""

    @cached_property
    def _built(self) -> tuple[Module, list[Tap]]:
        return self._build()

    @cached_property
    def _chain(self) -> Chain:
        return Chain(self._datapath, self._layout, self._prefix)

    def _layout_with(self, **own: Any) -> Layout:
        size = {"width": self.width, "height": self.height, "lanes": self.lanes}
        return layout_for(self._datapath, self.stages, **size, **own)

    @property
    def _module(self) -> Module:
        return self._built[0]

    def _flags(self) -> list[str]:
        own = f"--arch {self.architecture} --stages {self.stages} --lanes {self.lanes}"
        return [*super()._flags(), own, f"--pixels {self._format.kind}"]
