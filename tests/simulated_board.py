"""A board's top module in a simulator, which can be reached only through its serial pins."""

import os
import select
import subprocess
import threading
from binascii import crc_hqx
from contextlib import contextmanager

from cnn_hdl.devboard.catalogue import BOARDS
from cnn_hdl.devboard.top import board_top
from cnn_hdl.emit.verilog import verilog_files
from cnn_sim.runner.verilator import find_verilator
from support import ROOT, run_tool

POLL_BITS = 5000  # less than the host's true 0.1 s, but enough for a board to give a request up


def framed(body):
    return body + crc_hqx(body, 0xFFFF).to_bytes(2, "big")


class FakePort:
    def __enter__(self):
        return self

    def __exit__(self, *error):
        pass


class SimulatedPort(FakePort):
    """Stands in for pyserial's port. Its time is the simulator's, so a busy machine is harmless."""

    def __init__(self, process):
        self.process = process

    def write(self, data):
        self.process.stdin.write("".join(f"w {byte}\n" for byte in data))

    def read(self, size):
        print(f"r {size}", file=self.process.stdin, flush=True)
        return bytes.fromhex(self.process.stdout.readline())


class Noisy(FakePort):
    """Changes one byte of all those that pass in one direction."""

    def __init__(self, port, direction, place, change):
        self.port, self.direction, self.place, self.change = port, direction, place, change

    def write(self, data):
        self.port.write(self.passing("to", data))

    def read(self, size):
        return self.passing("from", self.port.read(size))

    def passing(self, direction, data):
        if direction != self.direction:
            return data
        at, self.place = self.place, self.place - len(data)
        if not 0 <= at < len(data):
            return data
        return data[:at] + bytes(self.change(data[at])) + data[at + 1 :]


@contextmanager
def simulated_board(
    design,
    folder,
    board="icebreaker",
    divisor=4,
    bit_ns=40,
    poll_bits=POLL_BITS,
    alter=None,
    simulator="icarus",
):
    """With no divisor, the board has its true clock and rate. Otherwise its clock is 10 ns.

    `alter` takes the Verilog files, the top module's last, and gives those to simulate.
    """
    top = board_top(design, BOARDS[board], divisor)
    for name, text in verilog_files(top).items():
        (folder / name).write_text(text)
    sources = [folder / name for name in verilog_files(top)]
    if alter:
        sources = alter(sources)
    clock_ns = 10 if divisor else {"icebreaker": 1000 / 12, "ulx3s-85f": 1000 / 25}[board]
    settings = {"CLOCK_NS": clock_ns, "BIT_NS": bit_ns, "POLL_BITS": poll_bits}
    inputs = [f"-DTOP={top.name}", ROOT / "tests" / "serial_host.v", *sources]
    if simulator == "icarus":
        flags = (f"-Pserial_host.{name}={value}" for name, value in settings.items())
        run_tool("iverilog", *flags, *inputs, cwd=folder)
        command = ["vvp", "-n", "a.out"]
    else:
        flags = (f"-G{name}={value}" for name, value in settings.items())
        # Conda's Verilator calls the compiler that lies beside it.
        path = os.pathsep.join([str(find_verilator().parent), *os.get_exec_path()])
        build = "verilator", "--binary", "-Wno-fatal", "-MAKEFLAGS", "OPT_FAST=-O1 OPT_GLOBAL=-O0"
        run_tool(*build, *flags, *inputs, cwd=folder, env=os.environ | {"PATH": path})
        command = ["obj_dir/Vserial_host"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, cwd=folder, text=True, **pipes) as process:
        yield SimulatedPort(process)


@contextmanager
def terminal(port=None):
    """The name of a pseudo-terminal that leads to this port, or to nothing."""
    ours, theirs = os.openpty()
    done = threading.Event()

    def relay():
        while port and not done.is_set():
            if select.select([ours], [], [], 0.02)[0]:
                port.write(os.read(ours, 4096))
                while reply := port.read(4096):
                    os.write(ours, reply)

    thread = threading.Thread(target=relay)
    thread.start()
    try:
        yield os.ttyname(theirs)
    finally:
        done.set()
        thread.join()
        os.close(ours)
        os.close(theirs)
