"""What the checks raise."""

from dataclasses import dataclass

from pyslang import SourceLocation


@dataclass
class Doubt(Exception):
    """A comment has no location of its own, so it is placed some lines above a token."""

    location: SourceLocation
    cause: str
    lines_above: int = 0
