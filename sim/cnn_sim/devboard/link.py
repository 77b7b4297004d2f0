"""Requests and replies, with their checksums."""

from binascii import crc_hqx

from cnn_hdl.devboard.protocol import (
    ACCEPTED,
    CHECKSUM_BYTES,
    CHECKSUM_START,
    IDENTITY,
    REFUSED,
    Command,
    Identity,
)
from cnn_model import ToolError
from cnn_model.running.history import Progress
from cnn_sim.devboard.port import POLL_SECONDS, Port

_TIMEOUT = 2.0
_HEADER_BYTES = 1 + IDENTITY.size
_DRAIN_POLLS = 30  # longer than any reply from a design that fits a board
_AGAIN = "Run the command again; if this keeps happening, check the cable and the bitstream."


class Link:
    """After an error, a new Link on the same port starts afresh."""

    def __init__(self, port: Port, timeout: float | None) -> None:
        """`timeout` is how many seconds the board may stay silent."""
        self._port, self._timeout = port, _TIMEOUT if timeout is None else timeout
        self.progress: Progress | None = None  # told how many bytes have crossed the link
        self._bytes = 0
        self._drain()
        self.identity, _ = self._exchange(Command.HELLO, b"", 0)

    def ask(self, command: Command, payload: bytes = b"", answer_bytes: int = 0) -> bytes:
        """Send a request, and give the body of its reply."""
        identity, body = self._exchange(command, payload, answer_bytes)
        if identity != self.identity:
            raise ToolError(
                f"the board's design changed from {self.identity} to {identity}. {_AGAIN}"
            )
        self._bytes += len(payload) + len(body)
        if self.progress:
            self.progress(self._bytes, None)
        return body

    def _exchange(
        self, command: Command, payload: bytes, answer_bytes: int
    ) -> tuple[Identity, bytes]:
        request = bytes([command]) + payload
        self._port.write(request + crc_hqx(request, CHECKSUM_START).to_bytes(CHECKSUM_BYTES))
        reply = self._read(1)
        if not reply:
            raise ToolError(
                f"the board did not answer in {self._timeout:g} s. Check the port and the cable, "
                "and load the bitstream from `dtcnn build`."
            )
        length = _HEADER_BYTES + answer_bytes * (reply[0] != REFUSED) + CHECKSUM_BYTES
        reply += self._read(length - 1)
        if len(reply) < length:
            raise ToolError(
                f"the board's reply stopped after {len(reply)} of {length} bytes. {_AGAIN}"
            )
        if crc_hqx(reply, CHECKSUM_START):
            raise ToolError(f"the board's reply was damaged: its checksum is wrong. {_AGAIN}")
        if reply[0] != ACCEPTED:
            raise ToolError(f"a request reached the board damaged, and was refused. {_AGAIN}")
        identity = Identity(*IDENTITY.unpack(reply[1:_HEADER_BYTES]))
        return identity, reply[_HEADER_BYTES:-CHECKSUM_BYTES]

    def _drain(self) -> None:
        """Wait out whatever an earlier run left half sent, in either direction."""
        if all(self._port.read(1 << 16) for _ in range(_DRAIN_POLLS)):
            raise ToolError(
                "the device keeps sending unasked. Check the port, and load the bitstream from "
                "`dtcnn build`."
            )

    def _read(self, size: int) -> bytes:
        """Fewer bytes if the board falls silent."""
        data, silent_polls = b"", 0
        while len(data) < size and silent_polls * POLL_SECONDS < self._timeout:
            more = self._port.read(size - len(data))
            data, silent_polls = data + more, 0 if more else silent_polls + 1
        return data
