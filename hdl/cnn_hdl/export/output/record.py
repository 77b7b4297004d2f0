"""A folder's record of the files that dtcnn wrote there, and of what each one is part of."""

import hashlib
import json
import os
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from pathlib import Path

from cnn_hdl.logic.names import is_identifier

NAME = ".dtcnn.json"
_FORMAT = 1


@dataclass(frozen=True)
class Output:
    """What one command wrote for one design."""

    top: str
    command: str
    design: str  # a digest of its Verilog
    files: list[str]


@dataclass(frozen=True)
class Record:
    outputs: list[Output] = field(default_factory=list)
    digests: dict[str, str] = field(default_factory=dict)  # of each file as it was written

    @classmethod
    def read(cls, folder: Path) -> "Record":
        """Raises ValueError for anything but a record. Files that have since gone are left out."""
        try:
            stored = json.loads((folder / NAME).read_bytes())
            if stored["format"] != _FORMAT:
                raise ValueError("another format")
            digests = {
                name: written for name, written in stored["digests"].items() if holds(folder, name)
            }
            outputs = [
                Output(**each | {"files": [name for name in each["files"] if name in digests]})
                for each in stored["outputs"]
            ]
            if not all(is_identifier(each.top) and each.command.isprintable() for each in outputs):
                raise ValueError("a bad name")
        except (KeyError, TypeError, AttributeError, RecursionError) as error:
            raise ValueError(error) from None
        return cls([output for output in outputs if output.files], digests)

    def to_bytes(self) -> bytes:
        outputs = sorted(self.outputs, key=lambda output: (output.top, output.command))
        stored = {"format": _FORMAT, "outputs": list(map(asdict, outputs)), "digests": self.digests}
        return json.dumps(stored, indent=2, sort_keys=True).encode() + b"\n"


def holds(folder: Path, name: str) -> bool:
    """Whether `name` is an ordinary file inside the folder, reached through no link and no `..`."""
    home = os.path.realpath(folder)
    path = Path(home, name)
    return path.is_relative_to(home) and os.path.realpath(path) == str(path) and path.is_file()


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def design_digest(verilog: Iterable[bytes]) -> str:
    return digest("".join(sorted(map(digest, verilog))).encode())
