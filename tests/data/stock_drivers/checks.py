"""cocotbext-axi's drivers, and none of ours, on a 5x3 stream that inverts 8-bit video."""

from itertools import cycle

import cocotb
from cocotb.clock import Clock
from cocotb.triggers import ClockCycles
from cocotbext.axi import AxiStreamBus, AxiStreamFrame, AxiStreamSink, AxiStreamSource

LINES = [[0, 255, 255, 0, 0], [255, 0, 255, 255, 0], [0, 0, 0, 255, 255]]


@cocotb.test(timeout_time=10_000, timeout_unit="step")
async def a_frame_passes_with_gaps_and_stalls(dut):
    source = AxiStreamSource(AxiStreamBus.from_prefix(dut, "s_axis"), dut.clk, dut.rst)
    sink = AxiStreamSink(AxiStreamBus.from_prefix(dut, "m_axis"), dut.clk, dut.rst)
    source.set_pause_generator(cycle([False, False, True]))
    sink.set_pause_generator(cycle([False, True]))
    dut.rst.value = 1
    Clock(dut.clk, 2, "step").start(start_high=False)
    await ClockCycles(dut.clk, 2)
    dut.rst.value = 0
    for row, line in enumerate(LINES):
        await source.send(AxiStreamFrame(line, tuser=[row == 0, 0]))
    for row, line in enumerate(LINES):
        got = await sink.recv(compact=False)
        assert list(got.tdata) == [255 - pixel for pixel in line]
        assert got.tuser == [row == 0, 0, 0, 0, 0]
