"""An AXI4-Lite master that takes every liberty of the protocol.

cocotbext-axi's master sends only runs of bytes, and cannot hold a response until it is offered.
"""

import random
from collections.abc import Sequence
from typing import Any, NamedTuple

import cocotb
from cocotb.triggers import ClockCycles, RisingEdge

LONGEST_DELAY = 40  # clocks
_DELAYS = (0, 0, 0, 0, 1, 1, 2, 3, 5, LONGEST_DELAY)


class Write(NamedTuple):
    address: int
    data: int
    strobes: int = 0b1111


class AxiLiteMaster:
    """Call it just after a rising edge. It returns just after one."""

    def __init__(self, dut: Any) -> None:
        self._dut, self._random = dut, random.Random(0)
        self.dawdles = False  # whether each channel waits at random, apart from the others
        self.rest()

    async def write(self, writes: Sequence[Write]) -> None:
        """Each is offered as soon as its channel is free, without waiting for a response."""
        addresses = [{"addr": each.address} for each in writes]
        data = [{"data": each.data, "strb": each.strobes} for each in writes]
        offers = [
            cocotb.start_soon(self._offer(*each)) for each in (("aw", addresses), ("w", data))
        ]
        for _ in writes:
            await self._take("b")
        for offer in offers:
            await offer

    async def write_words(self, words: Sequence[tuple[int, int]]) -> None:
        await self.write([Write(*word) for word in words])

    def offer_and_leave(self, address: int, data: int) -> None:
        """Writes and reads whose responses are never taken. Only a reset may follow."""
        payload = {"awaddr": address, "araddr": address, "wdata": data, "wstrb": 0b1111}
        for port, value in (payload | {"awvalid": 1, "wvalid": 1, "arvalid": 1}).items():
            self._port(port).value = value

    def rest(self) -> None:
        for port in ("awvalid", "wvalid", "bready", "arvalid", "rready"):
            self._port(port).value = 0

    async def read(self, addresses: Sequence[int]) -> list[int]:
        offer = cocotb.start_soon(self._offer("ar", [{"addr": each} for each in addresses]))
        values = []
        for _ in addresses:
            await self._take("r")
            values.append(int(self._port("rdata").value))
        await offer
        return values

    async def _offer(self, channel: str, payloads: list[dict[str, int]]) -> None:
        valid = self._port(f"{channel}valid")
        for payload in payloads:
            await self._dawdle()
            for part, value in payload.items():
                self._port(channel + part).value = value
            valid.value = 1
            await self._until_high(f"{channel}ready")
            valid.value = 0

    async def _take(self, channel: str) -> None:
        ready = self._port(f"{channel}ready")
        if self.dawdles and self._random.random() < 0.7:
            await self._until_high(f"{channel}valid")  # a slave may not wait for ready
            await self._dawdle()
        ready.value = 1
        await self._until_high(f"{channel}valid")
        ready.value = 0

    async def _dawdle(self) -> None:
        if self.dawdles and (clocks := self._random.choice(_DELAYS)):
            await ClockCycles(self._dut.clk, clocks)

    async def _until_high(self, port: str) -> None:
        signal = self._port(port)
        await RisingEdge(self._dut.clk)
        while not signal.value:
            await RisingEdge(self._dut.clk)

    def _port(self, name: str) -> Any:
        return self._dut[f"s_axil_{name}"]
