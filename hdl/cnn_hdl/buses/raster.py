"""The shape of a frame at the video ports."""

from dataclasses import dataclass

from cnn_hdl.logic.circuit import Circuit
from cnn_hdl.logic.countdown import Length


@dataclass(frozen=True, kw_only=True)
class Raster:
    """If it is `resizable`, each number is the greatest, and no line is padded."""

    beats: int  # in a line
    slots: int  # to which the receiver pads each line
    rows: int
    pictures: int = 1  # one below another
    resizable: bool = False
    has_settings: bool = False  # which may change only between frames

    def lengths_in(self, circuit: Circuit) -> tuple[Length, Length, Length]:
        """The slots, the rows and the pictures."""
        if not self.resizable:
            return self.slots, self.rows, self.pictures
        return (
            circuit.setting("port_beats", self.slots, "in a line"),
            circuit.setting("rows", self.rows, "in a picture"),
            circuit.setting("pictures", self.pictures, "in a frame") if self.pictures > 1 else 1,
        )
