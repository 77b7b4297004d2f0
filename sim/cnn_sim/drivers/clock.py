"""Waits on the harness's clock. Every wait ends at a falling edge."""

from collections.abc import Callable
from typing import Any

from cocotb.triggers import Timer
from cocotb.utils import get_sim_time

from cnn_sim.runner.job import Heartbeat
from cnn_sim.runner.traffic import CLOCK_NS, TICK_CLOCKS

_CLOCK_PS = 1000 * CLOCK_NS


class Clock:
    def __init__(self, dut: Any, heartbeat: Heartbeat) -> None:
        self._news, self._heartbeat = dut.news.value_change, heartbeat

    async def wait(self, clocks: int) -> None:
        """Let so many rising edges pass."""
        late = round(get_sim_time("ps")) % _CLOCK_PS  # reading the taps takes a moment
        while clocks > 0:
            await Timer(min(clocks, TICK_CLOCKS) * _CLOCK_PS - late, "ps")
            self._heartbeat.beat()
            clocks, late = clocks - TICK_CLOCKS, 0

    async def until(self, is_done: Callable[[], bool], clocks: int) -> bool:
        """Whether it came true in time. It is asked only when the harness has news."""
        deadline = clock_count() + clocks
        while not is_done():
            await self._news
            self._heartbeat.beat()
            if clock_count() > deadline:
                return False
        return True


def clock_count() -> int:
    return int(get_sim_time("ns")) // CLOCK_NS
