"""A generated core in Icarus, whose buses Python works, and its C driver on top of that."""

import ctypes
import json
import subprocess
from contextlib import contextmanager

from support import run_tool

STRICT = "-Wall", "-Wextra", "-Werror", "-pedantic"
_READ, _WRITE, _PIXEL, _IDLE = range(4)
_READER = ctypes.CFUNCTYPE(ctypes.c_uint32, ctypes.c_void_p, ctypes.c_uint32)
_WRITER = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_uint32, ctypes.c_uint32)

# Each line of stdin is an order. Its answer follows the beats that m_axis sent meanwhile.
_BENCH = """\
module bench;
{nets}
{top} core({pins});
reg [31:0] order, a, b;
integer waited;
task tick; begin
    #1 if (m_axis_tvalid) $display("beat %0d", m_axis_tdata);
    clk = 1; #1 clk = 0; #1 waited = waited + 1;
    if (waited > 5000) $finish;
end endtask
initial begin
    waited = 0; s_axil_wstrb = 15; s_axil_bready = 1; s_axil_rready = 1; m_axis_tready = 1;
    rst = 1; tick; rst = 0; tick;
    while ($fscanf(32'h8000_0000, "%d %d %d", order, a, b) == 3) begin
        waited = 0;
        case (order)
        0: begin
            s_axil_araddr = a; s_axil_arvalid = 1; #1 while (!s_axil_arready) tick;
            tick; s_axil_arvalid = 0; while (!s_axil_rvalid) tick;
            b = s_axil_rdata; tick;
        end
        1: begin
            s_axil_awaddr = a; s_axil_wdata = b; s_axil_awvalid = 1; s_axil_wvalid = 1;
            #1 while (!s_axil_awready) tick;
            tick; s_axil_awvalid = 0; s_axil_wvalid = 0; while (!s_axil_bvalid) tick;
            tick;
        end
        2: begin
            s_axis_tdata = b; {{s_axis_tuser, s_axis_tlast}} = a; s_axis_tvalid = 1;
            #1 while (!s_axis_tready) tick;
            tick; s_axis_tvalid = 0;
        end
        3: repeat (a) tick;
        endcase
        $display("answer %0d", b); $fflush;
    end
    $finish;
end
endmodule
"""


class Buses:
    def __init__(self, simulator):
        self._simulator, self.beats = simulator, []

    def read(self, address):
        return self._order(_READ, address)

    def write(self, address, value):
        self._order(_WRITE, address, value)

    def idle(self, clocks):
        self._order(_IDLE, clocks)

    def feed(self, rows):
        """A frame, or the start of one, at a pixel a beat."""
        for down, row in enumerate(rows):
            for right, pixel in enumerate(row):
                marks = 2 * (down == right == 0) + (right == len(row) - 1)
                self._order(_PIXEL, marks, pixel)

    def _order(self, *numbers):
        print(*(*numbers, 0)[:3], file=self._simulator.stdin, flush=True)
        while True:
            kind, value = self._simulator.stdout.readline().split()
            if kind == "answer":
                return int(value)
            self.beats.append(int(value))


@contextmanager
def simulated(folder):
    """The buses of the design in `folder`, just after a reset."""
    manifest = json.loads((folder / "manifest.json").read_text())
    ports = manifest["ports"]
    forms = {"input": "reg [{}:0] {} = 0;", "output": "wire [{}:0] {};"}
    nets = "\n".join(forms[p["direction"]].format(p["width"] - 1, p["name"]) for p in ports)
    pins = ", ".join(".{0}({0})".format(port["name"]) for port in ports)
    (folder / "buses.v").write_text(_BENCH.format(top=manifest["top"], nets=nets, pins=pins))
    run_tool("iverilog", "-g2005", "-o", "buses.vvp", "buses.v", *manifest["files"], cwd=folder)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(["vvp", "-n", "buses.vvp"], cwd=folder, text=True, **pipes) as simulator:
        yield Buses(simulator)


class _Core(ctypes.Structure):
    _fields_ = [(name, ctypes.c_void_p) for name in ("base", "reader", "writer", "context")]


class Driver:
    """`driver.NAME(...)` calls `TOP_NAME(core, ...)` in C, which reaches `buses` by callbacks."""

    def __init__(self, folder, buses):
        (source,) = folder.glob("software/*.c")
        run_tool("cc", "-std=c99", *STRICT, "-shared", "-fPIC", source, "-o", folder / "driver.so")
        self._library, self._top = ctypes.CDLL(folder / "driver.so"), source.stem
        self._callbacks = (
            _READER(lambda _, address: buses.read(address)),
            _WRITER(lambda _, address, value: buses.write(address, value)),
        )
        through = self._library[f"{self._top}_through"]
        through.restype = _Core
        self._core = through(*self._callbacks, None)

    def set(self, address, code):
        return self._call("set", address, ctypes.c_int64(code))

    def load(self, words):
        flat = [number for word in words for number in word]
        return self._call("load", (ctypes.c_uint32 * len(flat))(*flat), ctypes.c_size_t(len(words)))

    def __getattr__(self, name):
        return lambda *arguments: self._call(name, *arguments)

    def _call(self, name, *arguments):
        return self._library[f"{self._top}_{name}"](ctypes.byref(self._core), *arguments)
