"""The shape of a stream, which every module of a design must agree on."""

from collections.abc import Mapping
from dataclasses import dataclass

EARLIER = "earlier"  # the plane with y as it was a generation ago, to tell when it has settled
BEYOND = "beyond"  # a plane of flags, set outside a constant boundary


@dataclass(frozen=True, kw_only=True)
class Layout:
    width: int
    height: int
    lanes: int
    stages: int
    radius: int
    boundary: int | str
    planes: Mapping[str, int]  # bits for each pixel
    gaps: bool  # whether beats come with pauses between them
    bypass: bool = False  # whether a stage can be told to do nothing
    stores_earlier: bool = False  # whether EARLIER must outlast a stage

    def bits(self, plane: str) -> int:
        return 1 if plane == BEYOND else self.planes[plane]

    @property
    def beats(self) -> int:
        """In a row of the picture. The last may be partly empty."""
        return -(-self.width // self.lanes)

    @property
    def side_beats(self) -> int:
        """How many beats on each side a beat's neighbours reach into."""
        return -(-self.radius // self.lanes) if self.beats > 1 else 0

    @property
    def has_borders(self) -> bool:
        return self.radius > 0 and self.boundary != "wrap"

    @property
    def halo(self) -> tuple[int, int]:
        """The rows and beats of a torus that are sent again on each side, for the stages to eat."""
        wraps = self.boundary == "wrap"
        return wraps * self.stages * self.radius, wraps * self.stages * self.side_beats

    @property
    def line_beats(self) -> int:
        """In a row as the stages see it."""
        return self.beats + 2 * self.halo[1]
