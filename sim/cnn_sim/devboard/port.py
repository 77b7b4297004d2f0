"""Opens the serial port."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Protocol

import serial

from cnn_hdl.devboard.protocol import BAUD
from cnn_model import InputError, ToolError

POLL_SECONDS = 0.1  # well over the pause after which a board gives a request up


class Port(Protocol):
    def write(self, data: bytes, /) -> object: ...

    def read(self, size: int, /) -> bytes:
        """Gives fewer bytes, or none, after POLL_SECONDS."""


@contextmanager
def open_port(device: str) -> Iterator[Port]:
    try:
        port = serial.Serial(device, BAUD, timeout=POLL_SECONDS, write_timeout=5, exclusive=True)
    except serial.SerialException as error:
        cause = os.strerror(error.errno) if error.errno else "it is not a serial port"
        raise InputError(
            f"cannot open {device}: {cause}. Check that you may use it and that nothing else "
            "does; `python -m serial.tools.list_ports` lists the ports."
        ) from None
    with port:
        try:
            yield port
        except serial.SerialException as error:
            raise ToolError(f"the link over {device} broke: {error}. Check the cable.") from None
