"""What a manifest says of each plane that a design stores."""

from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

from cnn_model.arithmetic.system import Input, System
from cnn_model.errors import InputError


class StoredPlane(NamedTuple):
    updated: bool  # by each step; otherwise it is fixed for a run
    layer: str | None = None  # its name in the template
    start: str | int | None = None  # a picture's name or a code. Format 1 does not say

    @classmethod
    def from_json(cls, entry: Mapping[str, Any]) -> "StoredPlane":
        if not isinstance(entry["updated"], bool):
            raise InputError(f"updated must be true or false, not {entry['updated']!r}")
        return cls(entry["updated"], entry["layer"], entry["start"])


def planes_of(system: System, stored: Collection[str]) -> dict[str, StoredPlane]:
    layers = {update.plane: update.layer for update in system.updates}
    starts = {
        name: start.name if isinstance(start, Input) else start for name, start in system.planes
    }
    return {name: StoredPlane(name in layers, layers.get(name), starts[name]) for name in stored}
