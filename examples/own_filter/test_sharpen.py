import cocotb
import numpy as np
from cocotb.clock import Clock

from cnn_model import Network, Template
from cnn_sim import PictureReader, PictureWriter, Scoreboard

WIDTH, HEIGHT = 16, 12
SHARPEN = Template(B=[[0, -1, 0], [-1, 5, -1], [0, -1, 0]], boundary="zero-flux", signal_frac=14)


@cocotb.test()
async def sharpen_matches_the_model(dut):
    writer = PictureWriter(
        dut.clock, dut.in_pixel, enable=dut.in_valid, ready=dut.in_ready, pixels="grey8"
    )
    reader = PictureReader(dut.clock, dut.out_pixel, valid=dut.out_valid, pixels="grey8")

    dut.reset.value, dut.in_valid.value = 1, 0
    Clock(dut.clock, 10, "ns").start(start_high=False)
    await dut.clock.rising_edge
    dut.reset.value = 0

    random = np.random.default_rng(1)
    for levels in (range(256), range(100, 160), [0, 1], [0, 255]):
        picture = random.choice(levels, (HEIGHT, WIDTH))
        scoreboard = Scoreboard(Network(SHARPEN), picture, pixels="grey8")
        scoreboard.advance(steps=1)
        cocotb.start_soon(writer.write(picture))
        scoreboard.check(await reader.read((WIDTH, HEIGHT)))
