"""Where a video design's arithmetic lies, so that a proof can find it in stored Verilog."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from cnn_hdl.interface.encoding import Encoding
from cnn_hdl.logic.names import checked_name
from cnn_model.fixed import whole

_MOST = 256  # lanes or places, far beyond any design's


class Pipelined(NamedTuple):
    module: str
    latency: int


@dataclass(frozen=True, kw_only=True)
class Arithmetic:
    """The two pipelines of one kind of stage. A proof checks all of this, and trusts none."""

    columns: Pipelined
    step: Pipelined
    lanes: int  # of the step's module
    radius: int
    modes: int  # the systems among which the input `mode` chooses
    encodings: dict[str, Encoding]
    carried: dict[str, str]  # each output that takes no step, and the plane that it repeats

    def to_json(self, usual: Mapping[str, Encoding]) -> dict[str, Any]:
        """The encodings are left out if they are the `usual` ones, of the design as a whole."""
        own = {plane: each.to_json() for plane, each in self.encodings.items()}
        is_usual = own == {plane: each.to_json() for plane, each in usual.items()}
        return {
            "columns": self.columns._asdict(),
            "step": self.step._asdict(),
            "lanes": self.lanes,
            "radius": self.radius,
            "modes": self.modes,
            "carried": dict(self.carried),
            **({} if is_usual else {"encodings": own}),
        }

    @classmethod
    def from_json(cls, stored: Mapping[str, Any], usual: Mapping[str, Any]) -> "Arithmetic":
        columns, step = (
            Pipelined(checked_name(each["module"]), whole(each["latency"], "a latency", 0))
            for each in (stored["columns"], stored["step"])
        )
        encodings = stored.get("encodings", usual).items()
        return cls(
            columns=columns,
            step=step,
            lanes=whole(stored["lanes"], "a step's lanes", 1, _MOST),
            radius=whole(stored["radius"], "a step's radius", 0, _MOST),
            modes=whole(stored["modes"], "a step's modes", 1),
            encodings={checked_name(plane): Encoding.from_json(each) for plane, each in encodings},
            carried={checked_name(out): checked_name(of) for out, of in stored["carried"].items()},
        )
