import cocotb
from cocotb.clock import Clock

from cnn_model import Network, load_template, random_board
from cnn_sim import PictureReader, PictureWriter, Scoreboard

SIZE = (16, 12)


@cocotb.test()
async def life_matches_the_model(dut):
    life = Network(load_template("life"), boundary="wrap")
    scoreboard = Scoreboard(life, random_board(SIZE, 0.4, seed=1))
    writer = PictureWriter(dut.clock, dut.write_cells, enable=dut.write, address=dut.write_row)
    reader = PictureReader(dut.clock, dut.read_cells, address=dut.read_row, latency=1)

    dut.evolve.value = 0
    Clock(dut.clock, 10, "ns").start(start_high=False)
    await writer.write(scoreboard.y)
    for _ in range(20):
        dut.evolve.value = 1
        await dut.clock.rising_edge
        dut.evolve.value = 0
        scoreboard.advance(generations=1)
        scoreboard.check(await reader.read(SIZE))
