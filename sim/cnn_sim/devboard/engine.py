"""A frame engine at the far end of a link."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from cnn_hdl.devboard.protocol import (
    ADDRESS_BYTES,
    BLOCK_BYTES,
    COUNT_BYTES,
    VALUE_BYTES,
    Command,
    Outcome,
)
from cnn_hdl.interface.encoding import NO_CODE
from cnn_hdl.interface.manifest import FrameManifest
from cnn_hdl.interface.registers import BUSY, DONE, ERROR, RUN, SEND
from cnn_model import ToolError
from cnn_model.fixed import Codes
from cnn_sim.devboard.link import Link

MOST_STEPS = (1 << 8 * VALUE_BYTES) - 1
_REPLY_BYTES = 4096  # of pixels at a time, so that the next command can wait a reply out
_IDLE_POLLS = 16  # each is thousands of clocks, and only a run takes more than a few lines
_FAULTS = {
    Outcome.STALLED: "a port stalled",
    Outcome.MISPLACED: "tuser or tlast was misplaced",
    Outcome.NOT_OKAY: "a response was not OKAY",
}


class EngineFault(ToolError):
    """The link worked, and the design behind it did not."""

    def __init__(self, fault: str) -> None:
        super().__init__(f"the engine on the board misbehaved: {fault}. Load its bitstream again.")
        self.fault = fault


class Ending(NamedTuple):
    status: int
    clocks: int


class RemoteEngine:
    """Its registers go by name, and its pictures in codes."""

    def __init__(self, link: Link, manifest: FrameManifest, words: Iterable[tuple[int, int]]):
        """A reset ends whatever an earlier command left half done, and then `words` are written."""
        self._link, self.manifest = link, manifest
        self._line_beats = -(-manifest.width // manifest.port_lanes)
        self.irq = False  # as the last reply showed it
        self._ask(Command.RESET, "a reset")
        for address, value in words:
            self._write_at(address, value)
        if status := self._wait("a reset").status:
            raise EngineFault(f"STATUS is {status:#x} once its settings are written")

    def read(self, register: str) -> int:
        address = _little(self.manifest.registers[register], ADDRESS_BYTES)
        value = self._ask(Command.READ, f"a read of {register}", address, VALUE_BYTES)
        return int.from_bytes(value, "little")

    def write(self, register: str, value: int) -> None:
        self._write_at(self.manifest.registers[register], value)

    def load(self, pictures: Mapping[str, Codes]) -> None:
        """The inputs by name. Lanes and fields of a pixel that are left over get zeros."""
        manifest = self.manifest
        frame = manifest.pixels.to_port(manifest.frame_of(pictures))
        lines, width, fields = frame.shape
        spare_lanes = self._line_beats * manifest.port_lanes - width
        pixels = np.pad(frame, ((0, 0), (0, spare_lanes), (0, manifest.pictures - fields)))
        data = _packed(pixels, manifest.pixels.bits)
        beat_bytes = len(data) // (lines * self._line_beats)
        block_bytes = BLOCK_BYTES - BLOCK_BYTES % beat_bytes
        self._begin_frame()
        for start in range(0, len(data), block_bytes):
            block = data[start : start + block_bytes]
            self._ask(Command.PUT, "a load", block.ljust(BLOCK_BYTES, b"\0") + bytes([len(block)]))
        if self._wait("a load").status & ERROR:
            raise EngineFault("it took a good frame for a malformed one")

    def run(self, flags: int = 0, most_clocks: int | None = None) -> Ending:
        self.write("CONTROL", RUN | flags)
        return self._wait("a run", most_clocks)

    def step(self, count: int, flags: int = 0) -> Ending:
        """A run of a template's engine, in which each pass takes at least one step."""
        self.write("STEPS", count)
        return self.run(flags, (count + 1) * self.manifest.pass_clocks)

    def check_ending(self, status: int) -> None:
        """Of a program's run."""
        if status != DONE or not self.irq:
            raise EngineFault(f"STATUS is {status:#x} and irq is {self.irq:d} after a run")

    def result(self) -> Codes:
        """With NO_CODE for a pixel that no code gives."""
        pixels, format = self._pixels(), self.manifest.pixels
        codes = format.from_port(pixels)
        return np.where(format.to_port(codes) == pixels, codes, NO_CODE)

    def _pixels(self) -> Codes:
        manifest, bits = self.manifest, self.manifest.pixels.bits
        size = manifest.height * self._line_beats * manifest.port_lanes * bits // 8
        self._begin_frame()
        self.write("CONTROL", SEND)
        counts = (min(size - start, _REPLY_BYTES) for start in range(0, size, _REPLY_BYTES))
        blocks = (self._ask(Command.GET, "a send", _little(n, COUNT_BYTES), n) for n in counts)
        return _unpacked(b"".join(blocks), bits).reshape(manifest.height, -1)[:, : manifest.width]

    def _wait(self, work: str, most_clocks: int | None = None) -> Ending:
        """CLOCKS shows that a run goes on. It wraps round in minutes, so its steps are added up."""
        clocks = idle_polls = 0
        while True:
            status = self.read("STATUS")
            passed = (self.read("CLOCKS") - clocks) % (1 << 8 * VALUE_BYTES)
            clocks, idle_polls = clocks + passed, 0 if passed else idle_polls + 1
            if not status & BUSY:
                return Ending(status, clocks)
            if idle_polls > _IDLE_POLLS or (most_clocks is not None and clocks > most_clocks):
                raise EngineFault(f"{work} did not end")

    def _begin_frame(self) -> None:
        self._ask(Command.FRAME, "a frame's start", _little(self._line_beats - 1, COUNT_BYTES))

    def _write_at(self, address: int, value: int) -> None:
        payload = _little(value, VALUE_BYTES) + _little(address, ADDRESS_BYTES)
        self._ask(Command.WRITE, f"a write to {address:#04x}", payload)

    def _ask(self, command: Command, work: str, payload: bytes = b"", size: int = 0) -> bytes:
        body = self._link.ask(command, payload, size + 1)
        self.irq = bool(body[-1] & Outcome.IRQ)
        for flag, fault in _FAULTS.items():
            if body[-1] & flag:
                raise EngineFault(f"{fault} in {work}")
        return body[:-1]


def _little(number: int, size: int) -> bytes:
    return (number % (1 << 8 * size)).to_bytes(size, "little")


def _packed(pixels: Codes, bits: int) -> bytes:
    if bits == 1:
        return np.packbits(pixels.ravel(), bitorder="little").tobytes()
    return pixels.astype(f"<u{bits // 8}").tobytes()


def _unpacked(data: bytes, bits: int) -> Codes:
    if bits == 1:
        return np.unpackbits(np.frombuffer(data, np.uint8), bitorder="little").astype(np.int64)
    return np.frombuffer(data, f"<u{bits // 8}").astype(np.int64)
