"""Sends and receives pictures over AXI4-Stream video, with seeded gaps and stalls."""

import logging
import random
from collections.abc import Callable, Iterator
from itertools import cycle
from typing import Any

import cocotb
import numpy as np
from cocotb.clock import Clock
from cocotb.triggers import ClockCycles, RisingEdge, SimTimeoutError, Timer, with_timeout
from cocotb.utils import get_sim_time
from cocotbext.axi import AxiStreamBus, AxiStreamFrame, AxiStreamSink, AxiStreamSource

from cnn_hdl.interface.encoding import NO_CODE
from cnn_hdl.interface.manifest import VideoManifest
from cnn_model.arithmetic.system import State
from cnn_model.fixed import Codes
from cnn_sim.checking.lockstep import Lockstep
from cnn_sim.drivers.axi_lite import AxiLiteMaster, Write
from cnn_sim.runner.job import Heartbeat, Job
from cnn_sim.runner.monitor import Monitor

CLOCK_NS = 10
VALID_MAY_NOT_WAIT = "m_axis_tvalid must rise even while tready is low"
_DEEPEST_FIFO = 2048  # beats, behind the longest chain of stages
_CLOCKS_FOR_A_BEAT = 2  # from a source that leaves gaps, on average and with some to spare
_SLOW_BEATS, _SLOW_CLOCKS = 3, 16  # how many at the end of a frame, and the stall before each


class VideoPorts:
    def __init__(self, dut: Any, job: Job[VideoManifest], heartbeat: Heartbeat) -> None:
        manifest = job.manifest
        self._dut, self._manifest, self._system = dut, manifest, job.system
        self._format, self._lanes = manifest.pixels, manifest.port_lanes
        self._beats = -(-manifest.width // self._lanes)
        self.frame_beats = self._beats * manifest.height
        self._rules = Monitor(manifest).rules
        # No working design takes this long over a line, even the first, whatever the stalls.
        lag = manifest.lag
        self.line_clocks = 20 * (manifest.width + lag + manifest.stages) + 2000
        logging.getLogger(f"cocotb.{dut._name}").setLevel(logging.ERROR)
        dut.rst.value = 1
        self._source = AxiStreamSource(
            AxiStreamBus.from_prefix(dut, "s_axis"), dut.clk, dut.rst, byte_lanes=1
        )
        self._sink = AxiStreamSink(
            AxiStreamBus.from_prefix(dut, "m_axis"), dut.clk, dut.rst, byte_lanes=1
        )
        self._random = random.Random(0)
        self._words = [Write(*word) for word in job.words]
        if manifest.registers:
            self.bus = AxiLiteMaster(dut)
        cocotb.start_soon(_keep_beating(heartbeat))

    async def start(self) -> None:
        await Timer(CLOCK_NS, "ns")
        Clock(self._dut.clk, CLOCK_NS, "ns", impl="gpi").start(start_high=False)
        await self.reset()

    async def reset(self, clocks: int = 1) -> None:
        """One clock of it must be enough. Whatever the drivers held is dropped.

        A longer one is offered video, as by a camera that has no reset.
        """
        self._source.clear()
        self._dut.rst.value = 1
        await ClockCycles(self._dut.clk, 1)
        if clocks > 1:
            self._dut.s_axis_tvalid.value = self._dut.s_axis_tuser.value = 1
            await ClockCycles(self._dut.clk, clocks - 1)
            self._dut.s_axis_tvalid.value = 0
        self._sink.clear()
        self._dut.rst.value = 0
        await ClockCycles(self._dut.clk, 2)
        if self._words:
            await self.bus.write(self._words)
            await ClockCycles(self._dut.clk, 2)

    def stall(self, source: bool, sink: bool) -> None:
        self.leave_gaps(source)
        self._sink.set_pause_generator(self._pauses_after_valid() if sink else None)
        self._sink.pause = sink

    def leave_gaps(self, gaps: bool) -> None:
        self._source.set_pause_generator(self._pauses() if gaps else None)
        self._source.pause = False

    def stall_to_the_end(self, last_beat: int) -> None:
        """Stall the sink at random, and for long before each of the beats up to `last_beat`."""
        self.stall(source=False, sink=True)
        self._sink.set_pause_generator(self._pauses_up_to(last_beat))

    def take_one_beat_in(self, clocks: int) -> None:
        self._sink.set_pause_generator(cycle([False, *[True] * (clocks - 1)]))

    def stop_the_sink(self) -> None:
        self.stall(source=False, sink=False)
        self._sink.pause = True

    @property
    def offers_a_beat(self) -> bool:
        return bool(self._dut.m_axis_tvalid.value == 1)

    @property
    def beats_out(self) -> int:
        return int(self._dut.beats_out.value)

    @property
    def refusals(self) -> int:
        return int(self._dut.refusals.value)

    async def wait_clocks(self, clocks: int) -> None:
        """From a rising edge to a later one, without waking for those between."""
        if clocks > 0:
            await Timer(clocks * CLOCK_NS - CLOCK_NS // 2, "ns")
            await RisingEdge(self._dut.clk)

    def lines(self, start: State) -> list[AxiStreamFrame]:
        frame = self._manifest.frame_of(self._system.pictures_in(start))
        return self.lines_of(self._format.to_port(frame))

    def lines_of(self, pixels: Codes) -> list[AxiStreamFrame]:
        """From pixels as they are on the port, by row, column and picture."""
        # Ones in the unused lanes of a line's last beat show if the design looks at them.
        spare = self._beats * self._lanes - pixels.shape[1]
        pixels = np.pad(pixels, ((0, 0), (0, spare), (0, 0)), constant_values=1)
        if self._format.bits == 1:
            fields = np.packbits(pixels.reshape(len(pixels), -1), axis=1, bitorder="little")
        else:
            fields = pixels.astype(f"<u{self._format.bits // 8}", order="C")
        beats = fields.reshape(len(fields), -1).view(f"V{fields[0].nbytes // self._beats}")
        return [
            AxiStreamFrame(
                [int.from_bytes(beat, "little") for beat in line.tolist()], tuser=[int(row == 0), 0]
            )
            for row, line in enumerate(beats)
        ]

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
        for picture, field in zip(self._system.inputs, np.moveaxis(pixels, -1, 0), strict=False):
            codes = self._format.from_port(field)
            if self._format.kind == "code":  # only the low F + 2 bits are read
                codes = (codes + 2 * one) % (4 * one) - 2 * one
            if picture.binary:
                alive = field < 128 if self._format.kind == "grey8" else codes > 0
                codes = np.where(alive, one, -one)
            pictures[picture.name] = np.clip(codes, -one, one)
        return self._system.start(pictures)

    async def fill_up(self, lines: list[AxiStreamFrame], model: Lockstep) -> int:
        """Stop the sink, and send this frame until the design takes no more. How many were sent?"""
        self.stop_the_sink()
        patience = 2 * self._manifest.lag + 50  # past the pause for a frame
        frames = refused = 0
        while refused < patience:
            if self._source.empty():
                self.send(lines)
                frames += 1
            await RisingEdge(self._dut.clk)
            refused = 0 if self._dut.s_axis_tready.value else refused + 1
            if frames > _DEEPEST_FIFO // (self._beats * len(lines)) + 4:
                raise model.fault("the design went on taking input while its output was stalled")
        return frames

    def send(self, lines: list[AxiStreamFrame]) -> None:
        for line in lines:
            self._source.send_nowait(line)

    async def sent(self, model: Lockstep) -> None:
        clocks = self.line_clocks * (self._source.count() + 1)
        await self.within(clocks, self._source.wait(), model, "the design stopped taking input")

    async def receive(self, model: Lockstep, at_row: Callable[[int], None] | None = None) -> Codes:
        """A frame's pixels as they are on the port, with -1 for X or Z."""
        rows, bits = [], self._format.bits
        for row in range(self._manifest.height):
            waiting = self._sink.recv(compact=False)
            # The rest of a broken frame may have to be dropped before the next can begin.
            clocks = self.line_clocks + (0 if row else _CLOCKS_FOR_A_BEAT * self.frame_beats)
            line = await self.within(clocks, waiting, model, f"line {row} never came out")
            if len(line.tdata) != self._beats or line.tuser != [int(row == 0)] + [0] * (
                self._beats - 1
            ):
                raise model.fault(f"tlast or tuser is misplaced in line {row}", row)
            pixels = [
                -1 if unknown >> lane & 1 else beat >> lane * bits & (1 << bits) - 1
                for beat, unknown in zip(line.tdata, line.tid, strict=True)
                for lane in range(self._lanes)
            ]
            if any(pixels[self._manifest.width :]):
                raise model.fault(f"the spare lanes of line {row} are not zero", row)
            rows.append(pixels[: self._manifest.width])
            if at_row is not None:
                at_row(row)
        return np.array(rows)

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
        await ClockCycles(self._dut.clk, 2 * self._manifest.stages + 40)
        if not self._sink.empty() or not self._sink.idle():
            raise model.fault("more pixels came out than went in")
        self.check_protocol(model)

    def check_protocol(self, model: Lockstep) -> None:
        if broken := int(self._dut.broken.value):
            raise model.fault(next(r.fault for n, r in enumerate(self._rules) if broken >> n & 1))

    async def within(self, clocks: int, waiting: Any, model: Lockstep, fault: str) -> Any:
        try:
            result = await with_timeout(waiting, clocks * CLOCK_NS, "ns")
        except SimTimeoutError:
            self.check_protocol(model)
            if self._sink.pause and not self.offers_a_beat:
                fault += f" ({VALID_MAY_NOT_WAIT})"
            raise model.fault(fault) from None
        self.check_protocol(model)
        return result

    def broken_frames(self, start: State) -> dict[str, list[AxiStreamFrame]]:
        """Each must set the error flag, once the next frame's first beat has arrived."""
        short, early, late = (self.lines(start) for _ in range(3))
        late[0] = AxiStreamFrame([*late[0].tdata, 0], tuser=[1, 0])
        frames = {"a line that is too long": late}
        if self._beats > 1:
            early[-1] = AxiStreamFrame(early[-1].tdata[:-1], tuser=early[-1].tuser)
            frames["a line that is too short"] = early
        if len(short) > 1:
            frames["a frame that is too short"] = short[:-1]
        return frames

    def _pauses(self) -> Iterator[bool]:
        """Mostly flickers, and now and then a stall that is long enough to fill any FIFO."""
        while True:
            yield from [False] * self._random.choice([1, 1, 2, 3, 5, 40])
            yield from [True] * (
                150 if self._random.random() < 0.01 else self._random.choice([1, 1, 2])
            )

    def _pauses_after_valid(self) -> Iterator[bool]:
        """AXI lets a sink wait for tvalid, so a design that waits for tready must hang."""
        while not self.offers_a_beat:
            yield True
        yield from self._pauses()

    def _pauses_up_to(self, last_beat: int) -> Iterator[bool]:
        pauses = self._pauses_after_valid()
        while self.beats_out < last_beat - _SLOW_BEATS:
            yield next(pauses)
        while True:
            yield from [True] * _SLOW_CLOCKS
            yield not self.offers_a_beat


def first_line_of(pixels: Codes) -> Codes:
    """A frame that was cut short after one line, and filled up with zeros."""
    return np.concatenate([pixels[:1], np.zeros_like(pixels[1:])])


def clock_count() -> int:
    return int(get_sim_time("ns")) // CLOCK_NS


async def rises(signal: Any) -> None:
    await RisingEdge(signal)


async def _keep_beating(heartbeat: Heartbeat) -> None:
    while True:
        await Timer(64 * CLOCK_NS, "ns")
        heartbeat.beat()
