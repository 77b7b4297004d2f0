"""What the board and the host agree on. docs/board.md describes the messages."""

import hashlib
import json
import re
import struct
from dataclasses import dataclass
from enum import IntEnum

from cnn_hdl.designs.design import Design
from cnn_model import InputError

BAUD = 115_200
QUIET_BITS = 4096  # a request that pauses for this many bit times has been cut short
ACCEPTED, REFUSED = 0x06, 0x15
CHECKSUM_START, CHECKSUM_BYTES = 0xFFFF, 2
COUNT_BYTES = 2
IDENTITY = struct.Struct("<HH4s")  # the last column, the last row, and a fingerprint


class Command(IntEnum):
    HELLO = ord("H")
    LOAD_Y = ord("Y")
    LOAD_U = ord("U")
    RUN = ord("R")


LOADS = {"y": Command.LOAD_Y, "u": Command.LOAD_U}


@dataclass(frozen=True)
class Protocol:
    """The parts that depend on the design."""

    identity: bytes
    height: int
    row_bytes: dict[str, int]  # for each plane that the array stores

    @classmethod
    def of(cls, design: Design) -> "Protocol":
        if design.architecture != "array":
            raise InputError(
                f"a board takes only --arch array; --arch {design.architecture} has no serial link"
            )
        encodings = design.manifest["encodings"]
        if others := [plane for plane in encodings if plane not in LOADS]:
            raise InputError(
                f"the serial link loads only y and u, but this design has {', '.join(others)}; "
                "take the array from `dtcnn generate` into a top module of your own"
            )
        logic = re.sub(r"//.*", "", "".join(design.verilog.values())).split()
        fingerprint = hashlib.sha256(json.dumps([logic, encodings]).encode()).digest()[:4]
        return cls(
            IDENTITY.pack(design.width - 1, design.height - 1, fingerprint),
            design.height,
            {plane: -(-design.width * each["bits"] // 8) for plane, each in encodings.items()},
        )

    @property
    def payload_bytes(self) -> dict[Command, int]:
        """For each command that this design knows."""
        rows = {LOADS[plane]: length for plane, length in self.row_bytes.items()}
        return {Command.HELLO: 0, Command.RUN: COUNT_BYTES, **rows}


def identity_text(identity: bytes) -> str:
    last_column, last_row, fingerprint = IDENTITY.unpack(identity)
    return f"{fingerprint.hex()} ({last_column + 1}x{last_row + 1})"
