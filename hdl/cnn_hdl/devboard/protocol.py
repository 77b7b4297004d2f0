"""What the board and the host agree on. docs/board.md describes the messages."""

import hashlib
import json
import re
import struct
from collections.abc import Iterable
from enum import IntEnum, IntFlag
from typing import NamedTuple

from cnn_hdl.interface.manifest import ArrayManifest, FrameManifest, Manifest
from cnn_hdl.interface.port_styles import PLAIN
from cnn_model import InputError

BAUD = 115_200
QUIET_BITS = 4096  # a request that pauses for this many bit times has been cut short
ACCEPTED, REFUSED = 0x06, 0x15
CHECKSUM_START, CHECKSUM_BYTES = 0xFFFF, 2
COUNT_BYTES, ADDRESS_BYTES, VALUE_BYTES = 2, 2, 4
BLOCK_BYTES = 128  # of pixels in one request: the widest beat that a frame engine can have
IDENTITY = struct.Struct("<HH4s")
_ENGINE_MARK = 0xFFFF  # no array is this wide and has a second row


class Command(IntEnum):
    HELLO = ord("H")
    LOAD_Y = ord("Y")
    LOAD_U = ord("U")
    RUN = ord("R")
    DESCRIBE = ord("D")
    RESET = ord("X")
    WRITE = ord("W")
    READ = ord("Q")
    FRAME = ord("F")
    PUT = ord("P")
    GET = ord("G")


class Outcome(IntFlag):
    """How a frame engine's ports behaved during a request."""

    STALLED = 1
    MISPLACED = 2  # tuser or tlast
    NOT_OKAY = 4
    IRQ = 8


LOADS = {"y": Command.LOAD_Y, "u": Command.LOAD_U}
ENGINE_PAYLOADS = {
    Command.HELLO: 0,
    Command.DESCRIBE: 0,
    Command.RESET: 0,
    Command.WRITE: VALUE_BYTES + ADDRESS_BYTES,
    Command.READ: ADDRESS_BYTES,
    Command.FRAME: COUNT_BYTES,
    Command.PUT: BLOCK_BYTES + 1,
    Command.GET: COUNT_BYTES,
}


class Identity(NamedTuple):
    """What a board calls its design in each reply. An engine's size is in its description."""

    last_column: int
    last_row: int
    fingerprint: bytes

    @classmethod
    def of_engine(cls, description: bytes, fingerprint: bytes) -> "Identity":
        return cls(_ENGINE_MARK, len(description), fingerprint)

    @property
    def description_bytes(self) -> int:
        """0 for an array."""
        return self.last_row if self.last_column == _ENGINE_MARK else 0

    @property
    def size(self) -> tuple[int, int]:
        return self.last_column + 1, self.last_row + 1

    def __str__(self) -> str:
        kind = "a frame engine" if self.description_bytes else "{}x{}".format(*self.size)
        return f"{self.fingerprint.hex()} ({kind})"


def fingerprint(manifest: Manifest, verilog: Iterable[str]) -> bytes:
    logic = re.sub(r"//.*", "", "".join(verilog)).split()
    encodings = manifest.to_json()["encodings"]
    return hashlib.sha256(json.dumps([logic, encodings]).encode()).digest()[:4]


def row_bytes(array: Manifest) -> dict[str, int]:
    """For each plane that it stores."""
    return {plane: -(-array.width * each.bits // 8) for plane, each in array.encodings.items()}


def check_linkable(manifest: Manifest) -> None:
    if not isinstance(manifest, ArrayManifest | FrameManifest):
        raise InputError(
            f"--arch {manifest.architecture} has no serial link: a stream holds no picture, so it "
            "must be read while it is written, and the link does one at a time. Use --arch frame"
        )
    if manifest.port_style != PLAIN:
        raise InputError("the serial link drives the default ports, clk and rst; drop --ports")
    others = [plane for plane in manifest.encodings if plane not in LOADS]
    if others and isinstance(manifest, ArrayManifest):
        raise InputError(
            f"the serial link loads only y and u, but this design has {', '.join(others)}; use "
            "--arch frame, or take the array from `dtcnn generate` into a top module of your own"
        )
