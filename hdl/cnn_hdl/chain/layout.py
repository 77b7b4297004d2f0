"""The shape of a stream, which every module of a design must agree on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from cnn_hdl.datapath import Datapath
from cnn_hdl.interface.programmable import SETTABLE, SETTABLE_OR_WRAP
from cnn_hdl.logic.arithmetic import weighted_sum
from cnn_hdl.logic.circuit import Circuit
from cnn_hdl.logic.clocked import Clocked
from cnn_hdl.logic.lag import Lag
from cnn_hdl.logic.word import Word

BEYOND = "beyond"  # a plane of flags, set outside a constant boundary
_SHORTEST_LINE = 3  # beats, since a line buffer is a RAM and a register
_TIMER_LUTS = 24  # roughly, for the wait before a pass enters a later group


def earlier(plane: str) -> str:
    """The plane that holds this one as it was a generation ago, to tell when it has settled."""
    return f"{plane}_earlier"


@dataclass(frozen=True, kw_only=True)
class Layout:
    """If it is `resizable`, its size is the greatest, and its width a multiple of the lanes."""

    width: int
    height: int
    lanes: int
    stages: int
    radius: int
    boundary: int | str
    loaded_planes: Mapping[str, int]  # bits for each pixel
    updated: Sequence[str]
    result: str
    gaps: bool  # whether beats come with pauses between them
    resizable: bool = False
    bypass: bool = False  # whether a short pass can leave stages out
    carries_earlier: bool = False  # whether each updated plane has its `earlier` beside it
    stores_earlier: bool = False  # whether those must outlast a stage

    @cached_property
    def planes(self) -> dict[str, int]:
        """The bits for each pixel of all that goes through a stage."""
        compared = self.updated if self.carries_earlier else ()
        return {**self.loaded_planes, **{earlier(p): self.loaded_planes[p] for p in compared}}

    @property
    def carried(self) -> dict[str, str]:
        """Each plane that takes no step, and the plane that it comes out equal to."""
        carried = {plane: plane for plane in self.planes if plane not in self.updated}
        if self.carries_earlier and not self.stores_earlier:
            carried |= {earlier(plane): plane for plane in self.updated}
        return carried

    @property
    def stored_planes(self) -> list[str]:
        return list(self.planes if self.stores_earlier else self.loaded_planes)

    @property
    def tallied_planes(self) -> list[str]:
        return [*self.updated, *map(earlier, self.updated)]

    @cached_property
    def group(self) -> int:
        """The stages in each group, counted from the last. It is the size of least logic.

        A short pass enters at the start of a group, and only in the last is a stage bypassed alone.
        Either takes a selector for each bit, so n stages need about 2 * sqrt(n) of those.
        """
        stepped = self.lanes * sum(self.planes[plane] for plane in self.updated)
        stored = self.lanes * sum(self.planes[plane] for plane in self.stored_planes)

        def cost(size: int) -> int:
            groups = -(-self.stages // size)
            entering = groups * stored + (groups - 1) * _TIMER_LUTS if groups > 1 else 0
            return (size - 1) * stepped + entering

        return min(range(self.stages, 0, -1), key=cost) if self.bypass else self.stages

    @property
    def entries(self) -> list[int]:
        """How many stages come before each group but the first."""
        return list(reversed(range(self.stages - self.group, 0, -self.group)))

    def bits(self, plane: str) -> int:
        return 1 if plane == BEYOND else self.planes[plane]

    @property
    def beats(self) -> int:
        """In a row of the picture. The last may be partly empty."""
        return -(-self.width // self.lanes)

    @property
    def spare_lanes(self) -> int:
        """In a row's last beat."""
        return -self.width % self.lanes

    @property
    def words(self) -> int:
        """Beats in the picture."""
        return self.beats * self.height

    @property
    def side_beats(self) -> int:
        """How many beats on each side a beat's neighbours reach into."""
        return -(-self.radius // self.lanes) if self.beats > 1 else 0

    @property
    def has_borders(self) -> bool:
        return self.radius > 0 and self.boundary != "wrap"

    @property
    def reach(self) -> int:
        """How many pixels away a cell can make itself felt, through all the stages."""
        return self.stages * self.radius

    @cached_property
    def halo(self) -> tuple[int, int]:
        """The rows and beats of a torus that are repeated on each side.

        The stages know nothing of the wrap, so each spoils one more radius of this margin.
        But a row that is one beat wraps by wiring.
        """
        if self.boundary not in ("wrap", SETTABLE_OR_WRAP):
            return 0, 0
        if self.beats == 1:
            return self.reach, 0
        rows_passed = -(-self.reach // self.width)  # each of which ends in spare lanes
        return self.reach, -(-(self.reach + rows_passed * self.spare_lanes) // self.lanes)

    @property
    def has_a_seam(self) -> bool:
        """Whether spare lanes lie between a row and its halo."""
        return self.halo[1] > 0 and self.spare_lanes > 0

    @property
    def line_beats(self) -> int:
        """In a row as the stages see it."""
        return self.beats + 2 * self.halo[1]

    def lag_of(self, lines: int, beats: int) -> Lag:
        return Lag(beats, lines) if self.resizable else Lag(beats + lines * self.line_beats)

    @property
    def boundary_is_settable(self) -> bool:
        return self.boundary in (SETTABLE, SETTABLE_OR_WRAP)

    def wraps_in(self, circuit: Circuit) -> Word:
        if self.boundary == SETTABLE_OR_WRAP:
            return circuit.setting("wraps", 1, "the picture is a torus")
        return Word.constant(int(self.boundary == "wrap"))

    def rows_in(self, circuit: Circuit) -> Word:
        return circuit.setting("rows", self.height, "in the picture")

    def beats_in(self, circuit: Circuit) -> Word:
        return circuit.setting("beats", self.beats, "in a row")

    def line_beats_in(self, circuit: Circuit) -> Word:
        """With the halo, if the picture wraps. It is a register, and follows the settings."""
        if not self.halo[1]:
            return self.beats_in(circuit)
        if (name := f"beats_with_halo{self.halo[1]}") not in circuit.nets:
            margins = [(self.beats_in(circuit), 1), (self.wraps_in(circuit), 2 * self.halo[1])]
            Clocked(circuit).register(name, weighted_sum(circuit, f"{name}_next", margins))
        return circuit[name].at_most(self.line_beats)

    @property
    def smallest(self) -> tuple[int, int]:
        """The least width and height, if it is resizable."""
        rows, beats = self.halo
        return self.lanes * max(_SHORTEST_LINE, self.side_beats, beats), max(rows, 1)

    def growth(self, lag: Lag) -> tuple[int, int]:
        """The clocks that a pass gains with each beat and each row, beside one for each word."""
        rows, beats = self.halo
        return lag.lines + rows, 2 * beats

    @property
    def sweep_beats(self) -> int:
        """From the halo's first beat to the picture's last."""
        rows, beats = self.halo
        return (rows + self.height - 1) * self.line_beats + beats + self.beats


def layout_for(datapath: Datapath, stages: int, **shape: Any) -> Layout:
    system = datapath.system
    return Layout(
        stages=stages,
        radius=system.radius,
        boundary=system.boundary,
        loaded_planes={plane: each.bits for plane, each in datapath.encodings.items()},
        updated=system.updated,
        result=system.result,
        **shape,
    )
