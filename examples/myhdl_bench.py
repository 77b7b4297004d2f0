"""A Life array inside a MyHDL block of your own, compared with the model at every generation.

Run it with `python examples/myhdl_bench.py`.
"""

import numpy as np
from myhdl import Signal, StopSimulation, always, block, delay, instance, modbv

from cnn_hdl import Array
from cnn_model import Network, load_template

WIDTH, HEIGHT, GENERATIONS = 6, 5, 8
GLIDER = np.zeros((HEIGHT, WIDTH), bool)
GLIDER[:3, :3] = [[0, 1, 0], [0, 0, 1], [1, 1, 1]]

life = Network(load_template("life"), boundary="wrap")
design = Array(life, width=WIDTH, height=HEIGHT, fuse=True)  # one bit a cell: 1 is alive


@block
def counting_life(clk, rst, shift, step, y_in, y_out, generation):
    """The array, and a count of its steps."""
    cells = design.block(clk=clk, rst=rst, shift=shift, step=step, y_in=y_in, y_out=y_out)

    @always(clk.posedge)
    def count():
        if rst:
            generation.next = 0
        elif step and not shift:
            generation.next = generation + 1

    return cells, count


@block
def bench():
    ports, generation = design.signals(), Signal(modbv(0)[8:])
    clk, shift, step, y_in, y_out = (ports[p] for p in ("clk", "shift", "step", "y_in", "y_out"))
    dut = counting_life(**ports, generation=generation)

    @always(delay(5))
    def clock():
        clk.next = not clk

    def pulse(control):
        control.next = 1
        yield clk.negedge
        control.next = 0

    @instance
    def stimulus():
        yield from pulse(ports["rst"])
        for row in GLIDER:
            y_in.next = sum(int(alive) << col for col, alive in enumerate(row))
            yield from pulse(shift)
        for _ in range(GENERATIONS):
            yield from pulse(step)
            rows = []
            for _ in range(HEIGHT):  # the rows go out and round again
                rows.append([y_out[col] for col in range(WIDTH)])
                y_in.next = y_out
                yield from pulse(shift)
            assert rows == life.run(GLIDER, generations=int(generation)).alive.tolist()
        print(f"PASS: {int(generation)} generations match the model")
        raise StopSimulation

    return dut, clock, stimulus


if __name__ == "__main__":
    bench().run_sim(quiet=True)
