"""The frame engine's AXI4-Lite registers."""

from myhdl import always, always_comb, block

from cnn_hdl.logic.circuit import Circuit
from cnn_hdl.logic.clocked import Clocked
from cnn_hdl.logic.convert import convert
from cnn_hdl.logic.gates import Process, Signal
from cnn_hdl.logic.verilog import Module
from cnn_hdl.logic.word import LOW, Word

_NAMES = ("CONTROL", "STATUS", "STEPS", "DONE", "POPULATION", "CLOCKS", "WIDTH", "HEIGHT")
REGISTERS = {name: 4 * number for number, name in enumerate(_NAMES)}
RUN, UNTIL_SETTLED, SEND, STOP, RESUME, PRESET = 1, 2, 4, 8, 16, 32  # in CONTROL
BUSY, SETTLED, ERROR = 1, 2, 4  # in STATUS


@block
def _handshakes(
    writes: Signal,
    bvalid: Signal,
    arready: Signal,
    rvalid: Signal,
    clk: Signal,
    rst: Signal,
    awvalid: Signal,
    wvalid: Signal,
    bready: Signal,
    arvalid: Signal,
    rready: Signal,
) -> Process:
    @always_comb
    def accept() -> None:
        arready.next = not rvalid

    @always(clk.posedge)
    def respond() -> None:
        writes.next = awvalid and wvalid and not writes and not bvalid
        bvalid.next = writes or (bvalid and not bready)
        rvalid.next = (arvalid and not rvalid) or (rvalid and not rready)
        if rst:
            writes.next = 0
            bvalid.next = 0
            rvalid.next = 0

    return accept, respond


def registers(name: str, width: int, height: int) -> Module:
    circuit = Circuit()
    clk, rst = circuit.input("clk"), circuit.input("rst")
    widths = {"awaddr": 5, "awvalid": 1, "wdata": 32, "wstrb": 4, "wvalid": 1, "bready": 1}
    widths |= {"araddr": 5, "arvalid": 1, "rready": 1}
    bus = {
        port: circuit.vector(f"s_axil_{port}", bits, port="input") for port, bits in widths.items()
    }
    writes = circuit.net("writes", 1, "the address and the data are taken now")
    replies = [circuit.net(name, 1) for name in ("bvalid", "arready", "rvalid")]
    requests = (bus[port] for port in ("awvalid", "wvalid", "bready", "arvalid", "rready"))
    circuit.place(_handshakes, [writes, *replies], clk, rst, *requests)

    def written(register: str, byte: int) -> Word:
        chosen = circuit.equals(
            f"to_{register.lower()}", bus["awaddr"] >> 2, _NAMES.index(register)
        )
        strobe = circuit.both("strobe", writes, bus["wstrb"].bit(byte))
        return circuit.both(f"writes_{register.lower()}", chosen, strobe)

    clocked = Clocked(circuit, clk, reset=rst)
    steps = Word.join(
        *(
            clocked.when(written("STEPS", n)).register(f"steps_byte{n}", bus["wdata"].part(n, 8))
            for n in (3, 2, 1, 0)
        )
    )
    circuit.output("steps", steps, "the register STEPS")
    command = circuit.select("command_now", written("CONTROL", 0), bus["wdata"].resized(6), LOW)
    circuit.output("command", clocked.register("commanded", command), "CONTROL, for one clock")

    status = Word.join(*map(circuit.input, ("error", "settled", "busy")))
    done, clocks = (circuit.vector(port, 32, port="input") for port in ("done", "clocks"))
    population = circuit.input("population", width * height)
    values = [
        LOW,
        status,
        steps,
        done,
        population,
        clocks,
        Word.constant(width),
        Word.constant(height),
    ]
    for bit in range(3):
        pairs = zip(values[1::2], values[::2], strict=True)
        values = [circuit.select("chosen", bus["araddr"].bit(2 + bit), *pair) for pair in pairs]
    answer = Clocked(circuit, clk, replies[1]).register("answer", values[0].resized(32).whole())
    okay = LOW.resized(2).whole()
    outputs = {"bresp": okay, "rdata": answer, "rresp": okay}
    not_rst = circuit.inverse("not_rst", rst)
    handshakes = {"awready": writes, "wready": writes} | {str(word): word for word in replies}
    outputs |= {port: circuit.both(f"{port}_now", on, not_rst) for port, on in handshakes.items()}
    for port, word in outputs.items():
        circuit.output(f"s_axil_{port}", word)
    return convert(circuit, name, f"{name}: the AXI4-Lite registers, which the top module lists.")
