"""Sends and receives pictures over AXI4-Stream video, with seeded gaps and stalls."""

import random
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from cnn_hdl.interface.encoding import NO_CODE
from cnn_hdl.interface.manifest import VideoManifest
from cnn_model.arithmetic.system import State
from cnn_model.fixed import Codes
from cnn_sim.checking.lockstep import Lockstep
from cnn_sim.drivers.axi_lite import LONGEST_DELAY, AxiLiteMaster
from cnn_sim.drivers.axi_stream import Line, Sink, Source
from cnn_sim.drivers.bits import words_of
from cnn_sim.drivers.clock import Clock
from cnn_sim.drivers.player import Player
from cnn_sim.runner.job import Heartbeat, Job
from cnn_sim.runner.monitor import Monitor
from cnn_sim.runner.traffic import beats_of

VALID_MAY_NOT_WAIT = "m_axis_tvalid must rise even while tready is low"
_DEEPEST_FIFO = 2048  # beats, behind the longest chain of stages
_CLOCKS_FOR_A_BEAT = 2  # from a source that leaves gaps, on average and with some to spare
_TRANSFER_CLOCKS = 200 + 3 * LONGEST_DELAY
_SLOW_BEATS, _SLOW_CLOCKS = 3, 16  # how many at the end of a frame, and the stall before each


class VideoPorts:
    def __init__(self, dut: Any, job: Job[VideoManifest], heartbeat: Heartbeat) -> None:
        manifest = job.manifest
        self._dut, self._job = dut, job
        self._format, self._lanes = manifest.pixels, manifest.port_lanes
        self._rules = Monitor(manifest).rules
        self._beat_digits = 1 + self._lanes * self._format.bits
        self.follow(job)
        self._clock = Clock(dut, heartbeat)
        self._source, self._sink = Source(dut, beats_of(manifest)), Sink(dut, self._beat_digits)
        self._has_gaps, self._random = False, random.Random(0)
        if manifest.registers:
            self.bus = AxiLiteMaster(dut)

    def follow(self, job: Job[VideoManifest]) -> None:
        """From now on, frames have this job's size and pictures."""
        manifest = self._manifest = job.manifest
        self._system = job.system
        self._beats = -(-manifest.width // self._lanes)
        self.frame_beats = self._beats * manifest.height
        # No working design takes this long over a line, even the first, whatever the stalls.
        self.line_clocks = 20 * (manifest.width + manifest.lag + manifest.stages) + 2000

    async def reset(self, clocks: int = 1, loads: bool = True) -> None:
        """One clock of it must be enough. Whatever the drivers held is dropped.

        A longer one is offered video, as by a camera that has no reset. If it `loads`, the user's
        settings are written afterwards.
        """
        self._dut.rst.value = 1
        await self._drop_for_a_clock()
        if clocks > 1:
            self.send([self.stray_beat()._replace(starts_a_frame=True)], gaps=False)
            await self.wait_clocks(clocks - 1)
        self._end_reset()
        await self._drop_for_a_clock()
        await self.wait_clocks(1)
        if loads:
            await self.write_words(self._job.words)

    async def reset_and_send(self, lines: list[Line]) -> None:
        """The first beat comes in the clock after the reset."""
        self._dut.rst.value = 1
        await self._drop_for_a_clock()
        self._end_reset()
        self.send(lines, gaps=False)

    async def _drop_for_a_clock(self) -> None:
        self._dut.drop.value = 1
        await self.wait_clocks(1)
        self._dut.drop.value = 0

    def _end_reset(self) -> None:
        self._sink.clear()
        self._dut.rst.value = 0

    async def write_words(self, words: Sequence[tuple[int, int]]) -> None:
        """Return once they have had time to take effect."""
        if words:
            self.bus.write_words(words)
            await self.written(self._job.model(self._job.start))
            await self.wait_clocks(2)

    async def written(self, model: Lockstep) -> None:
        await self._answered(self.bus.writes, "write", model)

    async def read_words(self, addresses: Sequence[int], model: Lockstep) -> list[int]:
        self.bus.read(addresses)
        await self._answered(self.bus.reads, "read", model)
        return self.bus.words_read(len(addresses))

    async def _answered(self, transfers: Player, kind: str, model: Lockstep) -> None:
        fault = f"a {kind} on s_axil got no response"
        await self._within(transfers.left * _TRANSFER_CLOCKS, transfers.is_idle, model, fault)

    def stall(self, source: bool, sink: bool) -> None:
        """The source leaves gaps in what is sent from now on, and the sink stalls at once."""
        self._has_gaps = source
        self._sink.pace(stalls=sink)

    def stall_to_the_end(self, last_beat: int) -> None:
        """Stall the sink at random, and for long before each of the beats up to `last_beat`."""
        self._has_gaps = False
        self._sink.pace(stalls=True, slow_from=last_beat - _SLOW_BEATS, slow_clocks=_SLOW_CLOCKS)

    def take_one_beat_in(self, clocks: int) -> None:
        self._sink.pace(slow_from=0, slow_clocks=clocks - 1)

    def stop_the_sink(self) -> None:
        self._has_gaps = False
        self._sink.stop()

    @property
    def offers_a_beat(self) -> bool:
        return bool(self._dut.m_axis_tvalid.value == 1)

    @property
    def beats_out(self) -> int:
        return self._sink.beats

    @property
    def refusals(self) -> int:
        return int(self._dut.refusals.value)

    async def wait_clocks(self, clocks: int) -> None:
        await self._clock.wait(clocks)

    def lines(self, start: State) -> list[Line]:
        frame = self._manifest.frame_of(self._system.pictures_in(start))
        return self.lines_of(self._format.to_port(frame))

    def lines_of(self, pixels: Codes) -> list[Line]:
        """From pixels as they are on the port, by row, column and picture."""
        # Ones in the unused lanes of a line's last beat show if the design looks at them.
        spare = self._beats * self._lanes - pixels.shape[1]
        pixels = np.pad(pixels, ((0, 0), (0, spare), (0, 0)), constant_values=1)
        if self._format.bits == 1:
            fields = np.packbits(pixels.reshape(len(pixels), -1), axis=1, bitorder="little")
        else:
            fields = pixels.astype(f"<u{self._format.bits // 8}", order="C")
        lines = fields.reshape(len(fields), -1).view(np.uint8).reshape(len(fields), self._beats, -1)
        return [Line(beats, row == 0) for row, beats in enumerate(lines)]

    def stray_beat(self) -> Line:
        return Line(np.zeros((1, self._source.beat_bytes), np.uint8))

    def noise(self) -> Codes:
        """A frame with any bits in its pixels, so most codes are out of range.

        Half the pixels have at most one bit set, or one clear, so that each bit gets to decide.
        """
        manifest, bits = self._manifest, self._format.bits
        shape = manifest.height, manifest.width, manifest.pictures
        random, ones = np.random.default_rng(self._random.getrandbits(32)), (1 << bits) - 1
        one_hot = 1 << random.integers(bits + 2, size=shape) & ones
        kinds = [random.integers(ones + 1, size=shape), one_hot, ones - one_hot]
        return np.choose(random.choice(3, shape, p=[0.5, 0.4, 0.1]), kinds)

    def start_of(self, pixels: Codes) -> State:
        """The state that the datasheet says these pixels stand for."""
        one, pictures = self._system.format.one, {}
        names = self._manifest.picture_names
        is_programmable = self._manifest.settings and self._manifest.settings.programmable
        for place, picture in enumerate(self._system.inputs):
            field = pixels[..., names.index(picture.name) if is_programmable else place]
            codes = self._format.from_port(field)
            if self._format.kind == "code":  # only the low F + 2 bits are read
                codes = (codes + 2 * one) % (4 * one) - 2 * one
            if picture.binary:
                alive = field < 128 if self._format.kind == "grey8" else codes > 0
                codes = np.where(alive, one, -one)
            pictures[picture.name] = np.clip(codes, -one, one)
        return self._system.start(pictures)

    async def fill_up(self, lines: list[Line], model: Lockstep) -> int:
        """Stop the sink, and send this frame until the design takes no more. How many were sent?"""
        self.stop_the_sink()
        patience = 2 * self._manifest.lag + 50  # past the pause for a frame
        frames = refused = 0
        while refused < patience:
            if self._source.is_idle():
                self.send(lines)
                frames += 1
            left = self._source.left
            await self.wait_clocks(clocks := min(left, patience - refused))
            refused = refused + clocks if self._source.left == left else 0
            if frames > _DEEPEST_FIFO // (self._beats * len(lines)) + 4:
                raise model.fault("the design went on taking input while its output was stalled")
        return frames

    def send(self, lines: list[Line], gaps: bool | None = None) -> None:
        """Unless `gaps` says, the source leaves them as `stall` has asked."""
        self._source.send(lines, self._has_gaps if gaps is None else gaps)

    async def sent(self, model: Lockstep) -> None:
        clocks = self.line_clocks * (self._source.lines_left + 1)
        await self._within(clocks, self._source.is_idle, model, "the design stopped taking input")

    async def receive(self, model: Lockstep, at_row: Callable[[int], None] | None = None) -> Codes:
        """A frame's pixels as they are on the port, with -1 for X or Z."""
        width, height, digits = self._manifest.width, self._manifest.height, self._beat_digits
        spare, bits = self._beats * self._lanes - width, self._format.bits
        lines = []
        self._sink.want(height)
        for row in range(height):
            await self._wait_for_a_line(model, row)
            lines.append(line := self._sink.lines.popleft())
            if line[::digits] != (b"0" if row else b"1").ljust(self._beats, b"0"):
                raise model.fault(f"tlast or tuser is misplaced in line {row}", row)
            if line[1 - digits :][: spare * bits].strip(b"0"):
                raise model.fault(f"the spare lanes of line {row} are not zero", row)
            if at_row is not None:
                at_row(row)
        beats = np.frombuffer(b"".join(lines), np.uint8).reshape(-1, digits)
        return words_of(beats[:, :0:-1], bits).reshape(height, -1)[:, :width].astype(np.int64)

    async def beats_in_next_line(self, model: Lockstep) -> int:
        """The line is left for `receive`."""
        self._sink.want(1)
        await self._wait_for_a_line(model, 0)
        return len(self._sink.lines[0]) // self._beat_digits

    async def _wait_for_a_line(self, model: Lockstep, row: int) -> None:
        if row and self._sink.lines:
            return
        # The rest of a broken frame may have to be dropped before the next can begin.
        clocks = self.line_clocks + (0 if row else _CLOCKS_FOR_A_BEAT * self.frame_beats)
        await self._within(clocks, self._sink.collect, model, f"line {row} never came out")

    def shown(self, pixels: Codes, model: Lockstep) -> State:
        """8-bit video does not match codes one to one, so the right pixel means the right code."""
        decoded = self._format.from_port(np.maximum(pixels, 0))
        wrong = np.where((pixels < 0) | (decoded == model.result), NO_CODE, decoded)
        right = pixels == self._format.to_port(model.result)
        return {self._system.result: np.where(right, model.result, wrong)}

    async def expect(self, model: Lockstep, during: str) -> None:
        """The next frame must be the model's result."""
        model.check(self.shown(await self.receive(model), model), during)

    async def check_silence(self, model: Lockstep) -> None:
        await self.wait_clocks(2 * self._manifest.stages + 40)
        if not self._sink.is_empty():
            raise model.fault("more pixels came out than went in")
        self.check_protocol(model)

    def check_protocol(self, model: Lockstep) -> None:
        if broken := int(self._dut.broken.value):
            raise model.fault(next(r.fault for n, r in enumerate(self._rules) if broken >> n & 1))

    async def _within(
        self, clocks: int, is_done: Callable[[], bool], model: Lockstep, fault: str
    ) -> None:
        in_time = await self._clock.until(is_done, clocks)
        self.check_protocol(model)
        if not in_time:
            if not self._dut.m_axis_tready.value and not self.offers_a_beat:
                fault += f" ({VALID_MAY_NOT_WAIT})"
            raise model.fault(fault)

    def broken_frames(self, start: State) -> dict[str, list[Line]]:
        """Each must set the error flag, once the next frame's first beat has arrived."""
        short, early, late = (self.lines(start) for _ in range(3))
        late[0] = Line(np.concatenate([late[0].beats, self.stray_beat().beats]), True)
        frames = {"a line that is too long": late}
        if self._beats > 1:
            early[-1] = early[-1]._replace(beats=early[-1].beats[:-1])
            frames["a line that is too short"] = early
        if len(short) > 1:
            frames["a frame that is too short"] = short[:-1]
        return frames


def first_line_of(pixels: Codes) -> Codes:
    """A frame that was cut short after one line, and filled up with zeros."""
    return np.concatenate([pixels[:1], np.zeros_like(pixels[1:])])


async def rises(signal: Any) -> None:
    await signal.rising_edge
